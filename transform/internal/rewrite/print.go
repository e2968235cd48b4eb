package rewrite

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/rewrite/rule"
)

// print names the new locals, and writes the draft into the files.
func (r *rewriter) print() (err error) {
	r.draft.InlineLocals()
	locals, _ := r.draft.Live()
	names := r.name(locals)
	r.draft.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		if l, rest := r.draft.LocalOf(e); names[l] != "" {
			return hclgen.Steps(hclgen.Name("local", names[l]), rest...)
		}
		// A loop calls an element what its list does.
		if loop, ok := e.(*hclsyntax.ForExpr); ok && loop.ValVar == "key" {
			if l, _ := r.draft.LocalOf(loop.CollExpr); l != nil && l.Block.Variable() != "key" && strings.HasSuffix(names[l], "_"+hclgen.Plural(l.Block.Variable())) {
				return hclgen.Rename(loop, "key", l.Block.Variable())
			}
		}
		return nil
	})
	// A family has its locals of a file together: where the local for its count was, or else above its first member there.
	beside, into := map[*config.Block][]hclgen.Attribute{}, map[*hclsyntax.Block][]hclgen.Attribute{}
	for _, l := range locals {
		family, local := r.families[r.targets[l.Block.Block.Addr].family], hclgen.Attribute{Name: names[l], Value: l.Value}
		first := family[slices.IndexFunc(family, func(t *target) bool { return t.Member.Block.File == l.Block.Block.File })].Member.Block
		if written := r.localsBehind(first); written != nil {
			into[written] = append(into[written], local)
		} else {
			beside[first] = append(beside[first], local)
		}
	}
	for written, attributes := range into {
		r.edits.AddTo(written, attributes)
	}
	for _, b := range r.draft.Blocks {
		if attributes := beside[b.Block]; attributes != nil {
			r.edits.AddAbove(b.Block, hclgen.Block{Type: "locals", Attributes: attributes})
		}
	}
	for _, a := range r.draft.Attributes {
		name := a.Name
		if slices.ContainsFunc(a.Concerns, func(b *rule.Block) bool { return b.ForEach == a }) {
			name = "for_each"
		}
		if name == a.Name && hclgen.Text(r.Module, a.Value) == r.Module.Text(a.Expr) {
			continue
		}
		r.edits.Set(a.Attribute, name, a.Value)
		for _, b := range a.Concerns {
			r.touch(a.File, b.Block)
		}
	}
	r.removeDropped()
	r.Rekeyed = r.draft.RekeyedLocals
	r.Files, err = r.edits.Files()
	return err
}

// localsBehind is the locals block in a block's file that loses the local for its count, and keeps others; or nil.
func (r *rewriter) localsBehind(block *config.Block) *hclsyntax.Block {
	reached := r.Module.Reach(block.Repeat().Expr)
	for _, written := range block.File.Body.Blocks {
		dropped := r.droppedIn(written)
		if len(dropped) < len(written.Body.Attributes) && slices.ContainsFunc(dropped, func(local *hclsyntax.Attribute) bool {
			return slices.Contains(reached, config.Ref{Kind: config.ToLocal, Name: local.Name})
		}) {
			return written
		}
	}
	return nil
}

func (r *rewriter) droppedIn(block *hclsyntax.Block) []*hclsyntax.Attribute {
	return slices.DeleteFunc(slices.Clone(r.draft.Dropped), func(local *hclsyntax.Attribute) bool { return !local.SrcRange.Overlaps(block.Range()) })
}

// removeDropped takes out the locals that are read no more, and a block that has nothing else in it.
func (r *rewriter) removeDropped() {
	for _, file := range r.Module.Files {
		var removals []edit.Splice
		for _, block := range file.Body.Blocks {
			var lines []edit.Splice
			for _, local := range r.droppedIn(block) {
				lines = append(lines, hclgen.Lines(file.Src, local.SrcRange))
			}
			if len(lines) > 0 && len(lines) == len(block.Body.Attributes) && hclgen.StandsAlone(file, block.Range()) {
				lines = []edit.Splice{hclgen.Lines(file.Src, block.Range())}
			}
			removals = append(removals, lines...)
		}
		r.edits.Remove(file, removals...)
	}
}

// name gives the locals of a role their names by the first scheme that serves them all, so that siblings are named alike.
// No name is that of a variable or a local, also in the files that only one engine reads.
func (r *rewriter) name(locals []*rule.Local) map[*rule.Local]string {
	taken := map[string]bool{"": true}
	for _, file := range r.Module.Files {
		for _, block := range file.Body.Blocks {
			for name := range block.Body.Attributes {
				taken[name] = taken[name] || block.Type == "locals"
			}
		}
	}
	isTaken := func(name string) bool { return taken[name] || r.Module.Variables[name] != nil }
	names := map[*rule.Local]string{}
	for _, first := range locals {
		if names[first] != "" {
			continue
		}
		siblings := slices.DeleteFunc(slices.Clone(locals), func(l *rule.Local) bool { return l.Names.Role != first.Names.Role })
		serves := func(scheme int) bool {
			return !slices.ContainsFunc(siblings, func(l *rule.Local) bool {
				name := l.Names.Choices[scheme]
				return isTaken(name) || slices.ContainsFunc(locals, func(other *rule.Local) bool {
					rival := other != l && (other.Names.Role == l.Names.Role || other.Block.Source != l.Block.Source)
					return rival && scheme < len(other.Names.Choices) && other.Names.Choices[scheme] == name
				})
			})
		}
		scheme := 0
		for scheme < len(first.Names.Choices)-1 && !serves(scheme) {
			scheme++
		}
		for _, l := range siblings {
			names[l] = syntax.FreshName(l.Names.Choices[scheme], isTaken)
			taken[names[l]] = true
		}
	}
	return names
}

func (r *rewriter) touch(file *config.File, block *config.Block) {
	if !slices.Contains(r.Touched[file.Path], block) {
		r.Touched[file.Path] = append(r.Touched[file.Path], block)
	}
}
