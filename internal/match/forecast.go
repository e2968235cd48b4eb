package match

import (
	"iter"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/statetree"
)

// Replacement is an object that a plan would replace.
type Replacement struct {
	Node *statetree.Node
	At   addr.Path
	// Argument is one that changes. It is empty for a tainted object.
	Argument string
	// Certain is unset if the effect of that argument is not known.
	Certain bool
	// Shifted is set under count, if another object of the block has the new value.
	Shifted bool
}

// Forecast lists the objects that a plan would replace. As the engine does, it gives each instance the object at its
// address in in.State, while data sources are read from data. It looks at the blocks for which concerns is true.
func Forecast(in Input, data *state.State, concerns func(*config.Tree, *config.Block) bool) ([]Replacement, error) {
	f := &forecast{stored: in.State, fates: map[*eval.Instance]*fate{}, done: map[*eval.Expansion]bool{}}
	results := DataSources(data)
	world := eval.New(in.Tree, eval.Options{
		Variables: in.Variables, Workspace: in.Workspace, WithState: true,
		Objects: func(instance *eval.Instance) *state.Object {
			if instance.Block.Addr.Mode == addr.Data {
				return results(instance)
			}
			if fate := f.fateOf(instance); fate != nil && !fate.Certain {
				return fate.Node.Objects[0]
			}
			return nil
		},
		Outdated: f.outdated,
	})
	var found []Replacement
	for instance := range resourceInstances(world, concerns) {
		if fate := f.fateOf(instance); fate != nil && (fate.Certain || fate.Argument != "") {
			fate.At = instance.Path()
			found = append(found, fate.Replacement)
		}
	}
	if err := world.Err(); err != nil {
		return nil, err
	}
	return found, nil
}

// resourceInstances visits the instances of the chosen managed resources.
func resourceInstances(world *eval.World, chosen func(*config.Tree, *config.Block) bool) iter.Seq[*eval.Instance] {
	return func(yield func(*eval.Instance) bool) {
		for tree := range world.Root.Tree.All() {
			blocks := slices.DeleteFunc(slices.Clone(tree.Module.Ordered), func(b *config.Block) bool { return b.Addr.Mode != addr.Managed || !chosen(tree, b) })
			if len(blocks) == 0 {
				continue
			}
			scopes, _ := world.Scopes(tree)
			for _, scope := range scopes {
				for _, block := range blocks {
					for _, instance := range scope.Expand(block.Addr).Instances {
						if !yield(instance) {
							return
						}
					}
				}
			}
		}
	}
}

// nodeOf is what state has at the address of an instance, or nil. The engine itself moves `a` to `a[0]` and back.
func nodeOf(stored *statetree.Node, instance *eval.Instance) *statetree.Node {
	instances := stored.Find(instance.Scope.Path).Instances(instance.Block.Addr)
	switch node := instances[instance.Key]; {
	case node != nil:
		return node
	case instance.Key.IsZero():
		return instances[addr.IntKey(0)]
	case instance.Key == addr.IntKey(0):
		return instances[addr.Key{}]
	}
	return nil
}

type forecast struct {
	stored *statetree.Node
	fates  map[*eval.Instance]*fate
	done   map[*eval.Expansion]bool
	ids    map[string]bool
}

// fate is what a plan does to the object of an instance.
type fate struct {
	Replacement
	changed []string // The arguments.
}

// fateOf is nil for an instance that has no object.
func (f *forecast) fateOf(instance *eval.Instance) *fate {
	if x := instance.Scope.Expand(instance.Block.Addr); instance.Block.Addr.Mode == addr.Managed && !f.done[x] {
		f.done[x] = true
		f.decide(x)
	}
	return f.fates[instance]
}

func (f *forecast) outdated(instance *eval.Instance, attribute string) bool {
	if instance.Block.Addr.Type == "terraform_data" && attribute == "output" {
		attribute = "input"
	}
	fate := f.fateOf(instance)
	return fate != nil && slices.Contains(fate.changed, attribute)
}

// decide takes a block as a whole. A value that differs is a change only where the
// block shows that state holds such values as they are given, and not a hash or an id.
func (f *forecast) decide(x *eval.Expansion) {
	differences, storedAsGiven := map[*eval.Instance][]comparedPart{}, map[string]bool{}
	for _, instance := range x.Instances {
		node := nodeOf(f.stored, instance)
		if node == nil || node.Objects[0].Deposed != "" {
			continue
		}
		f.fates[instance] = &fate{Replacement: Replacement{Node: node, Certain: node.Objects[0].Tainted}}
		for _, part := range argumentsOf(instance).compare(node.Objects[0]) {
			storedAsGiven[part.path] = storedAsGiven[part.path] || part.verdict == same
			if !part.ignored && (part.verdict == different || part.verdict == notKnown && slices.ContainsFunc(awaited(part.given), f.changes)) {
				differences[instance] = append(differences[instance], part)
			}
		}
	}
	held := heldValues{nodes: f.stored.Find(x.Scope.Path).Instances(x.Block.Addr), texts: map[string]map[string]bool{}}
	for instance, parts := range differences {
		fate := f.fates[instance]
		for _, part := range parts {
			shifted := held.has(part.argument, part.given)
			if !shifted && part.verdict == different && !storedAsGiven[part.path] && !provider.Verbatim(x.Block.Addr.Type) && (!f.isID(part.given) || !f.isID(part.stored)) {
				continue
			}
			fate.changed = append(fate.changed, part.argument)
			if part.replaces() && !fate.Certain {
				fate.Argument, fate.Certain, fate.Shifted = part.argument, part.effect == provider.Replaces, shifted && x.Block.Count != nil
			}
		}
	}
	for _, t := range triggersOf(x.Block) {
		for _, instance := range x.Instances {
			if fate := f.fates[instance]; fate != nil && !fate.Certain && f.fires(t, instance) {
				fate.Argument, fate.Certain, fate.Shifted = replaceTriggeredBy, true, false
			}
		}
	}
}

// changes reports whether an attribute is unknown since its object is created, replaced or updated.
func (f *forecast) changes(attribute *eval.Value) bool {
	instance, name := attributeRead(attribute)
	fate := f.fateOf(instance)
	return fate == nil || fate.Certain || f.outdated(instance, name)
}

// isID reports whether a value is the id of an object in state.
func (f *forecast) isID(v *eval.Value) bool {
	if f.ids == nil {
		f.ids = map[string]bool{}
		for _, node := range f.stored.Managed(nil) {
			if id, ok := attribute(node, "id").Text(); ok {
				f.ids[id] = true
			}
		}
	}
	text, ok := v.Text()
	return ok && f.ids[text]
}

// heldValues is the texts that the objects of one block have, by argument.
type heldValues struct {
	nodes map[addr.Key]*statetree.Node
	texts map[string]map[string]bool
}

func (h heldValues) has(argument string, v *eval.Value) bool {
	if h.texts[argument] == nil {
		h.texts[argument] = map[string]bool{}
		for _, node := range h.nodes {
			flatten(path{}, attribute(node, argument), nil, func(_ path, stored, _ *eval.Value) {
				text, _ := stored.Text()
				h.texts[argument][text] = true
			})
		}
	}
	text, _ := v.Text()
	return text != "" && h.texts[argument][text]
}
