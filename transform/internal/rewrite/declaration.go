package rewrite

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// checkDeclarations objects to the targets whose repetition cannot be edited, or cannot be a for_each.
func (r *rewriter) checkDeclarations() {
	declarations := map[*target]int{}
	for _, file := range r.Module.Files {
		for _, block := range file.Body.Blocks {
			t := r.declared(file, block)
			repeats := block.Body.Attributes["count"] != nil || block.Body.Attributes["for_each"] != nil
			switch {
			case t == nil:
			case file.Twin:
				r.obstruct(t.Member.Block, finding.CodeTwinFile, block.TypeRange, "it is declared in a file that only one of OpenTofu and Terraform reads", "move it to a file that both read")
			case file.JSON && (repeats || file == t.Member.Block.File):
				r.obstruct(t.Member.Block, finding.CodeJSONFile, block.TypeRange,
					"it is declared in a JSON file, which is usually generated", "change the generator, then run `tfmod moved`; or write the block in HCL")
			case repeats:
				declarations[t]++
			}
		}
	}
	for _, t := range r.targets {
		block, at := t.Member.Block, t.Member.Block.Repeat().SrcRange
		if declarations[t] > 1 || block.File.Override {
			r.obstruct(block, finding.CodeOverrideFile, at, "an override file, "+r.Module.FileOf(at).Name+", decides how it repeats", "merge the override into the block")
		}
		if t.Loop != nil && t.Leader != nil && r.leaderOf(t) == nil {
			r.obstruct(block, finding.CodeFollows, at, "it takes its keys from "+t.Leader.Addr.String()+", which stays", "migrate the two together")
		}
		if slices.ContainsFunc(t.Guards, func(g shape.Guard) bool { return r.Ephemeral(g.Expr) }) {
			r.obstruct(block, finding.CodeEphemeralGuard, at, "an ephemeral value switches it on, which count allows and for_each does not", "switch it with a variable that is not ephemeral")
		}
	}
}

// declared is the target that a top-level block declares or overrides, or nil.
func (r *rewriter) declared(file *config.File, block *hclsyntax.Block) *target {
	if address, ok := config.AddressOf(block); ok && !file.Test {
		return r.targets[address]
	}
	return nil
}

// leaderOf is the target that t follows with the same keys, or nil.
func (r *rewriter) leaderOf(t *target) *target {
	if t.Leader == nil || r.targets[t.Leader.Addr] == nil || r.targets[t.Leader.Addr].family != t.family {
		return nil
	}
	return r.targets[t.Leader.Addr]
}
