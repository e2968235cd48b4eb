package pin

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// A number is pinned as the whole term that shifts. No default is safe for a new item, since another may have that number.
//
//	cidrsubnet(base, 8, i + length(var.public))  →  cidrsubnet(base, 8, local.pins[each.key])
func numberReader(use *flow.Use) *reader {
	return &reader{Use: use, live: use.Term, around: same}
}

// maxTried bounds the search for a free number.
const maxTried = 1 << 16

// giveNumbers gives a free number to each entry that has none yet, and to each new item whose own is taken.
func (p *pinner) giveNumbers(tables []*table) {
	tables = slices.DeleteFunc(slices.Clone(tables), func(t *table) bool { return !t.isNumber() })
	// Environments that read one table must agree on what is added to it.
	type shared struct {
		table *table
		held  uint64
	}
	given := map[shared]map[string]*eval.Value{}
	for _, t := range tables {
		for _, scope := range t.scopes {
			entries := t.byScope[scope]
			if !slices.ContainsFunc(entries, func(e *entry) bool { return e.open }) {
				continue
			}
			held, together := t.held(scope), map[string]*eval.Value{}
			if id := (shared{t, held.Hash()}); held.Len() > 0 && scope.Call == nil {
				if given[id] == nil {
					given[id] = together
				}
				together = given[id]
			}
			if !p.newNumbering(t, tables, scope, together).complete(entries) {
				p.refuse(t, "no number is free for a new item")
			}
		}
	}
}

// held is the table as it is written, for one instance of its module.
func (t *table) held(scope *eval.Scope) *eval.Value {
	if !t.written {
		return eval.NullValue()
	}
	return scope.Value(t.ref)
}

// numbers lists those that a table has given out in a scope. An item that has gone keeps its own, in case it comes back.
func (t *table) numbers(scope *eval.Scope) []int {
	values := slices.Clone(t.held(scope).Items())
	if t.readers[0].Key == nil {
		values = append(values, t.held(scope))
	}
	for _, e := range t.byScope[scope] {
		if !e.open {
			values = append(values, e.value)
		}
	}
	var numbers []int
	for _, v := range values {
		if n, ok := v.Int(); ok {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// numbering gives out the numbers of one table in one instance of its module.
type numbering struct {
	*table
	scope    *eval.Scope
	taken    map[int]bool
	together map[string]*eval.Value
	asText   bool
	// sums are the values that other tables give to arithmetic that has not met this table's so far.
	sums map[uint64]bool
	// ranges are those of other calls in the module, and distant those of other modules.
	ranges, distant   []addressRange
	first, next, step int
}

func (p *pinner) newNumbering(t *table, tables []*table, scope *eval.Scope, together map[string]*eval.Value) *numbering {
	n := &numbering{table: t, scope: scope, taken: map[int]bool{}, together: together, sums: map[uint64]bool{}}
	numbers := t.numbers(scope)
	for _, v := range together {
		number, _ := v.Int()
		numbers = append(numbers, number)
	}
	if len(numbers) > 0 {
		n.first = slices.Min(numbers)
	}
	for _, number := range numbers {
		n.taken[number], n.next, n.step = true, max(n.next, number), gcd(n.step, number-n.first)
	}
	// Gaps between a few numbers are more likely those of removed items than a stride.
	if n.step == 0 || len(numbers) < 3 {
		n.step = 1
	}
	n.asText = slices.ContainsFunc(t.held(scope).Items(), (*eval.Value).IsString)
	own := t.sumsIn(scope)
	for _, other := range tables {
		if other == t || other.module != t.module {
			continue
		}
		if theirs := other.sumsIn(scope); !slices.ContainsFunc(theirs, func(sum uint64) bool { return slices.Contains(own, sum) }) {
			for _, sum := range theirs {
				n.sums[sum] = true
			}
		}
	}
	if slices.ContainsFunc(t.readers, func(r *reader) bool { return r.Range != nil }) {
		n.ranges, n.distant = p.rangesBeside(t, tables, t.byScope[scope][0])
	}
	return n
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// choiceIn is one evaluation of a reader in a scope.
func (r *reader) choiceIn(scope *eval.Scope) (flow.Choice, bool) {
	at := slices.IndexFunc(r.Choices, func(c flow.Choice) bool { return c.Env.Scope == scope })
	if at < 0 {
		return flow.Choice{}, false
	}
	return r.Choices[at], true
}

const trialName = "tfmod trial"

// trying gives a function that computes an expression around a use, for any number in its place.
func (r *reader) trying(around syntax.Expr, env eval.Env) func(int) *eval.Value {
	e := replaced(around, r.Node, hclgen.Name(trialName))
	return func(number int) *eval.Value { return env.With(trialName, eval.Int(number)).Eval(e) }
}

func (t *table) sumsIn(scope *eval.Scope) []uint64 {
	var sums []uint64
	for _, r := range t.readers {
		if c, ok := r.choiceIn(scope); ok && r.Range == nil {
			sum := r.trying(cmp.Or(r.Whole, r.Node), c.Env)
			for _, number := range t.numbers(scope) {
				sums = append(sums, sum(number).Hash())
			}
		}
	}
	return sums
}

// complete reports whether there were enough numbers.
func (n *numbering) complete(entries []*entry) bool {
	for _, e := range entries {
		if !e.open {
			continue
		}
		if e.open = false; n.together[e.Key] != nil {
			e.value, e.departs = n.together[e.Key], true
			continue
		}
		if e.value != nil {
			number, _ := e.value.Int()
			if n.asText = e.value.IsString(); n.isFree(number, false) {
				n.taken[number] = true
				continue
			}
		}
		number, found := n.free(true)
		if !found {
			number, found = n.free(false)
		}
		if !found {
			return false
		}
		if n.taken[number], e.value, e.departs = true, eval.Int(number), true; n.asText {
			e.value = eval.String(strconv.Itoa(number))
		}
		n.together[e.Key] = e.value
	}
	return true
}

// free counts on from the highest number, so that one which has been in use is the last to come back.
func (n *numbering) free(everywhere bool) (int, bool) {
	for _, start := range []int{n.next, n.first, 0} {
		for number := start; number < start+maxTried*n.step && n.fits(number); number += n.step {
			if n.isFree(number, everywhere) {
				n.next = number
				return number, true
			}
		}
	}
	return 0, false
}

// fits reports whether the ranges have room for a number.
func (n *numbering) fits(number int) bool {
	return !slices.ContainsFunc(n.readers, func(r *reader) bool {
		c, ok := r.choiceIn(n.scope)
		return ok && r.Range != nil && r.Taken && r.trying(r.Range, c.Env)(number).Failed()
	})
}

func (n *numbering) isFree(number int, everywhere bool) bool {
	return !n.taken[number] && !slices.ContainsFunc(n.readers, func(r *reader) bool {
		c, ok := r.choiceIn(n.scope)
		switch {
		case !ok:
			return false
		case r.Range == nil:
			return n.sums[r.trying(cmp.Or(r.Whole, r.Node), c.Env)(number).Hash()]
		}
		own, ok := r.rangeAt(c.Env, number)
		return ok && (slices.ContainsFunc(n.ranges, own.overlaps) || everywhere && slices.ContainsFunc(n.distant, own.overlaps))
	})
}
