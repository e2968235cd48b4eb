package flow

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Step is an attribute or a constant index.
type Step = hcl.Traverser

// text is what can be told without evaluating: the expressions that may be uses.
type text struct {
	uses, ranges []*Use

	roots    []*config.Tree
	trees    map[*config.Module][]*config.Tree
	cargoes  map[declaration]cargo
	followed map[declaration]bool
	tables   map[declaration]bool
	needed   map[config.Node]bool
}

func read(roots []*config.Tree, treat Treat) *text {
	t := &text{trees: map[*config.Module][]*config.Tree{}, cargoes: map[declaration]cargo{}, followed: map[declaration]bool{}, tables: map[declaration]bool{}}
	var own []*config.Tree
	for i, root := range roots {
		if i > 0 && root == roots[i-1] {
			continue
		}
		t.roots = append(t.roots, root)
		for tree := range root.All() {
			if t.trees[tree.Module] = append(t.trees[tree.Module], tree); len(t.trees[tree.Module]) > 1 {
				continue
			}
			if !tree.ReadOnly || takesPins(tree.Module) || treat != nil && treat(tree.Module, nil) == Foreign {
				own = append(own, tree)
			}
		}
	}
	// A position may come from a module that is not read itself.
	if slices.ContainsFunc(slices.Collect(maps.Keys(t.trees)), hasChoices) {
		for _, tree := range own {
			t.readModule(tree)
		}
	}
	return t
}

func takesPins(m *config.Module) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(m.Variables)), MayBeTable)
}

func (t *text) readModule(tree *config.Tree) {
	m := tree.Module
	for _, block := range m.Ordered {
		t.readBlock(tree, block)
	}
	start := func(kind config.RefKind, name string, attribute *hclsyntax.Attribute) {
		if ref := (config.Ref{Kind: kind, Name: name}); attribute != nil && !t.isTable(m, ref) {
			reader{text: t, use: Use{Module: m, Declaration: ref, Attribute: syntax.Argument{Attribute: attribute}}}.read(attribute.Expr)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Locals)) {
		start(config.ToLocal, name, m.Locals[name])
	}
	for _, name := range slices.Sorted(maps.Keys(m.Outputs)) {
		start(config.ToOutput, name, m.Outputs[name].Body.Attributes["value"])
	}
}

func (t *text) readBlock(tree *config.Tree, block *config.Block) {
	m, child := tree.Module, tree.Child(block.Addr)
	inside := t.inBlock(m, block)
	for _, attribute := range syntax.Arguments(block.Body) {
		r := reader{text: t, use: Use{Module: m, Block: block, Declaration: config.BlockRef(block.Addr), Attribute: attribute}, bound: inside, consumed: true}
		switch {
		case attribute.Is("for_each"):
			r.bound, r.consumed = nil, false
		case block.IsMeta(ArgumentOf(attribute)), child != nil && strings.HasPrefix(attribute.Name, Prefix), isIgnored(block, attribute):
			continue
		case child != nil:
			r.consumed = t.carries(m, attribute.Expr, inside) == 0 || !t.followsInto(child, attribute.Name)
		}
		for i, nested := range attribute.Within {
			source := nested.Body.Attributes["for_each"]
			switch name := syntax.Iterator(nested); {
			case name == "" || source == nil:
			case i == len(attribute.Within)-1:
				r.consumed = false
			default:
				r.bound = r.bound.with(name, iterator|t.carries(m, source.Expr, r.bound))
				r = r.inside(enclosure{dynamic: nested})
			}
		}
		r.read(attribute.Expr)
	}
}

func isIgnored(block *config.Block, attribute syntax.Argument) bool {
	parts, ignored := block.Ignores(ArgumentOf(attribute))
	return ignored && len(parts) == 0
}

// ArgumentOf names the argument or the outermost nested block that an attribute is part of.
func ArgumentOf(attribute syntax.Argument) string {
	if len(attribute.Within) > 0 {
		return config.NestedType(attribute.Within[0])
	}
	return attribute.Name
}

// reachesArgument reports whether a resource waits for the declaration that a use stands in.
func (t *text) reachesArgument(use *Use) bool {
	if use.Block != nil && use.Block.Addr.Mode != addr.Data {
		return true
	}
	if t.needed == nil {
		var resources []config.Node
		for _, root := range t.roots {
			for tree := range root.All() {
				for _, block := range tree.Module.Ordered {
					if unseen := block.Addr.Mode == addr.Module && tree.Child(block.Addr) == nil; unseen || block.Addr.Mode == addr.Managed {
						resources = append(resources, config.Node{Tree: tree, Ref: config.BlockRef(block.Addr), Whole: unseen})
					}
				}
			}
		}
		t.needed = new(config.Graph).Closure(resources...)
	}
	return slices.ContainsFunc(t.trees[use.Module], func(tree *config.Tree) bool { return t.needed[config.Node{Tree: tree, Ref: use.Declaration}] })
}
