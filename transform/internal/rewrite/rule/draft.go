package rule

import (
	"cmp"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// Draft is the rewrite of a module as trees. It means the same before and after each rule.
type Draft struct {
	Module *config.Module
	Blocks []*Block
	// Attributes has those that may change.
	Attributes []*Attribute
	// RekeyedLocals lists the module's own locals that hold the new keys.
	RekeyedLocals []string
	// Dropped lists those that are removed.
	Dropped []*hclsyntax.Attribute
	// IsShared reports whether code outside the module may read the locals of a file.
	IsShared func(*config.File) bool
	// Secret reports whether a value is sensitive for some input in sight, and Unsure whether it is unknown or made up.
	Secret, Unsure func(syntax.Expr) bool
	// Callee is the module of a call, or nil.
	Callee func(addr.Block) *config.Module

	locals  map[string]*Local
	ordered []*Local
}

// Attribute is a written attribute with its new value.
type Attribute struct {
	*hclsyntax.Attribute
	File *config.File
	// In is the top-level block around it, and Within the nested ones, outermost first.
	In     *hclsyntax.Block
	Within []*hclsyntax.Block
	Value  hclgen.Expr
	// Concerns lists the blocks whose migration changes it.
	Concerns []*Block
}

// Local is a value that a block's rewrite needs. It is written only if something still reads it after the rules.
type Local struct {
	Block *Block
	Names Names
	Value hclgen.Expr
	// Inline is set if its value stands in place of each reference.
	Inline bool
	// Keys is set if it holds keys, and Instances if it holds the block's instances as references saw them.
	Keys      *Keys
	Instances bool

	id string
}

// Keys says how a list of keys is made: Key of each of the Items, or none unless the Condition holds.
type Keys struct {
	Condition Condition
	Items     *Local
	Key       hclgen.Expr
}

// Add makes a local known to the draft.
func (d *Draft) Add(l *Local) *Local {
	if d.locals == nil {
		d.locals = map[string]*Local{}
	}
	// No written local has such a name, and it is about as long as the final one.
	l.id = cmp.Or(l.Names.Choices...) + "#" + strconv.Itoa(len(d.locals))
	d.locals[l.id], d.ordered = l, append(d.ordered, l)
	return l
}

// Reference reads the local.
func (l *Local) Reference() hclgen.Expr {
	return hclgen.Steps(hclgen.Name("local"), hcl.TraverseAttr{Name: l.id})
}

// LocalOf is the new local that a reference starts with, or nil, and the steps after it.
func (d *Draft) LocalOf(e hclgen.Expr) (*Local, hcl.Traversal) {
	ref, rest := config.RefOf(syntax.Traversal(e))
	if ref.Kind != config.ToLocal {
		return nil, nil
	}
	return d.locals[ref.Name], rest
}

// whole is the new local that e names with no steps after it, or nil.
func (d *Draft) whole(e hclgen.Expr) *Local {
	if l, rest := d.LocalOf(e); len(rest) == 0 {
		return l
	}
	return nil
}

// Live lists the locals that are read, each after those that it reads, and how often each is.
func (d *Draft) Live() (locals []*Local, reads map[*Local]int) {
	reads = map[*Local]int{}
	var visit func(e hclgen.Expr)
	visit = func(e hclgen.Expr) {
		syntax.Free(e, nil, func(reference *hclsyntax.ScopeTraversalExpr) {
			if l, _ := d.LocalOf(reference); l != nil {
				if reads[l]++; reads[l] == 1 {
					visit(l.Value)
					locals = append(locals, l)
				}
			}
		})
	}
	for _, a := range d.Attributes {
		visit(a.Value)
	}
	return locals, reads
}

// Rewrite offers each node of each tree to change, outermost first, and goes on inside what that gives. Nil keeps the node.
func (d *Draft) Rewrite(change func(e hclgen.Expr) hclgen.Expr) {
	for _, a := range d.Attributes {
		a.Value = rewritten(a.Value, change)
	}
	for _, l := range d.ordered {
		l.Value = rewritten(l.Value, change)
	}
}

func rewritten(e hclgen.Expr, change func(hclgen.Expr) hclgen.Expr) hclgen.Expr {
	// Parentheses and "${…}" stay as the author wrote them.
	if e == syntax.Bare(e) {
		if changed := change(e); changed != nil {
			return rewritten(changed, change)
		}
	}
	return hclgen.Map(e, func(child hclgen.Expr) hclgen.Expr { return rewritten(child, change) })
}

// InlineLocals puts the values of the locals that are marked so in place of their references.
func (d *Draft) InlineLocals() {
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		if l, rest := d.LocalOf(e); l != nil && l.Inline {
			return hclgen.Steps(l.Value, rest...)
		}
		return nil
	})
}

// width is that of an expression on one line.
func (d *Draft) width(e hclgen.Expr) int { return len(hclgen.Text(d.Module, e)) }
