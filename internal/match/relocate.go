package match

import (
	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/statetree"
)

// Refactoring is what became of the objects whose addresses are no longer declared.
type Refactoring struct {
	Relocations []Relocation
	Ambiguities []Ambiguity
	// Evicted lists the displaced objects that a plan then destroys, since their instances have others.
	Evicted []*statetree.Node
}

// Relocation is an object whose instance is declared at another address.
type Relocation struct {
	Node  *statetree.Node
	To    addr.Path
	Block *config.Block
	Undeclared
	// Identified is set if a value that it holds tells it from other objects.
	Identified bool
	// FromDeclared is set if it leaves an address that is declared, which only a script can do.
	FromDeclared bool
}

// Undeclared says where an address leaves the configuration.
type Undeclared struct {
	// Depth is the length of its shortest prefix that is not declared, or 0.
	Depth int
	// BlockGone is set if the block at that step is gone, and not only its key.
	BlockGone bool
}

// Ambiguity is objects that may be those of a block's instances, where nothing tells whether, or which is which.
type Ambiguity struct {
	Block              *config.Block
	Objects, Instances []addr.Path
}

// orphan is an object whose address is not declared.
type orphan struct {
	node *statetree.Node
	at   addr.Path
	Undeclared
}

// newcomer is a resource instance that has no object.
type newcomer struct {
	*arguments
	at addr.Path
}

// twins are the newcomers that have the same arguments, with the orphans that those do not rule out.
type twins struct {
	newcomers []*newcomer
	fits      []*fit
}

// relocator pairs in rounds, since a dependant's arguments are known only once its parent has an object.
type relocator struct {
	Input
	data     *state.State
	explicit explicitBlocks
	world    *eval.World
	result   Refactoring

	displaced map[*state.Object]bool
	relocated map[string]*statetree.Node // By new address.
	taken     map[*statetree.Node]bool
	orphans   map[*state.Object]*orphan
	newcomers []*newcomer
	byType    map[string]*stored
	ids       map[string]*statetree.Node
	// renames holds the old and the new key of each item that was found to be renamed.
	renames map[[2]string]bool
	// modules holds the new address of each module instance that an object has left, by its old one.
	modules map[string]addr.Path
}

// Relocate pairs the objects that a plan would destroy with the instances that it would create, across blocks and
// modules. in.State has each object where the other moves take it, and data is the state as it was read.
// The displaced objects, and the instances at their addresses, take part too.
func Relocate(in Input, data *state.State, displaced map[*state.Object]bool) (Refactoring, error) {
	r := &relocator{
		Input: in, data: data, displaced: displaced, explicit: explicitBlocksOf(in.Tree),
		relocated: map[string]*statetree.Node{}, taken: map[*statetree.Node]bool{}, byType: map[string]*stored{}, renames: map[[2]string]bool{},
		modules: map[string]addr.Path{},
	}
	for {
		classes := r.beginRound()
		progress := r.pairAny(classes)
		if err := r.world.Err(); err != nil {
			return Refactoring{}, err
		}
		if !progress {
			r.listAmbiguities(classes)
			r.addImplicitMoves()
			r.evict()
			return r.result, nil
		}
	}
}

func (r *relocator) beginRound() []*twins {
	results := dataSourcesAnywhere(r.data)
	r.world = eval.New(r.Tree, eval.Options{Variables: r.Variables, Workspace: r.Workspace, WithState: true, Objects: func(instance *eval.Instance) *state.Object {
		if instance.Block.Addr.Mode == addr.Data {
			return results(instance)
		}
		if node := r.nodeOf(instance); node != nil {
			return node.Objects[0]
		}
		return nil
	}})
	r.orphans, r.newcomers = map[*state.Object]*orphan{}, nil
	types := map[string]bool{}
	for at, node := range r.State.Managed(nil) {
		if undeclared := r.undeclared(at, node); undeclared.Depth > 0 && !r.taken[node] && !r.explicit.removes(at) && node.Objects[0].Deposed == "" {
			r.orphans[node.Objects[0]], types[at.Last().Block.Type] = &orphan{node: node, at: at, Undeclared: undeclared}, true
		}
	}
	var classes []*twins
	type signature struct {
		block     *config.Block
		arguments uint64
	}
	bySignature := map[signature]*twins{}
	for instance := range resourceInstances(r.world, func(_ *config.Tree, b *config.Block) bool { return types[b.Addr.Type] }) {
		if r.nodeOf(instance) != nil || r.explicit.imports(instance.Path()) {
			continue
		}
		n := &newcomer{argumentsOf(instance), instance.Path()}
		if r.newcomers = append(r.newcomers, n); r.awaitsParent(n) {
			continue
		}
		key := signature{instance.Block, n.hash()}
		if bySignature[key] == nil {
			bySignature[key] = &twins{fits: r.fitsOf(n)}
			classes = append(classes, bySignature[key])
		}
		bySignature[key].newcomers = append(bySignature[key].newcomers, n)
	}
	return classes
}

func (r *relocator) nodeOf(instance *eval.Instance) *statetree.Node {
	if node := nodeOf(r.State, instance); node != nil && !r.isDisplaced(node) {
		return node
	}
	if len(r.relocated) == 0 {
		return nil
	}
	return r.relocated[instance.Path().String()]
}

// undeclared is zero too where that cannot be told: under unknown instances, or in a module that is not installed.
func (r *relocator) undeclared(at addr.Path, node *statetree.Node) Undeclared {
	if r.isDisplaced(node) {
		return Undeclared{Depth: len(at)}
	}
	scope := r.world.Root
	for i, step := range at {
		if scope == nil {
			break
		}
		if scope.Tree.Module.Blocks[step.Block] == nil {
			return Undeclared{i + 1, true}
		}
		x := scope.Expand(step.Block)
		switch instance := x.Instance(step.Key); {
		case instance != nil:
			scope = instance.Module()
		case x.Unknown != nil, step.Block.Mode == addr.Managed && len(x.Instances) > 0 && nodeOf(r.State, x.Instances[0]) == node:
			return Undeclared{}
		default:
			return Undeclared{Depth: i + 1}
		}
	}
	return Undeclared{}
}

// addImplicitMoves spells out `a` to `a[0]` and back, which the engine stops doing once a moved block names the resource.
func (r *relocator) addImplicitMoves() {
	named := map[string]bool{}
	for at, node := range r.State.Managed(nil) {
		if r.taken[node] {
			named[at.WithKey(addr.Key{}).String()] = true
		}
	}
	for _, relocation := range r.result.Relocations {
		named[relocation.To.WithKey(addr.Key{}).String()] = true
	}
	for at, node := range r.State.Managed(nil) {
		if len(named) == 0 || r.taken[node] || !named[at.WithKey(addr.Key{}).String()] || r.world.Find(at) != nil {
			continue
		}
		for _, key := range []addr.Key{{}, addr.IntKey(0)} {
			if instance := r.world.Find(at.WithKey(key)); instance != nil && nodeOf(r.State, instance) == node && r.relocated[instance.Path().String()] == nil {
				r.result.Relocations = append(r.result.Relocations, Relocation{Node: node, To: instance.Path(), Block: instance.Block, Undeclared: Undeclared{Depth: len(at)}})
			}
		}
	}
}
