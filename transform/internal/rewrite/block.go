package rewrite

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
)

// block edits one top-level block of r.file.
func (r *rewriter) block(block *hclsyntax.Block) []edit.Splice {
	if block.Type == "moved" || block.Type == "removed" || block.Type == "terraform" || block.Type == "run" && testsAnotherModule(block) {
		return nil
	}
	address, declares := config.AddressOf(block)
	var own *target
	if declares && !r.file.Test {
		own = r.targets[address]
	}
	var splices []edit.Splice
	for _, site := range syntax.Sites(block.Body) {
		if !config.HoldsReferences(site) || block.Type == "variable" && len(site.Within) == 0 {
			continue
		}
		at, from := context{target: own, bound: site.Bound, site: site}, len(splices)
		switch {
		case own != nil && (site.Is("count") || site.Is("for_each")):
			splices = append(splices, r.repeat(own, site.Attribute)...)
		case site.Name == "depends_on" && (len(site.Within) == 0 || site.In("data")):
			splices = append(splices, r.dependsOn(site.Expr)...)
		case site.Name == "replace_triggered_by" && site.In("lifecycle"):
			splices = append(splices, r.triggers(site.Expr, at)...)
		case block.Type == "import" && site.Is("to"):
			splices = append(splices, r.importTarget(site.Expr, at)...)
		case r.file.Test && slices.Contains([]string{"target", "replace", "expect_failures"}, site.Name):
			r.testAddresses(site.Expr)
		case own != nil && runsOnDestroy(own.Block, site) && syntax.Contains(site.Expr, own.IsPosition):
			r.obstruct(own.Block, &finding.Reason{
				Code: "destroy-provisioner", At: finding.At(site.SrcRange),
				Cause:  "a destroy-time provisioner reads its position, and such a provisioner can read only self and each.key",
				Remedy: "keep the position in an argument, apply, and read it there through self",
			})
		default:
			splices = append(splices, r.splices(site.Expr, at)...)
		}
		splices = slices.Insert(splices, from, rescueComments(r.file, site.Attribute, splices[from:])...)
	}
	if declares && address.Mode == addr.Module && !r.file.Test {
		splices = append(splices, r.pinArguments(r.Module.Blocks[address], block)...)
	}
	return splices
}

func testsAnotherModule(run *hclsyntax.Block) bool {
	return slices.ContainsFunc(run.Body.Blocks, func(b *hclsyntax.Block) bool {
		source := b.Body.Attributes["source"]
		if b.Type != "module" || source == nil {
			return false
		}
		text, _ := syntax.String(source.Expr)
		return text != "." && text != "./"
	})
}

// repeat replaces count or for_each.
func (r *rewriter) repeat(t *target, attribute *hclsyntax.Attribute) []edit.Splice {
	if r.touch(t); r.file.JSON {
		return nil // It is an obstacle already.
	}
	if t.Loop != nil {
		return r.loopRepeat(t, attribute)
	}
	if parts := t.Key.Source.Parts; t.Key.Source.Form == detect.Rows && t == t.group.members[0] {
		for _, part := range parts[1:] {
			r.note(t, attribute.SrcRange, "for_each pairs "+r.short(part.List)+" with "+r.short(parts[0].List)+" by position, so the lists must be edited in step")
		}
	}
	text := r.forEach(t)
	// The name is three letters longer; padding keeps the equals sign in its column.
	span := attribute.NameRange
	if padding := r.file.Src[span.End.Byte:attribute.EqualsRange.Start.Byte]; len(bytes.Trim(padding, " ")) == 0 {
		span.End.Byte += max(0, min(len("for_each")-len("count"), len(padding)-1))
	}
	return []edit.Splice{over(span, "for_each"), over(attribute.Expr.Range(), text)}
}

func over(span hcl.Range, text string) edit.Splice {
	return edit.Splice{Start: span.Start.Byte, End: span.End.Byte, Text: text}
}

func (r *rewriter) touch(t *target) {
	if !slices.Contains(r.Touched[r.file.Path], t.Block) {
		r.Touched[r.file.Path] = append(r.Touched[r.file.Path], t.Block)
	}
}

// dependsOn drops instance keys, which Terraform ignores there, and then the entries that repeat.
func (r *rewriter) dependsOn(list syntax.Expr) []edit.Splice {
	var splices []edit.Splice
	entries := syntax.Children(list)
	seen := map[*target]bool{}
	for i, entry := range entries {
		t, rest := r.referred(syntax.Traversal(entry), nil)
		switch {
		case t == nil:
		case seen[t] && !r.file.JSON && !bytes.ContainsAny(r.file.Src[entries[i-1].Range().End.Byte:entry.Range().Start.Byte], "#/"):
			splices = append(splices, edit.Splice{Start: entries[i-1].Range().End.Byte, End: entry.Range().End.Byte})
			r.touch(t)
		case len(rest) > 0:
			splices = append(splices, over(rest.SourceRange(), ""))
			r.touch(t)
		}
		if t != nil {
			seen[t] = true
		}
	}
	return splices
}

// triggers edits replace_triggered_by, whose indexes can only be literals, count.index or each.key.
func (r *rewriter) triggers(list syntax.Expr, at context) []edit.Splice {
	var splices []edit.Splice
	obstruct := func(t *target, e syntax.Expr) {
		r.obstruct(t.Block, &finding.Reason{
			Code: "replace-triggered-by", At: finding.At(e.Range()),
			Cause:  "replace_triggered_by picks an instance by position, and allows no expression that would find its key",
			Remedy: "migrate both blocks over the same list, or trigger on the whole resource",
		})
	}
	syntax.Inspect(list, func(e syntax.Expr) bool {
		if t, rest := r.referred(syntax.Traversal(e), nil); t != nil && len(rest) > 0 {
			obstruct(t, e)
		}
		index, ok := e.(*hclsyntax.IndexExpr)
		if !ok {
			return true
		}
		if own := at.target; own != nil {
			if use, ok := own.UseAt(e, nil, own.Family, own.Key.Source); ok && r.isActiveSibling(use) {
				splices = append(splices, over(index.Key.Range(), "each.key"))
				return false
			}
			if syntax.Contains(index.Key, own.IsPosition) {
				obstruct(own, e)
			}
		}
		if t := r.whole(index.Collection, nil); t != nil {
			obstruct(t, e)
		}
		return false
	})
	return splices
}

// importTarget writes today's keys, since an import names one object and older engines allow only literals there.
func (r *rewriter) importTarget(to syntax.Expr, at context) []edit.Splice {
	path, err := addr.FromTraversal(syntax.Traversal(to))
	if err != nil || len(path) == 0 {
		path = computedTarget(to)
		if len(path) <= 1 || r.Retarget == nil {
			return r.splices(to, at)
		}
	}
	retargeted, blocked := r.Retarget(path)
	if blocked != nil {
		r.obstruct(blocked, &finding.Reason{
			Code: "import-block", At: finding.At(to.Range()),
			Cause:  "an import block names one of its instances by a position that has no one key",
			Remedy: "apply the import and remove the block",
		})
	}
	if blocked != nil || slices.Equal(retargeted, path) {
		return nil
	}
	if t := r.targets[path[0].Block]; t != nil {
		r.touch(t)
	}
	return []edit.Splice{over(to.Range(), retargeted.String())}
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

// testAddresses refuses the addresses in a test file, which depend on the variables of each run.
func (r *rewriter) testAddresses(e syntax.Expr) {
	syntax.Free(e, nil, func(reference *hclsyntax.ScopeTraversalExpr) {
		path, err := addr.FromTraversal(reference.Traversal)
		if err != nil || r.Retarget == nil || !slices.ContainsFunc(path, func(step addr.Step) bool { return !step.Key.IsZero() }) {
			return
		}
		for i, step := range path {
			if _, blocked := r.Retarget(path[:i+1].WithoutKeys()); blocked != nil && blocked.Addr == step.Block && !step.Key.IsZero() {
				r.obstruct(blocked, &finding.Reason{
					Code: "test-file", At: finding.At(reference.Range()),
					Cause: "a test names one of its instances by position, where no expression is allowed", Remedy: "name the whole block there, and add the key after the migration",
				})
			}
		}
	})
}
