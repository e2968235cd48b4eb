package rewrite

import (
	"slices"

	"github.com/tfmod/tfmod/internal/config"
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
		return nil
	})
	beside := map[*config.Block][]hclgen.Attribute{}
	for _, l := range locals {
		block := l.Block.Block
		beside[block] = append(beside[block], hclgen.Attribute{Name: names[l], Value: l.Value})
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
	r.Rekeyed = r.draft.RekeyedLocals
	r.Files, err = r.edits.Files()
	return err
}

// name gives each local the first of its names that is free, also in the files that only one engine reads.
func (r *rewriter) name(locals []*rule.Local) map[*rule.Local]string {
	taken := map[string]bool{}
	for _, file := range r.Module.Files {
		for _, block := range file.Body.Blocks {
			for name := range block.Body.Attributes {
				taken[name] = taken[name] || block.Type == "locals"
			}
		}
	}
	// A name that would suit the locals of two families goes to neither, so that siblings are named alike.
	wanted, contested := map[string]*rule.Local{}, map[string]bool{}
	for _, l := range locals {
		if other := wanted[l.Names[0]]; other != nil && other.Block.Source != l.Block.Source {
			contested[l.Names[0]] = true
		}
		wanted[l.Names[0]] = l
	}
	names := map[*rule.Local]string{}
	for _, l := range locals {
		free := max(0, slices.IndexFunc(l.Names, func(name string) bool { return !taken[name] && !contested[name] }))
		names[l] = syntax.FreshName(l.Names[free], func(name string) bool { return taken[name] })
		taken[names[l]] = true
	}
	return names
}

func (r *rewriter) touch(file *config.File, block *config.Block) {
	if !slices.Contains(r.Touched[file.Path], block) {
		r.Touched[file.Path] = append(r.Touched[file.Path], block)
	}
}
