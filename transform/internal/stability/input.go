package stability

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// input is a value that a person edits, or a part of one.
type input struct {
	// module has no keys: what is written in a module is the same for all its instances.
	module addr.Path
	leaf   eval.Leaf
	path   []int // Positions of elements, from the leaf down to the value.

	value   *eval.Value
	address string
	// computed is set if the value is made of others, so that it is not the one that people edit.
	computed bool
	// secret is set within a sensitive value, whose keys may not show in the address.
	secret bool
}

// elements are those of a collection, or of a list that is written as text with commas.
func elements(v *eval.Value) []*eval.Value {
	text, _ := v.Text()
	if !v.IsString() || !strings.Contains(text, ",") {
		return v.Parts()
	}
	var parts []*eval.Value
	for part := range strings.SplitSeq(text, ",") {
		parts = append(parts, eval.String(part))
	}
	return parts
}

func (in input) length() int { return len(elements(in.value)) }

func (in input) isOrdered() bool { return !in.value.IsMapping() && in.value.Kind() != eval.Set }

func (in input) element(position int) input {
	step := "[" + strconv.Itoa(position) + "]"
	if in.secret = in.secret || in.value.Has(eval.Secret); in.value.IsMapping() && !in.secret {
		key := in.value.Keys()[position]
		if step = "." + key; !hclsyntax.ValidIdentifier(key) {
			step = "[" + addr.Quote(key) + "]"
		}
	}
	in.value, in.path, in.address = elements(in.value)[position], append(slices.Clip(in.path), position), in.address+step
	return in
}

// overlaps reports whether one of the two holds the other.
func (in input) overlaps(other input) bool {
	shared := min(len(in.path), len(other.path))
	return in.leaf == other.leaf && slices.Equal(in.module, other.module) && slices.Equal(in.path[:shared], other.path[:shared])
}

const (
	maxLists   = 24
	maxNesting = 4
)

// listsIn finds the collections with several elements in the inputs. Unless inItems is set, it does not look into sequences.
func listsIn(inputs []input, inItems bool) []input {
	var found []input
	for _, top := range inputs {
		limit := len(found) + maxLists
		var descend func(in input)
		descend = func(in input) {
			if in.length() > 1 {
				found = append(found, in)
			}
			for i := range min(in.value.Len(), maxLists) {
				if len(found) < limit && len(in.path) < maxNesting && (in.value.IsMapping() || inItems && i < 2) {
					descend(in.element(i))
				}
			}
		}
		descend(top)
	}
	return found
}

// tracer follows values back to where they are written, across modules.
type tracer struct {
	seen  map[tracedLeaf]bool
	found []input
}

type tracedLeaf struct {
	tree *config.Tree
	leaf eval.Leaf
}

// inputsOf lists what the expressions are computed from, and then the computed values on the way.
func inputsOf(scope *eval.Scope, expressions ...syntax.Expr) []input {
	t := tracer{seen: map[tracedLeaf]bool{}}
	for _, e := range expressions {
		t.expression(scope, e)
	}
	isComputed := func(in input) bool { return in.computed }
	return slices.Concat(slices.DeleteFunc(slices.Clone(t.found), isComputed), slices.DeleteFunc(t.found, func(in input) bool { return !in.computed }))
}

func (t *tracer) expression(scope *eval.Scope, e syntax.Expr) {
	config.Refs(e, nil, func(ref config.Ref, rest hcl.Traversal) {
		leaf := eval.Leaf{Ref: ref}
		if ref.Kind == config.ToBlock && ref.Block.Mode != addr.Managed {
			leaf.Attribute = cmp.Or(addr.StepName(rest, 0), addr.StepName(rest, 1))
		}
		if !t.seen[tracedLeaf{scope.Tree, leaf}] {
			t.seen[tracedLeaf{scope.Tree, leaf}] = true
			t.leaf(scope, leaf)
		}
	})
}

func (t *tracer) leaf(scope *eval.Scope, leaf eval.Leaf) {
	if leaf.Ref.Kind == config.ToBlock {
		t.block(scope, leaf)
		return
	}
	_, definition := config.Node{Tree: scope.Tree, Ref: leaf.Ref}.Definition()
	switch {
	case definition == nil:
	case leaf.Ref.Kind == config.ToLocal:
		t.expression(scope, definition)
	default:
		t.expression(scope.Call.Scope, definition)
		if repeat := scope.Call.Block.Repeat(); repeat != nil && syntax.Uses(definition, "each") {
			t.expression(scope.Call.Scope, repeat.Expr)
		}
	}
	t.add(scope, leaf, scope.Value(leaf.Ref), definition != nil && !spellsValue(definition))
}

func (t *tracer) block(scope *eval.Scope, leaf eval.Leaf) {
	expansion := scope.Expand(leaf.Ref.Block)
	if len(expansion.Instances) == 0 {
		return
	}
	if repeat := expansion.Block.Repeat(); repeat != nil {
		t.expression(scope, repeat.Expr)
	}
	first := expansion.Instances[0]
	if child := first.Module(); child != nil {
		for _, node := range child.Tree.Nodes() {
			_, definition := node.Definition()
			if node.Ref.Kind == config.ToOutput && definition != nil && (leaf.Attribute == "" || leaf.Attribute == node.Ref.Name) {
				t.expression(child, definition)
			}
		}
	}
	if leaf.Attribute != "" {
		t.add(scope, leaf, first.Whole().Attr(leaf.Attribute), first.Module() != nil)
	}
}

func (t *tracer) add(scope *eval.Scope, leaf eval.Leaf, v *eval.Value, computed bool) {
	address := config.Node{Tree: scope.Tree, Ref: leaf.Ref}.String()
	if leaf.Attribute != "" {
		address += "." + leaf.Attribute
	}
	t.found = append(t.found, input{module: scope.Tree.Path, leaf: leaf, value: v, address: address, computed: computed})
}

// spellsValue reports whether the elements of an expression's value are written in it, or in a file that it reads.
func spellsValue(e syntax.Expr) bool {
	switch syntax.Bare(e).(type) {
	case *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr:
		return true
	}
	if _, decoded := syntax.Unary(e, "jsondecode", "yamldecode", "csvdecode"); decoded {
		return true
	}
	refers := syntax.Uses(e, "each", "count")
	config.Refs(e, nil, func(config.Ref, hcl.Traversal) { refers = true })
	return !refers
}
