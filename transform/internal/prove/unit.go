package prove

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// unit is a top-level block with the attributes in it that must be compared.
type unit struct {
	// block is what it declares, or nil. kind is its type, such as "output".
	block     *config.Block
	kind      string
	arguments []argument
	// repeat is the for_each of a block that declares nothing, such as an import.
	repeat *hclsyntax.Attribute
}

type argument struct {
	old, edited syntax.Argument
	context     config.Context
	// concerns lists the migrated blocks that it stands in or refers to.
	concerns []addr.Block
}

// pairUnits lines the blocks of the two modules up. The rewrite only adds locals and variables, and drops locals.
func (p *prover) pairUnits() {
	for i, file := range p.Old.Files {
		edited := slices.DeleteFunc(slices.Clone(p.New.Files[i].Body.Blocks), p.isAdded)
		original := slices.DeleteFunc(slices.Clone(file.Body.Blocks), func(b *hclsyntax.Block) bool { return b.Type == "locals" && len(p.common(b)) == 0 })
		if len(edited) != len(original) {
			p.refute(nil, file.Body.SrcRange, "the blocks of %s are not the same", file.Name)
			return
		}
		for j, block := range original {
			if block.Type != "moved" && block.Type != "removed" && block.Type != "terraform" {
				p.pairUnit(file, p.New.Files[i], block, edited[j])
			}
		}
	}
}

func (p *prover) isAdded(block *hclsyntax.Block) bool {
	switch block.Type {
	case "variable":
		return len(block.Labels) == 1 && p.Old.Variables[block.Labels[0]] == nil && p.New.Variables[block.Labels[0]] != nil
	case "locals":
		return len(p.common(block)) == 0
	}
	return false
}

// common lists the arguments of a block, but for the locals that were added or dropped.
func (p *prover) common(block *hclsyntax.Block) []syntax.Argument {
	return slices.DeleteFunc(syntax.Arguments(block.Body), func(s syntax.Argument) bool {
		return block.Type == "locals" && (p.Old.Locals[s.Name] == nil) != (p.New.Locals[s.Name] == nil)
	})
}

func (p *prover) isDropped(local string) bool {
	return p.Old.Locals[local] != nil && p.New.Locals[local] == nil
}

func (p *prover) pairUnit(oldFile, newFile *config.File, old, edited *hclsyntax.Block) {
	u := unit{kind: old.Type}
	var own []addr.Block
	if address, ok := config.AddressOf(old); ok && !oldFile.Test {
		if u.block = p.Old.Blocks[address]; p.claims[address] != nil {
			own = []addr.Block{address}
		}
	}
	if u.block == nil {
		u.repeat = old.Body.Attributes["for_each"]
	}
	oldArguments := p.common(old)
	newArguments := slices.DeleteFunc(p.common(edited), func(s syntax.Argument) bool {
		return old.Type == "module" && s.Name != "for_each" && old.Body.Attributes[s.Name] == nil
	})
	if !slices.EqualFunc(oldArguments, newArguments, func(a, b syntax.Argument) bool { return a.Name == b.Name || own != nil && a.Is("count") }) {
		p.refute(own, old.TypeRange, "the arguments of this block are not the same")
		return
	}
	for i, before := range oldArguments {
		s := argument{old: before, edited: newArguments[i], context: config.ContextOf(old, before), concerns: slices.Clone(own)}
		for _, version := range []syntax.Argument{s.old, s.edited} {
			config.Refs(version.Expr, version.Bound, func(ref config.Ref, _ hcl.Traversal) {
				if ref.Kind == config.ToBlock && p.claims[ref.Block] != nil && !slices.Contains(s.concerns, ref.Block) {
					s.concerns = append(s.concerns, ref.Block)
				}
				if ref.Kind == config.ToLocal && p.isDropped(ref.Name) && version.Expr == s.edited.Expr {
					p.refute(own, before.Expr.Range(), "local.%s is still read", ref.Name)
				}
			})
		}
		changed := oldFile.Text.Of(before.Expr.Range()) != newFile.Text.Of(s.edited.Expr.Range())
		if changed {
			p.Expressions++
		}
		if p.mustCompare(u, s, changed, own != nil) && (old.Type != "run" || changed) {
			u.arguments = append(u.arguments, s)
		}
	}
	if len(u.arguments) > 0 {
		p.units = append(p.units, u)
	}
}

// mustCompare includes what did not change but should have: a stale reference inside try() is such a case.
func (p *prover) mustCompare(u unit, s argument, changed, migrated bool) bool {
	switch {
	case s.context == config.NoReference || s.context == config.DependsOn || s.context == config.TestAddress:
		return false
	case migrated && (s.old.Is("count") || s.old.Is("for_each")):
		return false // Its keys are checked against the claim.
	case u.kind == "locals" && slices.Contains(p.Rekeyed, s.old.Name):
		return false
	case s.context == config.ImportTarget && syntax.Traversal(s.old.Expr) != nil:
		return false // It holds today's keys, on purpose.
	case migrated && len(s.concerns) == 1 && !changed:
		return syntax.Uses(s.old.Expr, "count", "each") || slices.ContainsFunc(s.old.Bound, func(name string) bool { return name != "" })
	}
	return changed || len(s.concerns) > 0 || slices.ContainsFunc(p.Rekeyed, func(name string) bool {
		return syntax.Contains(s.old.Expr, func(e syntax.Expr) bool { return syntax.StartsWith(syntax.Traversal(e), "local", name) })
	})
}
