// Package key chooses the expression that names the items of a family.
package key

import (
	"cmp"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// Item is the name of the element in a key expression.
const Item = "item"

// Choice is the key of a family.
type Choice struct {
	Source *detect.Source
	// Text is an expression of Item.
	Text   string
	Reason string

	expr syntax.Expr
	// lines is Text laid out on several lines, if it is long.
	lines string
}

// Request is a family that needs a key.
type Request struct {
	Module  *config.Module
	Family  *detect.Family
	Members []*detect.Member // Those that are to be migrated.
	Places  trial.Places
	// Given is the user's own key, or "". Its item is that of the member GivenFor, by default the first.
	Given    string
	GivenFor *detect.Member
	// Sensitive reports whether state marks an argument of a block as sensitive.
	Sensitive func(block *config.Block, argument string) bool
}

// Choose returns the first key that holds in every place, or else why the most natural one does not.
func Choose(r Request) (*Choice, *finding.Reason) {
	if r.Given != "" {
		return r.chooseFrom(r.Family.SourceOf(cmp.Or(r.GivenFor, r.Members[0])))
	}
	var first *finding.Reason
	for _, source := range r.Family.Sources {
		choice, reason := r.chooseFrom(source)
		if choice != nil {
			return choice, nil
		}
		if first == nil {
			first = reason
		}
	}
	return nil, first
}

// candidate is a key that has not been checked yet.
type candidate struct {
	text, lines, reason string
	// parts are the paths from the item that it is made of, such as ".name"; "" is the item itself.
	parts []string
}

func (r Request) chooseFrom(source *detect.Source) (*Choice, *finding.Reason) {
	items, reason := r.gather(source)
	if reason != nil {
		return nil, reason
	}
	candidates := []candidate{{text: r.Given, reason: "you chose it", parts: r.givenParts(source)}}
	if r.Given == "" {
		candidates = items.candidates()
	} else if inner, ok := r.declassified(); ok && !source.Unmasked && r.isSensitive(source) {
		// A loop over a sensitive list is sensitive whatever its keys are, so the list itself is unmasked.
		unmasked := *source
		unmasked.Unmasked, r.Given = true, inner
		return r.chooseFrom(&unmasked)
	}
	for _, c := range candidates {
		snippet, err := syntax.Parse(c.text)
		if err != nil {
			continue
		}
		choice := &Choice{Source: source, Text: c.text, Reason: c.reason, expr: snippet.Expr, lines: c.lines}
		objection := items.check(choice, c.parts)
		if objection == nil {
			return choice, nil
		}
		if reason == nil {
			reason = objection
		}
	}
	if reason == nil {
		reason = items.nothingToGoBy()
	}
	return nil, reason
}

// Value is the key of an item, before it is checked.
func (c *Choice) Value(scope *eval.Scope, item *eval.Value) *eval.Value {
	return scope.Env().With(Item, item).Eval(c.expr)
}

// Of is the key of an item, if it has a usable one.
func (c *Choice) Of(scope *eval.Scope, item *eval.Value) (addr.Key, bool) {
	v := c.Value(scope, item)
	text, ok := v.Text()
	return addr.StringKey(text), ok && !v.Has(eval.Secret)
}

// Keyed is an instance with its new key.
type Keyed struct {
	Instance *eval.Instance
	Key      addr.Key
	// Sampled is eval.Sampled if the key is made up.
	Sampled eval.Flags
}

// Keys gives each instance of a member its key. It returns false unless all have one of their own.
func (c *Choice) Keys(scope *eval.Scope, m *detect.Member) ([]Keyed, bool) {
	rows, problem := m.Rows(scope, c.Source)
	keyed := make([]Keyed, len(rows))
	seen := make(map[addr.Key]bool, len(rows))
	for i, row := range rows {
		key, ok := c.Of(scope, row.Item)
		if !ok || seen[key] {
			return nil, false
		}
		keyed[i], seen[key] = Keyed{Instance: row.Instance, Key: key}, true
		if row.Item.Has(eval.Sampled) {
			keyed[i].Sampled = eval.Sampled
		}
	}
	return keyed, problem == nil
}

// With is the key of the item that an expression gives.
func (c *Choice) With(item string) string {
	text := c.Text
	if c.lines != "" {
		text = c.lines
	}
	return syntax.Substitute(text, map[string]string{Item: item})
}

// IsItem reports whether the items are their own keys.
func (c *Choice) IsItem() bool { return c.Text == Item }

// IsField reports whether the key is the item or a part of it, with nothing computed.
func (c *Choice) IsField() bool { return syntax.StartsWith(syntax.Traversal(c.expr), Item) }

// Expr is Text parsed.
func (c *Choice) Expr() syntax.Expr { return c.expr }

// Fields lists the fields of the item that the key reads, or nothing if it takes the item whole.
func (c *Choice) Fields() []string {
	var fields []string
	for _, path := range partsRead(c.expr) {
		name, _, _ := strings.Cut(strings.TrimLeft(path, `.["`), ".")
		if name = strings.TrimRight(name, `"]`); name == "" {
			return nil
		}
		fields = append(fields, name)
	}
	return fields
}
