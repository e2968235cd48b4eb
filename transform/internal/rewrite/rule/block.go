package rule

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// The variables that stand in a block's arguments until its for_each is chosen. No written one has such a name.
const (
	TheItem  = "the item"
	TheIndex = "the index"
)

// Block is a block that is migrated.
type Block struct {
	*shape.Member
	Source *shape.Source
	// Key is an expression of shape.Item. KeyIsText is set if it is a string for every input.
	Key       hclgen.Expr
	KeyIsText bool
	// General is set if no rule may touch it.
	General bool
	// Large asks for the for_each that engines plan fastest.
	Large bool
	// Typed is set for a call whose instances are a list, and not a tuple.
	Typed bool
	// Follows is the migrated block that it has one instance for each instance of, or nil.
	Follows *Block

	// Condition is all its guards; Own leaves out that its leader has instances.
	Condition, Own Condition
	// Items is the source, where SharedCondition holds. That is the weakest condition in its family that its own implies.
	Items           *Local
	SharedCondition Condition
	// AnyOrder is a simpler expression for the same items in another order, or nil.
	AnyOrder hclgen.Expr
	// ByKey is a map of the items by their keys that the configuration has, or nil.
	ByKey hclgen.Expr
	// Keys has the new key for each old one. SharedKeys has them where SharedCondition holds.
	Keys, SharedKeys *Local

	ForEach *Attribute
	// Rekeyed is its loop with the new keys, if it had a for_each of its own.
	// Referring is the for_each that it had, with no change but to its references.
	Rekeyed   *hclsyntax.ForExpr
	Referring hclgen.Expr
	// Arguments has the attributes that read TheItem, TheIndex or each.
	Arguments []*Attribute
	// Item and Index are what those variables stand for with this for_each.
	Item, Index hclgen.Expr
}

// Condition is guards as for_each accepts them. Its zero value always holds.
type Condition struct {
	Test hclgen.Expr
	// Negated is set if it holds where Test is false, as in G ? 0 : N.
	Negated bool
}

// Choose gives one value where the condition holds, and another where it does not.
func (c Condition) Choose(holds, otherwise hclgen.Expr) hclgen.Expr {
	if c.Negated {
		return hclgen.If(c.Test, otherwise, holds)
	}
	return hclgen.If(c.Test, holds, otherwise)
}

func (c Condition) holds() hclgen.Expr {
	if c.Negated {
		return hclgen.Not(c.Test)
	}
	return c.Test
}

var (
	eachKey   = hclgen.Name("each", "key")
	eachValue = hclgen.Name("each", "value")
)

// Instance is the block's instance with a key.
func (b *Block) Instance(key hclgen.Expr) hclgen.Expr {
	return hclgen.Index(hclgen.Reference(b.Block.Addr), key)
}

// Listed gives a list of the block's instances, or of their attributes, the type that it had.
func (b *Block) Listed(tuple hclgen.Expr) hclgen.Expr {
	if b.Typed && b.Loop == nil {
		return hclgen.Call("tolist", tuple)
	}
	return tuple
}

// Variable names an item in a new loop.
func (b *Block) Variable() string {
	if b.Source.Key != nil && b.Source.Written == nil && b.itemIsKey() {
		return "key"
	}
	if syntax.Is(b.Key, shape.Item, b.Source.Variable) {
		return shape.Item
	}
	return b.Source.Variable
}

// Entry is the value of for_each that holds nothing but the position.
func Entry(index hclgen.Expr, others ...hclgen.Field) hclgen.Expr {
	return hclgen.Object(append(others, hclgen.Field{Name: "index", Value: index})...)
}

// itemIsKey reports whether each.key is the item, in type too.
func (b *Block) itemIsKey() bool { return b.KeyIsText && syntax.Is(b.Key, shape.Item) }

// reads reports whether a part of an argument is a reference that starts with some names.
func (b *Block) reads(names ...string) bool {
	return slices.ContainsFunc(b.Arguments, func(a *Attribute) bool {
		return syntax.Contains(a.Value, func(e hclgen.Expr) bool { return syntax.StartsWith(syntax.Traversal(e), names...) })
	})
}

// rewriteArguments is Draft.Rewrite within the block.
func (b *Block) rewriteArguments(change func(hclgen.Expr) hclgen.Expr) {
	for _, a := range b.Arguments {
		a.Value = rewritten(a.Value, change)
	}
}

// isUniform reports whether a conditional leaves the items as they are. It converts those whose types differ.
func (d *Draft) isUniform(s *shape.Source) bool {
	return s.Fields != nil || shape.TypeOf(d.Module, s.Items, nil).IsCollectionType() || d.isUniformOutput(s.Items)
}

// isUniformOutput reports whether e is an output that has a collection type, or has been through a conditional already.
func (d *Draft) isUniformOutput(e hclgen.Expr) bool {
	ref, rest := config.RefOf(syntax.Traversal(e))
	callee := d.Callee(ref.Block)
	if callee == nil || len(rest) != 1 || callee.Outputs[addr.StepName(rest, 0)] == nil {
		return false
	}
	value := callee.Outputs[addr.StepName(rest, 0)].Body.Attributes["value"]
	if value == nil {
		return false
	}
	c, chosen := syntax.Bare(value.Expr).(*hclsyntax.ConditionalExpr)
	return chosen && (syntax.IsEmpty(c.TrueResult) || syntax.IsEmpty(c.FalseResult)) || shape.TypeOf(callee, value.Expr, nil).IsCollectionType()
}
