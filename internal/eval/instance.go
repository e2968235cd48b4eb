package eval

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
)

// Instance is one instance of a resource, data source or module call.
type Instance struct {
	Scope *Scope
	Block *config.Block
	Key   addr.Key

	each                *Value
	child               *Scope
	read                []field // The attributes that have been referred to.
	id                  uint64
	deferred            *Value // The result of Deferred, once it is asked for.
	positional, phantom bool
}

type field struct {
	name  string
	value *Value
}

// Path is the address of the instance.
func (i *Instance) Path() addr.Path { return i.Scope.Path.Child(i.Block.Addr, i.Key) }

// Whole is the value of a reference to the instance.
func (i *Instance) Whole() *Value {
	return &Value{kind: Whole, instance: i, flags: opaque, deep: opaque}
}

// Env is the place of the instance's arguments.
func (i *Instance) Env() Env {
	env := Env{Scope: i.Scope}
	n, counted := i.Key.Int()
	switch {
	case i.phantom && i.Block.Count != nil:
		env.Index = Input("count.index of " + i.Block.Addr.String())
	case i.phantom:
		env.Key, env.Each = Input("each.key of "+i.Block.Addr.String()), Input("each.value of "+i.Block.Addr.String())
	case counted && i.Block.Addr.Mode == addr.Module && !i.Scope.Expand(i.Block.Addr).Repeat.Has(Measured):
		env.Index = Int(n) // The number of a replica never shifts, so keys within it may hold it.
	case counted:
		env.Index = Int(n).With(Positional)
	case i.Key.IsString():
		if env.Key, env.Each = String(i.Key.Text()), i.each; i.positional {
			env.Key = env.Key.With(Positional)
		}
	}
	return env
}

// Module is the scope that an instance of a module call opens, or nil if the module is not loaded.
func (i *Instance) Module() *Scope {
	if tree := i.Scope.Tree.Child(i.Block.Addr); i.child == nil && tree != nil {
		i.child = i.Scope.world.newScope(tree, i)
	}
	return i.child
}

func (i *Instance) address() uint64 {
	hash := Mix(Mix(hashText(i.Block.Addr.Type), hashText(i.Block.Addr.Name)), Mix(uint64(i.Block.Addr.Mode), hashText(i.Key.Literal())))
	if i.Scope.Call != nil {
		return Mix(i.Scope.Call.address(), hash)
	}
	return hash
}

func (i *Instance) identity() uint64 {
	if i.id == 0 {
		i.id = i.address()
		if identify := i.Scope.world.options.Identity; identify != nil {
			i.id = identify(i, i.id)
		}
	}
	return i.id
}

// attribute returns nil for an output that a module does not have.
func (i *Instance) attribute(name string) *Value {
	at := slices.IndexFunc(i.read, func(f field) bool { return f.name == name })
	if at >= 0 {
		return i.read[at].value
	}
	at, i.read = len(i.read), append(i.read, field{name, cycle})
	v := i.compute(name)
	if v != nil {
		v = i.Scope.altered(Leaf{config.BlockRef(i.Block.Addr), name}, v)
	}
	i.read[at].value = v
	return v
}

func (i *Instance) compute(name string) *Value {
	if child := i.Module(); child != nil {
		if child.Tree.Module.Outputs[name] == nil {
			return nil
		}
		return child.Value(config.Ref{Kind: config.ToOutput, Name: name})
	}
	var v *Value
	object := i.objectFor(name)
	if object != nil {
		if stored, ok := object.Attribute(name); ok && stored.IsWhollyKnown() {
			v = FromCty(stored)
		}
	}
	if v == nil && i.Block.Addr.Mode != addr.Module && !i.Block.IsMeta(name) && i.Block.Body.Attributes[name] != nil {
		v = i.Planned(name)
	}
	// A provider may compute an argument that is null.
	if v == nil || v.Failed() || v.kind == Null && object == nil {
		v = symbol(OpGet, i.Whole(), String(name))
	}
	switch i.Block.Addr.Mode {
	case addr.Managed, addr.Data:
		v = i.conform(name, v)
	case addr.Ephemeral:
		v = v.With(Secret | Ephemeral)
	}
	if v.kind == Whole || v.kind == Symbol {
		return v
	}
	traced := *v
	traced.instance = i
	return &traced
}

// outputs is all the outputs of a loaded module, or else nil.
func (i *Instance) outputs() *Value {
	child := i.Module()
	if child == nil {
		return nil
	}
	fields := map[string]*Value{}
	for name := range child.Tree.Module.Outputs {
		if fields[name] = i.attribute(name); fields[name].Failed() {
			fields[name] = symbol(OpGet, i.Whole(), String(name))
		}
	}
	return Mapping(Object, fields)
}
