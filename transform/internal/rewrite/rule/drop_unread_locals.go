package rule

import (
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// dropUnreadLocals removes the author's locals that only the old code read.
//
//	host_count = length(var.hosts), count = local.host_count  →  for_each = toset(var.hosts)
//
// The local must have no comment, and nothing outside the module may be able to read it.
func dropUnreadLocals(d *Draft) {
	if slices.ContainsFunc(d.Blocks, func(b *Block) bool { return b.General }) {
		return
	}
	// changes has by how much the rewrite changes the references to each local.
	changes, written := map[string]int{}, sync.OnceValue(d.mentions)
	for dropped := true; dropped; {
		clear(changes)
		for _, a := range d.Attributes {
			countLocals(changes, a.Expr, -1)
			countLocals(changes, a.Value, 1)
		}
		for _, local := range d.Dropped {
			countLocals(changes, local.Expr, -1)
		}
		added, _ := d.Live()
		for _, l := range added {
			countLocals(changes, l.Value, 1)
		}
		dropped = false
		for _, name := range slices.Sorted(maps.Keys(changes)) {
			if local := d.Module.Locals[name]; local != nil && changes[name] < 0 && written()[name]+changes[name] == 0 && !slices.Contains(d.Dropped, local) && d.mayDrop(local) {
				d.Dropped, dropped = append(d.Dropped, local), true
				d.Attributes = slices.DeleteFunc(d.Attributes, func(a *Attribute) bool { return a.SrcRange == local.SrcRange })
			}
		}
	}
}

func countLocals(counts map[string]int, e syntax.Expr, by int) {
	config.Refs(e, nil, func(ref config.Ref, _ hcl.Traversal) {
		if ref.Kind == config.ToLocal {
			counts[ref.Name] += by
		}
	})
}

// mentions counts the references to each written local.
func (d *Draft) mentions() map[string]int {
	counts := map[string]int{}
	for _, file := range d.Module.Files {
		for _, argument := range syntax.Arguments(file.Body) {
			countLocals(counts, argument.Expr, 1)
		}
	}
	return counts
}

func (d *Draft) mayDrop(local *hclsyntax.Attribute) bool {
	file := d.Module.FileOf(local.SrcRange)
	return !file.JSON && !file.Twin && !file.Override && !d.IsShared(file) && hclgen.StandsAlone(file, local.SrcRange)
}
