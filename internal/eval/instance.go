package eval

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/syntax"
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
	if object := i.object(); object != nil {
		if stored, ok := object.Attribute(name); ok {
			v = FromCty(stored)
		}
	}
	if v == nil && i.Block.Addr.Mode != addr.Module && !i.Block.IsMeta(name) && i.Block.Body.Attributes[name] != nil {
		v = i.Argument(name)
	}
	// A provider may compute an argument that is null.
	if v == nil || v.Failed() || v.kind == Null && i.object() == nil {
		v = symbol(OpGet, i.Whole(), String(name))
	}
	if v.kind == Whole || v.kind == Symbol {
		return v
	}
	traced := *v
	traced.instance = i
	if i.Block.Addr.Mode == addr.Ephemeral {
		return traced.With(Secret)
	}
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

// object is what the view may read from state.
func (i *Instance) object() *state.Object {
	options, mode := i.Scope.world.options, i.Block.Addr.Mode
	if options.Objects == nil || i.phantom || mode == addr.Module || !options.WithState && (mode != addr.Data || i.Deferred()) {
		return nil
	}
	return options.Objects(i)
}

// Deferred reports whether a plan on an empty state leaves a data source to be read during apply.
func (i *Instance) Deferred() bool {
	for call := i.Scope.Call; call != nil; call = call.Scope.Call {
		if call.waitsForResources() {
			return true
		}
	}
	if i.waitsForResources() {
		return true
	}
	direct := false
	for _, site := range syntax.Sites(i.Block.Body) {
		for _, node := range i.Scope.Tree.Mentioned(site.Expr, site.Bound) {
			direct = direct || config.HoldsReferences(site) && isResource(node)
		}
	}
	return direct || slices.ContainsFunc(i.ArgumentNames(), func(name string) bool {
		v := i.Argument(name)
		return !v.Known() && v.Why().UntilApply
	})
}

func isResource(node config.Node) bool {
	return node.Ref.Kind == config.ToBlock && node.Ref.Block.Mode == addr.Managed
}

func (i *Instance) waitsForResources() bool {
	list := i.Block.Body.Attributes["depends_on"]
	if list == nil {
		return false
	}
	for node := range i.Scope.world.graph.Closure(i.Scope.Tree.Mentioned(list.Expr, nil)...) {
		if isResource(node) {
			return true
		}
	}
	return false
}

func (i *Instance) unknown(attribute string) Unknown {
	mode := i.Block.Addr.Mode
	return Unknown{
		What:       i.Path().WithoutKeys().String() + attribute,
		UntilApply: mode == addr.Managed || mode == addr.Data && i.Deferred(),
	}
}
