package pin

import (
	"math/big"
	"net/netip"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/transform/internal/flow"
)

// addressRange is what cidrsubnet() or cidrhost() gives: the first bits of an address.
type addressRange struct {
	// space tells apart the kinds of address, hosts from networks, and the bases that only a provider knows.
	space    uint64
	prefix   *big.Int
	bits     int
	baseBits int
}

// rangeOf computes a call, given the value of its last argument.
func rangeOf(call *hclsyntax.FunctionCallExpr, env eval.Env, last *eval.Value) (addressRange, bool) {
	number, ok := last.Int()
	base := env.Eval(call.Args[0])
	r, width := addressRange{space: base.Hash(), prefix: new(big.Int)}, 128
	text, _ := base.Text()
	if parsed, err := netip.ParsePrefix(text); err == nil {
		width, r.baseBits = parsed.Addr().BitLen(), parsed.Bits()
		r.space = uint64(width)
		r.prefix.SetBytes(parsed.Addr().AsSlice()).Rsh(r.prefix, uint(width-r.baseBits))
	}
	added, known := width-r.baseBits, true
	if call.Name == "cidrsubnet" {
		added, known = env.Eval(call.Args[1]).Int()
	} else {
		r.space = eval.Mix(r.space, 1)
	}
	if !ok || !known || added < 0 || added > width {
		return r, false
	}
	r.bits = r.baseBits + added
	r.prefix.Lsh(r.prefix, uint(added)).Add(r.prefix, big.NewInt(int64(number)))
	return r, true
}

// overlaps is false for a range that holds the other's whole base: that is where the base comes from.
func (r addressRange) overlaps(other addressRange) bool {
	if r.space != other.space || other.bits <= r.baseBits {
		return false
	}
	if r.bits < other.bits {
		r, other = other, r
	}
	return new(big.Int).Rsh(r.prefix, uint(r.bits-other.bits)).Cmp(other.prefix) == 0
}

func (r *reader) rangeAt(env eval.Env, number int) (addressRange, bool) {
	return rangeOf(r.Range, env, r.trying(r.Range.Args[len(r.Range.Args)-1], env)(number))
}

// rangesBeside lists the ranges that are given out in an entry's environment: within its scope, and elsewhere.
// Those of its own table are among them, since one number may feed several calls.
func (p *pinner) rangesBeside(own *table, tables []*table, e *entry) (near, distant []addressRange) {
	add := func(scope *eval.Scope, found addressRange, ok bool) {
		switch {
		case !ok:
		case scope == e.scope():
			near = append(near, found)
		default:
			distant = append(distant, found)
		}
	}
	pinned := map[*hclsyntax.FunctionCallExpr]bool{}
	for _, t := range tables {
		for _, r := range t.readers {
			if pinned[r.Range] = true; r.Range == nil {
				continue
			}
			for choices := range r.ByScope() {
				if c := choices[0]; c.Environment == e.Environment && (t != own || c.Env.Scope != e.scope() || len(t.readers) > 1) {
					for _, number := range t.numbers(c.Env.Scope) {
						found, ok := r.rangeAt(c.Env, number)
						add(c.Env.Scope, found, ok)
					}
				}
			}
		}
	}
	for _, call := range p.Flow.Ranges {
		if pinned[call.Range] {
			continue
		}
		p.Flow.Expand(call)
		for _, c := range call.Choices {
			if c.Environment == e.Environment {
				found, ok := rangeOf(call.Range, c.Env, c.Env.Eval(call.Term))
				add(c.Env.Scope, found, ok)
			}
		}
	}
	return near, distant
}

// refuseOverlapping drops the tables of numbers that share a base with ranges that stay live, where one kind starts at
// the length of a list. Pinning one of the two would let an edit give two items one range.
func (p *pinner) refuseOverlapping(tables []*table) {
	for again := true; again; {
		again = false
		pinned := map[*hclsyntax.FunctionCallExpr]bool{}
		for _, t := range tables {
			for _, r := range t.readers {
				pinned[r.Range] = pinned[r.Range] || !t.isRefused() || t.written
			}
		}
		for _, t := range tables {
			if !t.isRefused() && !t.written && slices.ContainsFunc(p.Flow.Ranges, func(live *flow.Use) bool { return !pinned[live.Range] && p.adjoins(t, live) }) {
				p.refuse(t, "its ranges adjoin others that cannot be pinned, and an edit could then give two items one range")
				again = true
			}
		}
	}
}

func (p *pinner) adjoins(t *table, live *flow.Use) bool {
	if live.Module != t.module {
		return false
	}
	return slices.ContainsFunc(t.readers, func(r *reader) bool {
		if r.Range == nil || r.Range.Name != live.Range.Name {
			return false
		}
		p.Flow.Expand(live)
		for choices := range live.ByScope() {
			theirs := choices[0].Env
			c, ok := r.choiceIn(theirs.Scope)
			if !ok || c.Env.Eval(r.Range.Args[0]).Hash() != theirs.Eval(live.Range.Args[0]).Hash() {
				continue
			}
			if v := theirs.Eval(live.Term); v.Has(eval.Measured) || v.Has(eval.Positional) && c.Env.Eval(r.Term).Has(eval.Measured) {
				return true
			}
		}
		return false
	})
}
