package moves

import (
	"cmp"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/project"
)

// Numbered is an item that has an object. If its block is frozen, Number is its key instead of Name.
type Numbered struct {
	Scope        addr.Path // The module instance, by its old address.
	Block        *config.Block
	Name, Number addr.Key
}

// numberOf is the key that keeps an object's position, in every environment alike.
func numberOf(entry match.Entry) addr.Key {
	return addr.StringKey(cmp.Or(entry.Stored, addr.IntKey(0)).Text())
}

// listNumbered fills Outcome.Numbered.
func (p *planner) listNumbered() {
	p.outcome.Numbered = map[*project.Environment][]Numbered{}
	for _, env := range p.environments {
		for _, group := range env.result.Groups {
			for _, entry := range group.Entries {
				if !group.Orphaned && !entry.Key.IsZero() && entry.Key != numberOf(entry) {
					p.outcome.Numbered[env.Environment] = append(p.outcome.Numbered[env.Environment], Numbered{group.Scope, group.Block, entry.Key, numberOf(entry)})
				}
			}
		}
	}
}

// freeze puts the numbers of the frozen blocks in place of the names by which their objects were matched.
func (env *environment) freeze(allowDestroy bool) {
	numbers := map[string]addr.Key{}
	for _, group := range env.result.Groups {
		table, frozen := env.Frozen(group.Scope, group.Block)
		if !frozen {
			continue
		}
		taken := map[addr.Key]bool{}
		for name, number := range table {
			numbers[group.NewScope.Child(group.Block.Addr, name).String()], taken[number] = number, true
		}
		for i, name := range group.Declared {
			group.Declared[i] = cmp.Or(table[name], name)
		}
		for i := range group.Entries {
			entry := &group.Entries[i]
			number, listed := table[entry.Key]
			// The move that another environment needs takes an object without an item along.
			if !listed && !entry.Paired && !taken[numberOf(*entry)] && (allowDestroy || !entry.Key.IsZero()) {
				number = numberOf(*entry)
				numbers[group.NewScope.Child(group.Block.Addr, cmp.Or(entry.Key, entry.Stored)).String()] = number
			}
			entry.Key, entry.Successor = cmp.Or(number, entry.Key), cmp.Or(table[entry.Successor], entry.Successor)
		}
	}
	numbered := func(named addr.Path) addr.Path {
		path := slices.Clone(named)
		for i := range path {
			path[i].Key = cmp.Or(numbers[named[:i+1].String()], path[i].Key)
		}
		return path
	}
	for _, group := range env.result.Groups {
		group.NewScope = numbered(group.NewScope)
	}
	for i, missing := range env.result.Missing {
		env.result.Missing[i] = numbered(missing)
	}
	for i, stray := range env.result.Strays {
		env.result.Strays[i].At = numbered(stray.At)
	}
}
