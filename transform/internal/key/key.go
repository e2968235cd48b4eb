// Package key chooses the expression that names the items of a family.
package key

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// Item is the name of the element in a key expression.
const Item = shape.Item

// Choice is the key of a family.
type Choice struct {
	Source *shape.Source
	// Text is an expression of Item.
	Text   string
	Reason string
	// Given is set if it is the user's own.
	Given bool

	expr syntax.Expr
	// places is set if it is a bare item that only says where an object is, and isName if it is one that names its object.
	places, isName bool
}

// Request is a family that needs a key.
type Request struct {
	Module    *config.Module
	Family    *shape.Family
	Members   []*shape.Member // Those that are to be migrated.
	Instances trial.ModuleInstances
	// Given is the user's own key, or "". Its item is that of the member GivenFor, by default the first.
	Given    string
	GivenFor *shape.Member
	// Top is the folder of the checkout.
	Top string
	// Published is set if the module's callers are out of sight, examples aside.
	Published bool
	// Sensitive reports whether state marks an argument of a block as sensitive.
	Sensitive func(block *config.Block, argument string) bool
}

// Choose returns the first key that holds in every module instance, or else why the most natural one does not.
func Choose(r Request) (*Choice, *finding.Reason) {
	if r.Given != "" {
		return r.given(r.Family.SourceOf(cmp.Or(r.GivenFor, r.Members[0])))
	}
	var first, unread *finding.Reason
	for i, source := range r.Family.Sources {
		all := r.itemsOf(source)
		choice, reason := all.choose()
		if choice != nil && choice.IsItem() && source.Key == nil && !choice.places {
			return r.completed(choice, r.Family.Sources[i+1:])
		}
		if choice != nil {
			return r.named(choice, r.Family.Sources[i+1:]), nil
		}
		if reason.Code == finding.CodeNoKey && !all.isRead() {
			unread = cmp.Or(unread, reason)
		} else {
			first = cmp.Or(first, reason)
		}
	}
	return nil, cmp.Or(first, unread)
}

// named prefers a list that names the objects to one that places them, if neither alone counts them: two subnets may share a zone.
func (r Request) named(chosen *Choice, others []*shape.Source) *Choice {
	for _, source := range others {
		if !chosen.places || chosen.Source.Items == chosen.Source.Written {
			break
		}
		if other, _ := r.itemsOf(source).choose(); other != nil && other.isName {
			return other
		}
	}
	return chosen
}

// completed adds to a bare item the lists that are read beside it, if they too say what an object is: a user alone is no membership.
func (r Request) completed(bare *Choice, others []*shape.Source) (*Choice, *finding.Reason) {
	for _, source := range others {
		if fields := source.Fields; len(fields) == 0 || fields[0].Written != bare.Source.Written {
			continue
		}
		rows, reason := r.itemsOf(source).choose()
		if reason != nil && reason.Code == finding.CodeUnknownKey {
			return nil, reason
		}
		if rows != nil && !slices.Equal(rows.Fields(), []string{source.Fields[0].Name}) {
			return rows, nil
		}
	}
	return bare, nil
}

// IsPool reports whether the instances of a family are replicas that its lists only count or furnish.
func IsPool(r Request) bool {
	return r.Given == "" && !slices.ContainsFunc(r.Family.Sources, func(source *shape.Source) bool {
		all := r.itemsOf(source)
		return all.isRead() && !all.furnishesNumberedObjects() || !all.isCountedByNumber(source) && len(source.Fields) == 0 && all.followsAnotherList()
	})
}

// followsAnotherList reports whether a list that does not count the objects says what they are.
func (all *items) followsAnotherList() bool {
	others := all.reads.of(anotherList)
	return others.any(read.replaces) || len(others) > 0 && !all.reads.of(theNumber).any(read.namesObject)
}

// counting is the source that says how many instances there are, and its element within the item.
func (all *items) counting() (*shape.Source, part) {
	counted, own := all.source, all.item()
	if fields := counted.Fields; len(fields) > 0 && !counted.Combined {
		counted, own = fields[0].Source, all.child(own, step{field: fields[0].Name})
	}
	return counted, own
}

// isCountedByNumber reports whether the count would stay as it is if the source's list were edited.
func (r Request) isCountedByNumber(source *shape.Source) bool {
	return source.Limit != nil || source.Written != nil && r.Family.IsNumbered()
}

// furnishesNumberedObjects reports whether a number counts the objects and names some, and the item is an address or the like.
func (all *items) furnishesNumberedObjects() bool {
	counted, own := all.counting()
	return all.isCountedByNumber(counted) && len(own.steps()) == 0 && all.numberedApart(own) != nil
}

// isRead reports whether the objects stand for the items. Where a number counts them, the item must replace them for that.
func (all *items) isRead() bool {
	counted, own := all.counting()
	if !all.isCountedByNumber(counted) {
		return counted.Picked || own.reads.any(func(r read) bool { return !r.dormant })
	}
	return !all.isTableOfNumbers(counted) && own.reads.any(func(r read) bool {
		return !r.dormant && (r.replaces() || r.namesObject() || r.identifies() && len(all.reads.of(theNumber)) == 0)
	})
}

func (all *items) choose() (*Choice, *finding.Reason) {
	if reason := all.gather(); reason != nil {
		return nil, reason
	}
	if !all.isRead() {
		return nil, all.noKey("the list that counts it does not say what its objects are, so an edit of that list would replace them")
	}
	if e := all.source.Key; e != nil {
		choice := &Choice{Source: all.source, Text: hclgen.Text(all.Module, e), Reason: all.source.Why, expr: e}
		if reason := all.check(choice); reason != nil {
			return nil, reason
		}
		return choice, nil
	}
	candidates, objection := all.candidates()
	var first *finding.Reason
	for _, c := range candidates {
		e := compose(c.parts)
		choice := &Choice{Source: all.source, Text: hclgen.Text(all.Module, e), Reason: c.reason, expr: e}
		reason := all.check(choice)
		if reason == nil {
			p := c.parts[0]
			all.source.Plain = choice.IsItem() && !p.mayHoldSeparator()
			choice.places, choice.isName = choice.IsItem() && placements.MatchString(p.name), choice.IsItem() && p.namesObject()
			return choice, nil
		}
		first = cmp.Or(first, reason)
	}
	return nil, cmp.Or(first, objection)
}

// value is the key of a row's item, before it is checked.
func (c *Choice) value(scope *eval.Scope, row shape.Row) *eval.Value {
	env := scope.Env().With(Item, row.Item)
	if row.Old != nil {
		env = env.With(shape.OldKey, row.Old)
	}
	return env.Eval(c.expr)
}

// Of is the key of an item, if it has a usable one.
func (c *Choice) Of(scope *eval.Scope, item *eval.Value) (addr.Key, bool) {
	return usable(c.value(scope, shape.Row{Item: item}))
}

func usable(v *eval.Value) (addr.Key, bool) {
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
func (c *Choice) Keys(scope *eval.Scope, m *shape.Member) ([]Keyed, bool) {
	rows, problem := m.Rows(scope, c.Source)
	keyed := make([]Keyed, len(rows))
	seen := make(map[addr.Key]bool, len(rows))
	for i, row := range rows {
		key, ok := usable(c.value(scope, row))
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

// IsItem reports whether the items are their own keys.
func (c *Choice) IsItem() bool { return c.Text == Item }

// Expr is the key as a tree.
func (c *Choice) Expr() syntax.Expr { return c.expr }

// Fields lists the fields of the item that the key reads, or nothing if it takes the item whole.
func (c *Choice) Fields() []string {
	var fields []string
	for _, read := range pathsRead(c.expr) {
		if len(read) == 0 {
			return nil
		}
		fields = append(fields, cmp.Or(read[0].field, strconv.Itoa(read[0].index)))
	}
	return fields
}
