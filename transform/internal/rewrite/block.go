package rewrite

import (
	"fmt"
	"path"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/rewrite/rule"
)

// block takes the attributes of a top-level block into the draft, each as its context allows.
func (r *rewriter) block(file *config.File, block *hclsyntax.Block) {
	if source := config.RunSource(block); source != "" && path.Clean(source) != "." {
		return
	}
	own := r.declared(file, block)
	for _, argument := range syntax.Arguments(block.Body) {
		a := &rule.Attribute{Attribute: argument.Attribute, File: file, In: block, Within: argument.Within, Value: argument.Expr}
		switch context := config.ContextOf(block, argument); {
		case own != nil && (argument.Is("count") || argument.Is("for_each")):
			if concern(a, own); own.Loop == nil {
				own.ForEach, a.Value = a, own.countedForEach()
			} else {
				own.ForEach, a.Value = a, r.loopedForEach(own, a)
			}
		case context == config.NoReference:
		case context == config.DependsOn:
			r.dependsOn(a)
		case context == config.OwnKey:
			r.ownKeys(own, a)
		case context == config.ImportTarget:
			r.importTarget(a)
		case context == config.TestAddress:
			r.testAddresses(a)
		case context == config.Unknown:
			r.unknown(own, a, argument)
		case context == config.OnDestroy && own != nil && syntax.Contains(a.Expr, own.IsPosition):
			r.obstruct(own.Member.Block, finding.CodeDestroyProvisioner, a.SrcRange,
				"a destroy-time provisioner reads its position, and such a provisioner can read only self and each.key",
				"keep the position in an argument, apply, and read it there through self")
		default:
			r.value(own, a, argument.Bound)
		}
		if len(a.Concerns) > 0 {
			r.draft.Attributes = append(r.draft.Attributes, a)
		}
	}
}

// value rewrites an attribute that can hold any expression, within the target own, if that is not nil.
func (r *rewriter) value(own *target, a *rule.Attribute, bound syntax.Names) {
	if own != nil && (syntax.Uses(a.Expr, "count") || syntax.Uses(a.Expr, "each")) {
		concern(a, own)
		own.Arguments, a.Value = append(own.Arguments, a), r.positioned(own, a.Value, bound)
	}
	a.Value = r.referring(a.Value, bound, a)
}

// unknown objects to each target that an attribute mentions, where tfmod cannot know what the engine allows.
func (r *rewriter) unknown(own *target, a *rule.Attribute, argument syntax.Argument) {
	cause := fmt.Sprintf("%s in a %s block refers to it, and tfmod does not know what is allowed there", a.Name, a.In.Type)
	obstruct := func(t *target) {
		r.obstruct(t.Member.Block, finding.CodeUnknownBlock, a.SrcRange, cause, "upgrade tfmod, or re-key the block by hand and run `tfmod moved`")
	}
	if own != nil && syntax.Contains(a.Expr, own.IsPosition) {
		obstruct(own)
	}
	syntax.Free(a.Expr, argument.Bound, func(reference *hclsyntax.ScopeTraversalExpr) {
		if t, _ := r.referred(reference.Traversal, nil); t != nil {
			obstruct(t)
		}
	})
}
