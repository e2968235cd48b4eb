// Package match pairs the objects in state with the instances that a configuration declares.
//
// Position is only a guess, since people edit a list before they migrate it. An object
// belongs to the instance whose evaluated arguments it has.
package match

import (
	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
)

// Rekey describes one block whose instances get new keys: a resource, data source or
// module call with count or an index-keyed for_each.
type Rekey struct {
	// Family is the same for blocks that share positions and keys within one module instance.
	Family int
	// Fields lists the fields of the item that the key is made of. It is empty if that is the whole item, or not known.
	Fields []string
	// Keys maps the old key of each declared instance to its new one. The scope is an old address.
	Keys func(scope addr.Path) map[addr.Key]addr.Key
	// Probe is what the block's arguments are evaluated in if its item were the given one, such as
	// eval.Input("item"). The position is another symbol. It may be nil.
	Probe func(scope *eval.Scope, item *eval.Value) (eval.Env, bool)
	// KeyOf is the key of an item, which may be a partial object recovered from state. It may be nil.
	KeyOf func(scope *eval.Scope, item *eval.Value) (addr.Key, bool)
}
