package key

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

func (all *items) text(p part) string { return hclgen.Text(all.Module, p.path.from(p.base)) }

// objection says why no key may be made of a part, whatever the part does, or returns nil.
func (all *items) objection(p part) *finding.Reason {
	at := all.Members[0].Block.At()
	if all.isSecret(p) || all.isSecretPiece(p) || slices.ContainsFunc(p.values, holdsSecret) {
		return all.sensitive(all.text(p))
	}
	for _, b := range all.batches {
		for _, row := range b.rows[:min(len(b.rows), maxLooked)] {
			if v := p.path.in(b.instance.Scope, row.Item); p.base == all.root && !v.Known() && !v.Failed() {
				if reason := unknown("its keys", b.instance, v, at); reason != nil {
					return reason
				}
			}
		}
	}
	switch {
	case p.isPositional():
		return all.reason(finding.CodePositionalKey, chooseOne, "the key %s is itself computed from a position", all.text(p))
	case p.isDocument():
		return all.reason(finding.CodeNoKey, addName, "%s is a whole document, which is edited in place and may hold secrets", all.text(p))
	case p.hasBlurredName():
		return all.reason(finding.CodeNoKey, addName+", or choose the piece with --key", "only a piece of %s identifies an object, and the rest changes in place", all.text(p))
	case !p.all(func(v *eval.Value) bool { return !all.isInCheckout(v) }):
		return all.reason(finding.CodeNoKey, "list the files by relative paths, or use --key 'ADDRESS=basename("+all.text(p)+")'",
			"%s holds the path of this checkout, so a plan in another folder would destroy every object", all.text(p))
	case all.fallsBackOnUnknown(p):
		return all.reason(finding.CodeUnknownKey, addName, "for some items %s is unknown when planning from an empty state, though it is not for today's", all.text(p))
	}
	return all.presumedUnknown(p)
}

func (all *items) isInCheckout(v *eval.Value) bool {
	text, _ := v.Text()
	top := strings.TrimSuffix(filepath.ToSlash(all.Top), "/")
	return top != "" && strings.Contains(text+"/", top+"/")
}

// fallsBackOnUnknown reports whether the loop that builds the list fills in a field with what only an apply gives.
func (all *items) fallsBackOnUnknown(p part) bool {
	list := all.source.Written
	if list == nil || len(p.path) == 0 {
		return false
	}
	if all.unknowns == nil {
		all.unknowns = append(flow{}, newTracer(all.Module, func(e syntax.Expr, bound bindings) (flow, bool) {
			steps := syntax.Traversal(e)
			if ref, _ := config.RefOf(steps); ref.Kind != config.ToBlock && ref.Kind != config.ToVariable || bound.names.Has(steps.RootName()) {
				return nil, false
			}
			for _, instance := range all.Instances.Some() {
				if v := instance.Scope.Eval(e); v.Kind() == eval.Symbol && v.Why().UntilApply {
					return flow{{origin: anUnknown}}, true
				}
			}
			return nil, true
		}).trace(list, bindings{}).into(anyElement)...)
	}
	return slices.ContainsFunc(all.unknowns, func(s strand) bool { return s.missing && s.how != derived && slices.Equal(s.at, p.path) })
}

// presumedUnknown goes by the module's inputs where no caller shows what its list holds.
func (all *items) presumedUnknown(p part) *finding.Reason {
	const remedy = "take a map by name; or, if callers only pass values that are known, use --key 'ADDRESS="
	variables := all.variables(all.source.Written)
	for _, field := range all.source.Fields {
		if len(p.path) > 0 && p.path[0].field == field.Name {
			variables = all.variables(field.Written)
		}
	}
	if len(variables) == 0 || all.areKeysAlready() {
		return nil
	}
	madeUp := len(p.values) > 0 && p.all(func(v *eval.Value) bool { return v.Holds(eval.Sampled) })
	if madeUp && computed.MatchString(p.name) && (p.name != "id" || len(p.path) == 0) {
		return all.reason(finding.CodeUnknownKey, remedy+all.text(p)+"'",
			"no caller in sight fills its list, which by the names in it holds ids: those are unknown when planning from an empty state")
	}
	limit := all.source.Limit
	if _, capped := syntax.Call(all.resolve(limit), "min", -1); all.Published && len(p.path) == 0 && !capped &&
		slices.ContainsFunc(all.variables(limit), func(ref config.Ref) bool { return !slices.Contains(variables, ref) }) {
		return all.reason(finding.CodeUnknownKey, remedy+all.text(p)+"'",
			"it takes a number beside its list, as a module does for callers whose items are unknown until apply, and no caller is in sight")
	}
	return nil
}

func (all *items) variables(e syntax.Expr) []config.Ref {
	if e == nil {
		return nil
	}
	return slices.DeleteFunc(all.Module.Reach(e), func(ref config.Ref) bool { return ref.Kind != config.ToVariable })
}

// areKeysAlready reports whether another block always has the list as its for_each, so that every caller passes known items.
func (all *items) areKeysAlready() bool {
	return all.source.Written != nil && slices.ContainsFunc(all.Module.Ordered, func(block *config.Block) bool {
		if block.ForEach == nil {
			return false
		}
		e := all.resolve(block.ForEach.Expr)
		if inner, ok := syntax.Unary(e, "toset"); ok {
			e = inner
		} else if loop, ok := syntax.Bare(e).(*hclsyntax.ForExpr); ok && loop.CondExpr == nil && syntax.Is(loop.KeyExpr, loop.ValVar) {
			e = loop.CollExpr
		} else {
			return false
		}
		return syntax.Same(all.resolve(e), all.resolve(all.source.Written))
	})
}

const addName = "give each item a name field"

// noKey proposes the parts that tell today's items apart, for the user to judge.
func (all *items) noKey(format string, args ...any) *finding.Reason {
	remedy := addName
	leaves := slices.DeleteFunc(all.leaves(all.item()), func(p part) bool { return len(p.values) == 0 || !p.isSingle() || all.objection(p) != nil })
	// Settings and prose change most often, so they are proposed last.
	slices.SortStableFunc(leaves, func(a, b part) int { return a.volatility() - b.volatility() })
	for i := range min(len(leaves), maxSpelled) {
		for _, parts := range [][]part{leaves[i : i+1], leaves[:i+1]} {
			e := compose(parts)
			if text := hclgen.Text(all.Module, e); remedy == addName && !strings.Contains(text, "'") && all.check(&Choice{expr: e}) == nil {
				remedy += "; or, if that never changes, use --key 'ADDRESS=" + text + "'"
			}
		}
	}
	return all.reason(finding.CodeNoKey, remedy, format, args...)
}

func (p part) volatility() int {
	switch {
	case p.identifies():
		return 0
	case settingNamed(p.name) || p.isSetting() || p.missing || p.null:
		return 2
	}
	return 1
}
