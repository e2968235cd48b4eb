package pin

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/flow"
)

// entry is one pin that a table lacks.
type entry struct {
	flow.Choice
	keyed bool
	// live is what the position gives, or nil.
	value, live *eval.Value
	// rank orders the entries as their list does, or by their numbers.
	rank int
	// open is set while it needs a free number, which may be value.
	open bool
	// exists is set if state has an object with that value.
	exists bool
	// departs is set if the text without it gives another value, or none.
	departs bool
}

func (e *entry) scope() *eval.Scope { return e.Env.Scope }

func (e *entry) chosen() *eval.Value { return e.value }

func (e *entry) asLive() *eval.Value { return cmp.Or(e.live, e.value) }

// choose finds the entries that the tables lack.
func (p *pinner) choose(tables []*table) {
	departed := map[int]bool{}
	for _, t := range tables {
		p.gather(t)
		for _, e := range t.entries {
			departed[e.Environment] = departed[e.Environment] || e.departs
		}
	}
	// While every object has the number that its position gives, those of the new items are free too.
	for _, t := range tables {
		for _, e := range t.entries {
			e.open = e.open && (e.value == nil || departed[e.Environment])
		}
	}
	p.giveNumbers(tables)
	for _, t := range tables {
		if t.readers[0].exclusive {
			t.giveAddresses()
		}
		for _, e := range t.entries {
			if t.isNumber() && e.value != nil {
				e.rank, _ = e.value.Int()
			}
		}
	}
}

// rankOf is the position that picks, before it wraps.
func (r *reader) rankOf(c flow.Choice) int {
	index := r.Index
	if left, _, wraps := syntax.Binary(index, hclsyntax.OpModulo); wraps {
		index = left
	}
	if index == nil {
		return 0
	}
	rank, _ := c.Env.Eval(index).Int()
	return rank
}

func (p *pinner) gather(t *table) {
	t.entries, t.byScope, t.scopes = nil, map[*eval.Scope][]*entry{}, nil
	seen := map[item]*entry{}
	for _, r := range t.readers {
		search := &search{pinner: p, reader: r}
		for _, c := range r.Choices {
			scope, earlier := c.Env.Scope, seen[itemOf(c)]
			if earlier != nil && earlier.departs || !p.lacks(t, r, c) {
				continue
			}
			e := &entry{Choice: c, keyed: r.Key != nil, value: r.liveIn(c.Env)}
			if e.value == nil && (!t.isNumber() || t.held(scope).Kind() == eval.Null) {
				continue
			}
			e.live, e.rank = e.value, r.rankOf(c)
			stored, exists := search.stored(c, e.value)
			if stored != nil {
				e.value, e.departs = stored, true
			}
			// A table that has entries no longer follows the positions.
			if t.isNumber() && stored == nil && t.held(scope).Kind() != eval.Null {
				e.value = nil
			}
			e.open, e.exists = t.isNumber() && (e.value == nil || !exists), stored != nil || exists && p.Environments[c.Environment].Objects != nil && FollowsState(r.Use)
			switch {
			case earlier == nil:
				if t.byScope[scope] == nil {
					t.scopes = append(t.scopes, scope)
				}
				seen[itemOf(c)], t.byScope[scope] = e, append(t.byScope[scope], e)
			case e.live != nil && earlier.live != nil && e.live.Hash() != earlier.live.Hash():
				p.refuse(t, "the expressions that share "+t.ref.String()+" choose differently for these inputs")
			case e.departs || earlier.open && !e.open:
				*earlier = *e
			}
		}
	}
	for _, scope := range t.scopes {
		t.entries = append(t.entries, t.byScope[scope]...)
	}
}

// lacks reports whether a choice has no pin yet, and can be given one.
func (p *pinner) lacks(t *table, r *reader, c flow.Choice) bool {
	held, environment := t.held(c.Env.Scope), p.Environments[c.Environment]
	pin, has := held.Field(c.Key)
	if r.Key == nil {
		pin, has = held, held.Kind() != eval.Null
	}
	if has && !environment.Guessed && r.hasLeft(pin, c.Env) {
		p.refused[r.Use] = "a pin in " + t.ref.String() + " has left " + r.optionsName() + ", which stops the plan; restore it, or delete the pin and run this again"
	}
	if has || environment.Guessed {
		return false
	}
	switch {
	case environment.Held != "":
		p.refused[r.Use] = environment.Held
	case isCountedByPosition(c.Env.Scope):
		p.refused[r.Use] = "its module is called once for each position in a list, so pins would pass from item to item"
	case r.names != nil && !namesEach(r.names.in(c.Env), c.Env.Eval(r.List)):
		if c.Env.Eval(r.List).Len() > 1 {
			p.refused[r.Use] = "a caller has no names for the elements of " + r.ListName()
		}
	default:
		return true
	}
	return false
}

// hasLeft reports whether the list of a pick is known to lack a pinned value.
func (r *reader) hasLeft(pin *eval.Value, env eval.Env) bool {
	if r.options == nil {
		return false
	}
	// Items mostly share their options, which may be as many as they are.
	options := r.optionsIn(env)
	if r.listed == nil || r.listed.Hash() != options.Hash() {
		r.listed, r.texts = options, nil
		if isPlain(options) {
			r.texts = map[string]bool{}
			for _, option := range options.Items() {
				text, _ := option.Text()
				r.texts[text] = true
			}
		}
	}
	pinned, _ := pin.Text()
	return r.texts != nil && !r.texts[pinned]
}

func isCountedByPosition(scope *eval.Scope) bool {
	call := scope.Call
	if call == nil {
		return false
	}
	env := call.Env()
	positional := slices.ContainsFunc([]*eval.Value{env.Index, env.Key}, func(key *eval.Value) bool { return key != nil && key.Has(eval.Positional) })
	return positional && !flow.IsSwitch(call.Block) || isCountedByPosition(call.Scope)
}
