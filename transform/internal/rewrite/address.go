package rewrite

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/rewrite/rule"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// The contexts that name blocks and instances, and take few expressions or none.

// dependsOn drops instance keys, which the engines ignore there, and then the entries that repeat.
func (r *rewriter) dependsOn(a *rule.Attribute) {
	entries := syntax.Children(a.Expr)
	seen := map[*target]bool{}
	for i, entry := range entries {
		t, rest := r.referred(syntax.Traversal(entry), nil)
		switch {
		case t == nil:
			continue
		case seen[t] && !a.File.JSON && !bytes.ContainsAny(a.File.Src[entries[i-1].Range().End.Byte:entry.Range().Start.Byte], "#/"):
			r.edits.Delete(hcl.Range{Filename: a.File.Path, Start: entries[i-1].Range().End, End: entry.Range().End})
			r.touch(a.File, t.Member.Block)
		case len(rest) > 0:
			r.edits.Delete(rest.SourceRange())
			r.touch(a.File, t.Member.Block)
		}
		seen[t] = true
	}
}

// ownKeys rewrites a list of instances that only literals, count.index and each.key can pick.
func (r *rewriter) ownKeys(own *target, a *rule.Attribute) {
	obstruct := func(t *target, e hclgen.Expr) {
		code, remedy := finding.CodeReplaceTriggeredBy, "migrate both blocks over the same list, or trigger on the whole resource"
		what := a.Name + " picks an instance"
		if a.Name == "actions" {
			code, what, remedy = finding.CodeActionTrigger, "action_trigger picks an action", "give the block and the action one for_each by hand, and run `tfmod moved`"
		}
		r.obstruct(t.Member.Block, code, e.Range(), what+" by position, and allows no expression that would find its key", remedy)
	}
	a.Value = hclgen.Replace(a.Expr, nil, func(e hclgen.Expr, _ syntax.Names) hclgen.Expr {
		if t, rest := r.referred(syntax.Traversal(e), nil); t != nil && len(rest) > 0 {
			obstruct(t, e)
		}
		instance, picks := e.(*hclsyntax.IndexExpr)
		if !picks {
			return nil
		}
		t, _ := r.referred(syntax.Traversal(instance.Collection), nil)
		if own != nil && syntax.Contains(instance.Key, own.IsPosition) {
			if _, key, _, _ := shape.Indexing(own.Read(own.Source, e, nil, r.instance())); t != nil && syntax.Is(key, "each", "key") {
				concern(a, own)
				return hclgen.With(e, instance.Collection, key)
			}
			obstruct(own, e)
		}
		if t != nil {
			obstruct(t, e)
		}
		return e
	})
}

// importTarget writes today's keys, since an import names one object and Terraform allows no expression that would find them.
func (r *rewriter) importTarget(a *rule.Attribute) {
	path, err := addr.FromTraversal(syntax.Traversal(a.Expr))
	computed := err != nil || len(path) == 0
	if computed {
		path = computedTarget(a.Expr)
	}
	retargeted, blocked := r.Retarget(path)
	switch {
	case computed && len(path) <= 1 && needsOpenTofu(a):
		r.value(nil, a, nil)
	case blocked != nil:
		r.obstruct(blocked, finding.CodeImportBlock, a.Expr.Range(), "an import block names one of its instances by a position that has no one key", "apply the import and remove the block")
	case !slices.Equal(retargeted, path):
		r.edits.Set(a.Attribute, a.Name, hclgen.Address(retargeted))
		if t := r.targets[path[0].Block]; t != nil {
			r.touch(a.File, t.Member.Block)
		}
	}
}

// needsOpenTofu reports whether an import is one that Terraform does not read, or refuses as it is.
func needsOpenTofu(a *rule.Attribute) bool {
	_, key, _, _ := shape.Indexing(syntax.Bare(a.Expr))
	return strings.HasSuffix(a.File.Name, ".tofu") || key != nil && !syntax.StartsWith(syntax.Traversal(key), "each")
}

// computedTarget is the address that an expression names, without its keys; or nil.
func computedTarget(to syntax.Expr) addr.Path {
	var steps func(e syntax.Expr) hcl.Traversal
	steps = func(e syntax.Expr) hcl.Traversal {
		switch e := e.(type) {
		case *hclsyntax.IndexExpr:
			return steps(e.Collection)
		case *hclsyntax.RelativeTraversalExpr:
			return slices.Concat(steps(e.Source), e.Traversal)
		}
		return syntax.Traversal(e)
	}
	path, _ := addr.FromTraversal(steps(to))
	return path.WithoutKeys()
}

// testAddresses refuses the addresses of instances in a test, since their keys depend on the variables of each run.
func (r *rewriter) testAddresses(a *rule.Attribute) {
	syntax.Free(a.Expr, nil, func(reference *hclsyntax.ScopeTraversalExpr) {
		path, _ := addr.FromTraversal(reference.Traversal)
		for i, step := range path {
			if step.Key.IsZero() {
				continue
			}
			if _, blocked := r.Retarget(path[:i+1].WithoutKeys()); blocked != nil && blocked.Addr == step.Block {
				r.obstruct(blocked, finding.CodeTestFile, reference.Range(), "a test names one of its instances by position, where no expression is allowed",
					"name the whole block there, and add the key after the migration")
			}
		}
	})
}

// foreignRun objects to the targets whose instances a test of another module picks or lists.
func (r *rewriter) foreignRun(run config.Run) {
	blocks := []*hclsyntax.Block{run.Block}
	for _, mock := range run.Mocks {
		blocks = append(blocks, mock.Body.Blocks...)
	}
	for _, block := range blocks {
		for _, argument := range syntax.Arguments(block.Body) {
			isAddress := config.ContextOf(block, argument) == config.TestAddress
			syntax.Inspect(argument.Expr, func(e syntax.Expr) bool {
				if t, rest := r.referred(syntax.Traversal(e), nil); t != nil && (len(rest) > 0 || !isAddress) {
					r.obstruct(t.Member.Block, finding.CodeTestFile, e.Range(), "a test of another module runs this one, and reads its instances by position",
						"read them through an output of the module, or move the test into the module")
				}
				return r.counted(e, nil) == nil
			})
		}
	}
}
