package eval

import (
	"context"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval/funcs"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Options are the inputs of one evaluation.
type Options struct {
	// Variables holds the root's values as given: defaults and types are applied here.
	// A required variable that is missing is a symbol.
	Variables map[string]cty.Value
	Workspace string
	// Context ends the evaluation when it is done, as a limit would. It may be nil.
	Context context.Context
	// Objects finds the object in state that an instance has, or nil. It may itself be nil.
	Objects func(*Instance) *state.Object
	// WithState reads every attribute from Objects. Without it the view is that of a plan on
	// an empty state: Objects serves only the data sources that such a plan would read.
	WithState bool
	// Outdated reports whether an attribute is not to be read from its object. It may be nil.
	Outdated func(instance *Instance, attribute string) bool
	// Alter replaces inputs, to try other ones. It may be nil.
	Alter Alteration
	// Calls is shared with other evaluations of the same root. It may be nil.
	Calls Calls
	// Identity replaces the hash of an instance's address as what its unknown attributes depend on.
	Identity func(instance *Instance, address uint64) uint64
}

// Leaf is a place where an Alteration can replace a value: a variable, a local, or an attribute of a block.
type Leaf struct {
	Ref       config.Ref
	Attribute string
}

// Alteration returns the value to use in place of v.
type Alteration func(scope *Scope, leaf Leaf, v *Value) *Value

// World is one evaluation of a root. Values are computed when they are first asked for.
type World struct {
	Root *Scope

	options   Options
	functions *funcs.Table
	free      map[syntax.Expr][]string
	atoms     map[syntax.Expr]atom
	graph     config.Graph

	depth, built, instances int
	done                    <-chan struct{}
	limit                   *finding.Reason
}

type atom struct {
	text    string
	negated bool
}

// New starts an evaluation.
func New(root *config.Tree, options Options) *World {
	if options.Workspace == "" {
		options.Workspace = "default"
	}
	w := &World{options: options, functions: funcs.New(root.Module.Dir), free: map[syntax.Expr][]string{}, atoms: map[syntax.Expr]atom{}}
	if options.Context != nil {
		w.done = options.Context.Done()
	}
	w.Root = w.newScope(root, nil)
	return w
}

// Scopes lists the instances of one of the root's modules. If the instances of a call
// above it cannot be computed, the list is incomplete, and unknown says why.
func (w *World) Scopes(tree *config.Tree) (scopes []*Scope, unknown *Value) {
	return w.Root.Scopes(tree)
}

// Scopes is that of a World, for its root or a fork of that.
func (s *Scope) Scopes(tree *config.Tree) (scopes []*Scope, unknown *Value) {
	if tree.Parent == nil {
		return []*Scope{s}, nil
	}
	parents, unknown := s.Scopes(tree.Parent)
	for _, parent := range parents {
		expansion := parent.Expand(tree.Call.Addr)
		if expansion.Unknown != nil {
			unknown = expansion.Unknown
		}
		for _, instance := range expansion.Instances {
			scopes = append(scopes, instance.Module())
		}
	}
	return scopes, unknown
}

// Phantom is a scope for a module whatever instances it has: each call above it has a symbol for its key.
func (w *World) Phantom(tree *config.Tree) *Scope {
	if tree.Parent == nil {
		return w.Root
	}
	return w.Phantom(tree.Parent).Phantom(tree.Call.Addr).Module()
}

// Find returns the instance at an address, or nil.
func (w *World) Find(path addr.Path) *Instance {
	var instance *Instance
	for i, step := range path {
		scope := w.Root
		if i > 0 {
			if scope = instance.Module(); scope == nil {
				return nil
			}
		}
		if instance = scope.Expand(step.Block).Instance(step.Key); instance == nil {
			return nil
		}
	}
	return instance
}

func (w *World) freeNames(e syntax.Expr) []string {
	names, ok := w.free[e]
	if !ok {
		syntax.Free(e, nil, func(t *hclsyntax.ScopeTraversalExpr) {
			if name := t.Traversal.RootName(); !slices.Contains(names, name) {
				names = append(names, name)
			}
		})
		w.free[e] = names
	}
	return names
}
