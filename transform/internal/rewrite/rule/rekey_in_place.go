package rule

import (
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// rekeyInPlace changes the loop that the author wrote, and so keeps its layout, its comments and its local.
//
//	hosts = { for i, host in L : i => host }  →  hosts = { for host in L : host.name => host }
//
// A local must be read by nothing but the for_each of blocks that all want it alike.
func rekeyInPlace(d *Draft) {
	users := map[*hclsyntax.ForExpr][]*Block{}
	for _, b := range d.Blocks {
		if b.Rekeyed != nil && b.Loop.Written != nil && !b.General {
			users[b.Loop.Written] = append(users[b.Loop.Written], b)
		}
	}
	mentions := sync.OnceValue(d.mentions)
	for _, b := range d.Blocks {
		if b.Rekeyed == nil || len(users[b.Loop.Written]) == 0 || users[b.Loop.Written][0] != b {
			continue
		}
		written, all := b.Loop.Written, users[b.Loop.Written]
		holder := b.ForEach
		if name := b.Loop.Local; name != "" {
			differs := func(other *Block) bool { return !syntax.Same(other.Rekeyed, b.Rekeyed) }
			if mentions()[name] != len(all) || slices.ContainsFunc(all, differs) || d.Module.FileOf(written.Range()).JSON {
				continue
			}
			holder, d.RekeyedLocals = d.attributeOf(d.Module.Locals[name]), append(d.RekeyedLocals, name)
			holder.Concerns = append(holder.Concerns, all...)
		} else if !syntax.Contains(holder.Expr, func(e hclgen.Expr) bool { return e == written }) {
			continue
		}
		for _, user := range all {
			user.ForEach.Value = user.Referring
		}
		holder.Value = hclgen.Replace(holder.Value, nil, func(e hclgen.Expr, _ syntax.Names) hclgen.Expr {
			if _, isLoop := e.(*hclsyntax.ForExpr); !isLoop || e.Range() != written.Range() {
				return nil
			}
			children := syntax.Children(b.Rekeyed)
			children[0] = syntax.Children(e)[0]
			made := *hclgen.With(written, children...).(*hclsyntax.ForExpr)
			made.KeyVar = b.Rekeyed.KeyVar
			return &made
		})
	}
}

// attributeOf takes a written local into the draft.
func (d *Draft) attributeOf(local *hclsyntax.Attribute) *Attribute {
	if at := slices.IndexFunc(d.Attributes, func(a *Attribute) bool { return a.SrcRange == local.SrcRange }); at >= 0 {
		return d.Attributes[at]
	}
	a := &Attribute{Attribute: local, File: d.Module.FileOf(local.SrcRange), In: &hclsyntax.Block{Type: "locals"}, Value: local.Expr}
	d.Attributes = append(d.Attributes, a)
	return a
}
