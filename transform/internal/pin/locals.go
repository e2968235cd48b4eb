package pin

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// home is where new locals go: above a block, or else into or below a written one.
type home struct {
	module  *config.Module
	written *hclsyntax.Block
	above   *config.Block
}

// homeOf is the locals that stand right above a block, or else the room above it.
func homeOf(m *config.Module, block *config.Block) home {
	blocks := block.File.Body.Blocks
	if at := slices.Index(blocks, block.Syntax); at > 0 && takesLocals(blocks[at-1]) {
		if between := block.File.Src[blocks[at-1].Range().End.Byte:block.Start()]; !slices.ContainsFunc(between, isVisible) {
			return home{module: m, written: blocks[at-1]}
		}
	}
	return home{m, block.Syntax, block}
}

func isVisible(c byte) bool { return c > ' ' }

func takesLocals(block *hclsyntax.Block) bool { return block.Type == "locals" && spansLines(block) }

func (w *writer) addLocal(h home, local hclgen.Attribute) {
	if w.locals[h.written] == nil {
		w.homes = append(w.homes, h)
	}
	w.locals[h.written] = append(w.locals[h.written], local)
}

func (w *writer) writeLocals() {
	for _, h := range w.homes {
		switch block := (hclgen.Block{Type: "locals", Attributes: w.locals[h.written]}); {
		case h.above != nil:
			w.in(h.module).AddAbove(h.above, block)
		case takesLocals(h.written):
			w.in(h.module).AddTo(h.written, block.Attributes)
		default:
			w.in(h.module).AddBelow(h.written, block)
		}
	}
}
