package flow

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

const (
	// Prefix starts the name of each local and variable that holds pins.
	Prefix = "pinned_"
	// Signature ends the comment or the description of a table.
	Signature = "kept by tfmod migrate --pin."
	// Refusal is the function that is given a message to stop a plan with, where no precondition can stand.
	Refusal = "tobool"
)

// isTable reports whether a declaration holds pins.
func (t *text) isTable(m *config.Module, ref config.Ref) bool {
	if ref.Kind != config.ToLocal && ref.Kind != config.ToVariable || !MayBeTable(ref.Name) {
		return false
	}
	is, known := t.tables[declaration{m, ref}]
	if !known {
		is = strings.HasPrefix(ref.Name, Prefix) && isSigned(m, ref) || holdsPositions(m, ref.Name)
		t.tables[declaration{m, ref}] = is
	}
	return is
}

// MayBeTable reports whether a local or variable is named as tables of pins are.
func MayBeTable(name string) bool {
	return strings.HasPrefix(name, Prefix) || strings.Contains(name, "_positions")
}

// isSigned tells tfmod's tables from the user's own of a like name: by their comment or description, or else by the message
// that stops a plan.
func isSigned(m *config.Module, ref config.Ref) bool {
	signature, name := regexp.QuoteMeta(Signature), regexp.QuoteMeta(ref.Name)
	signed := regexp.MustCompile(signature + `\s+` + name + `\s|"` + name + `" \{[^}]*` + signature + `|\.` + name + `[.,]? [^"\n]*\btfmod\b`)
	return slices.ContainsFunc(m.Files, func(file *config.File) bool { return signed.Match(file.Src) })
}

// holdsPositions knows a table of positions from an earlier release, by the comment or the variable that came with it.
func holdsPositions(m *config.Module, name string) bool {
	local := m.Locals[name]
	if !strings.Contains(name, "_positions") || local == nil {
		return false
	}
	if given(local.Expr) != nil {
		return config.ExactRef(given(local.Expr)) == config.Ref{Kind: config.ToVariable, Name: name}
	}
	return bytes.Contains(m.FileOf(local.SrcRange).Src, []byte("These positions are pinned"))
}

// given returns T if e is T != null ? a : b.
func given(e syntax.Expr) syntax.Expr {
	if conditional, ok := syntax.Bare(e).(*hclsyntax.ConditionalExpr); ok {
		if left, right, ok := syntax.Binary(conditional.Condition, hclsyntax.OpNotEqual); ok {
			if v, literal := syntax.Literal(right); literal && v.IsNull() {
				return left
			}
		}
	}
	return nil
}

// reading is an expression that reads a pin, in one of the forms that package pin writes.
type reading struct {
	table, key syntax.Expr
	// live is what stands in for a missing pin, or nil. With names, both that and the result are positions in those.
	live, names syntax.Expr
	route       Route
}

func (t *text) pinned(m *config.Module, e syntax.Expr) *reading {
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if t.isTable(m, config.ExactRef(e)) {
			return &reading{table: e, route: Constant}
		}
	case *hclsyntax.IndexExpr:
		if t.isTable(m, config.ExactRef(e.Collection)) {
			return &reading{table: e.Collection, key: e.Key, route: Number}
		}
	case *hclsyntax.FunctionCallExpr:
		if len(e.Args) == 2 {
			return t.pinnedInCall(m, e.Name, e.Args[0], e.Args[1])
		}
	case *hclsyntax.ConditionalExpr:
		if table := given(e); table != nil && t.isTable(m, config.ExactRef(table)) {
			if p := t.pinned(m, syntax.Bare(e.TrueResult)); p != nil {
				p.live = e.FalseResult
				return p
			}
		}
	}
	return nil
}

// pinnedHere also sees through local.zones[each.key], where that local reads a pin for each entry of the block's for_each.
func (r reader) pinnedHere(e syntax.Expr) *reading {
	m, block := r.use.Module, r.use.Block
	index, ok := e.(*hclsyntax.IndexExpr)
	if p := r.pinned(m, e); p != nil || !ok || block == nil || block.ForEach == nil || !syntax.Is(index.Key, "each", "key") {
		return p
	}
	loop, ok := syntax.Bare(Local(m, index.Collection)).(*hclsyntax.ForExpr)
	if !ok || loop.KeyExpr == nil || loop.CondExpr != nil || !syntax.Is(loop.KeyExpr, loop.KeyVar) || !syntax.Same(loop.CollExpr, block.ForEach.Expr) {
		return nil
	}
	p := r.pinned(m, unguarded(loop.ValExpr))
	if p == nil || p.key == nil || p.names != nil {
		return nil
	}
	inBlock := func(e syntax.Expr) syntax.Expr {
		return hclgen.Substitute(hclgen.Substitute(e, loop.KeyVar, hclgen.Name("each", "key")), loop.ValVar, hclgen.Name("each", "value"))
	}
	if p.key = inBlock(p.key); p.live != nil {
		p.live = inBlock(p.live)
	}
	return p
}

// unguarded is an expression without the conditions that stop a plan.
func unguarded(e syntax.Expr) syntax.Expr {
	if conditional, ok := syntax.Bare(e).(*hclsyntax.ConditionalExpr); ok && refuses(conditional.FalseResult) {
		return unguarded(conditional.TrueResult)
	}
	return syntax.Bare(e)
}

func (t *text) pinnedInCall(m *config.Module, function string, first, second syntax.Expr) *reading {
	var p *reading
	switch function {
	case "index":
		if p = t.pinned(m, second); p != nil {
			p.names = first
		}
	case "try":
		if p = t.pinned(m, first); p != nil && !refuses(second) {
			if p.live = second; p.key != nil {
				p.route = Pick
			}
		}
	}
	return p
}

func refuses(e syntax.Expr) bool {
	message, ok := syntax.Unary(e, Refusal)
	return ok && syntax.Contains(message, func(part syntax.Expr) bool {
		text, _ := syntax.String(part)
		return strings.Contains(text, "tfmod")
	})
}

func (p *reading) describe(use *Use) {
	use.Pin, use.Key, use.Live, use.Names, use.Route = config.ExactRef(p.table), p.key, p.live, p.names, p.route
	if variable := given(localOf(use.Module, use.Pin)); variable != nil {
		use.Pin, use.Live = config.ExactRef(variable), use.Node
	}
	picked, picks := pickIn(syntax.Bare(p.live))
	// One number for all is no item's, but takes up a sum that they could get.
	if p.route == Constant && strings.Contains(use.Pin.Name, "_number") && use.Range == nil && !picks && p.names == nil {
		use.Route = Number
	}
	if use.Route == Number {
		return
	}
	use.Range, use.Whole = nil, nil
	if picks && p.names == nil {
		use.List, use.Index, use.wraps = picked.list, picked.index, picked.wraps
	}
}
