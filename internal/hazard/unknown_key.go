package hazard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
)

// unknownKeys is the rule unknown-key: the keys of a for_each come from what only an apply can tell.
func (c *checker) unknownKeys() {
	flow := newFlow(func(s moduleBlock) bool { return s.block.Addr.Mode == addr.Managed })
	for s := range blocks(c.root) {
		if s.block.ForEach == nil || s.block.Count != nil || !keysMayFlow(flow, origins{}, s.tree, s.block.ForEach.Expr) {
			continue
		}
		for _, scope := range c.scopes(s.tree) {
			unknown := scope.Expand(s.block.Addr).Unknown
			if unknown == nil || c.world().Err() != nil {
				continue
			}
			if source := (computed{}).keysOf(unknown); source != nil {
				c.report(s.block, finding.Hazard{
					Rule: "unknown-key",
					Cause: fmt.Sprintf("its keys come from %s, which is known only after apply, so a plan fails on an empty state and whenever that is replaced",
						source.Why().What),
					Remedy: "make the keys from configuration, such as the names or the keys of that block, and keep the unknown value in each.value",
					At:     s.block.At(),
				})
			}
		}
	}
}

// keysMayFlow spares most blocks their evaluation: resources are usual in the values of a for_each, and rare in its keys.
func keysMayFlow(flow *flow, seen origins, tree *config.Tree, e syntax.Expr) (may bool) {
	seen.visit(tree, e, keepKeys, func(tree *config.Tree, e syntax.Expr) {
		if may || config.ExactRef(e).Kind == config.ToBlock {
			return
		}
		switch e := e.(type) {
		case *hclsyntax.ObjectConsExpr:
			may = slices.ContainsFunc(e.Items, func(item hclsyntax.ObjectConsItem) bool { return flow.into(tree, item.KeyExpr, nil) })
		case *hclsyntax.ForExpr:
			switch {
			case e.KeyExpr == nil:
			case flow.into(tree, e.KeyExpr, syntax.Names{e.KeyVar, e.ValVar}):
				may = true
			case syntax.Uses(e.KeyExpr, e.ValVar):
				may = flow.into(tree, e.CollExpr, nil)
			default:
				may = keysMayFlow(flow, seen, tree, e.CollExpr)
			}
		default:
			may = flow.into(tree, e, nil)
		}
	})
	return may
}

// computed looks for an attribute that surely keeps a symbol unknown in a real plan too. The
// evaluator has no schemas and gives up sooner than Terraform, so not every symbol is evidence.
// It holds the values that were already searched.
type computed map[*eval.Value]bool

// keysOf searches what decides the keys of a collection.
func (c computed) keysOf(v *eval.Value) *eval.Value {
	operands := v.Operands()
	switch v.Op() {
	case "zipmap", "toset", "setunion":
		return c.in(operands[0])
	case eval.OpGet:
		return c.in(v)
	case "merge", "tomap":
		for _, operand := range operands {
			if found := c.keysOf(operand); found != nil {
				return found
			}
		}
	case "<for>":
		// A loop over a symbol has that first and its key third; one with an undecided filter starts with a number.
		if operands[0].Kind() == eval.Symbol {
			return cmp.Or(c.keysOf(operands[0]), c.in(operands[2]))
		}
	}
	return nil
}

// strict are the operations whose result is unknown if an operand is.
var strict = []string{
	eval.OpTemplate, "format", "join", "lower", "upper", "replace", "split", "substr", "basename", "trimprefix", "trimsuffix",
	"md5", "sha1", "sha256", "jsonencode", "tostring", "toset", "tolist", "distinct", "compact", "sort", "formatlist", "concat", "flatten",
}

// in searches a value that must be wholly known.
func (c computed) in(v *eval.Value) *eval.Value {
	if v.Known() || c[v] {
		return nil
	}
	c[v] = true
	parts := v.Operands()
	switch op := v.Op(); {
	case op == eval.OpGet && parts[0].Kind() == eval.Whole:
		if name, _ := parts[1].Text(); isComputed(parts[0].Instance(), name) {
			return v
		}
		return nil
	case op == eval.OpGet:
		// One part of a collection may be known though another is not.
		if parts[0].Op() != eval.OpGet {
			return nil
		}
		parts = parts[:1]
	case v.IsSequence():
		parts = v.Items()
	case !slices.Contains(strict, op):
		return nil
	}
	for _, part := range parts {
		if found := c.in(part); found != nil {
			return found
		}
	}
	return nil
}

// plannedEarly are attributes that their provider fills in during the plan, so that they can be keys.
var plannedEarly = []string{"domain_validation_options"}

func isComputed(instance *eval.Instance, attribute string) bool {
	block := instance.Block
	configured := block.Body.Attributes[attribute] != nil ||
		slices.ContainsFunc(block.Body.Blocks, func(nested *hclsyntax.Block) bool { return config.NestedType(nested) == attribute })
	if configured || attribute == "" || slices.Contains(plannedEarly, attribute) {
		return false
	}
	return block.Addr.Mode == addr.Managed || block.Addr.Mode == addr.Data && instance.Deferred()
}
