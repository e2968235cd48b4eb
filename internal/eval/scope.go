package eval

import (
	"path/filepath"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Scope is one instance of a module.
type Scope struct {
	Tree *config.Tree
	// Call is the instance of the module call; nil at the root.
	Call *Instance
	Path addr.Path

	world      *World
	steps      *int // Shared with the scopes below.
	values     map[config.Ref]*Value
	expansions map[addr.Block]*Expansion
	invariants map[syntax.Expr]*Value

	alter   Alteration
	below   Alteration // For the modules that this one calls, at any depth.
	assumed map[string]*Value
	resolve func(config.Ref) *Value
}

func (w *World) newScope(tree *config.Tree, call *Instance) *Scope {
	s := &Scope{
		Tree: tree, Call: call, world: w, alter: w.options.Alter,
		values: map[config.Ref]*Value{}, expansions: map[addr.Block]*Expansion{}, invariants: map[syntax.Expr]*Value{},
	}
	if call != nil {
		s.Path, s.steps = call.Path(), call.Scope.steps
		if s.below = call.Scope.below; s.below != nil {
			s.alter = s.alter.then(s.below)
		}
	} else {
		s.steps = new(int)
	}
	return s
}

// World is the evaluation that the scope is part of.
func (s *Scope) World() *World { return s.world }

// Fork evaluates the module again with other inputs; its caller stays as it is. Both arguments may
// be nil. The keys of assumed are syntax.Atom texts, and such an expression has the given value.
func (s *Scope) Fork(alter Alteration, assumed map[string]*Value) *Scope {
	fork := s.world.newScope(s.Tree, s.Call)
	fork.assumed, fork.below, fork.steps = assumed, s.below, new(int)
	fork.alter = func(scope *Scope, leaf Leaf, v *Value) *Value {
		if v = s.altered(leaf, v); alter != nil {
			return alter(scope, leaf, v)
		}
		return v
	}
	// Variables do not depend on the fork, and converting a long list again is slow.
	fork.resolve = func(ref config.Ref) *Value {
		if ref.Kind != config.ToVariable {
			return nil
		}
		if alter == nil || s.Tree.Module.Variables[ref.Name] == nil {
			return s.Value(ref)
		}
		return alter(fork, Leaf{Ref: ref}, s.Value(ref))
	}
	return fork
}

// ForkTree is a Fork that also alters the modules below.
func (s *Scope) ForkTree(alter Alteration) *Scope {
	fork := s.Fork(alter, nil)
	fork.below = s.below.then(alter)
	return fork
}

// then applies another alteration after one that may be nil.
func (first Alteration) then(second Alteration) Alteration {
	if first == nil {
		return second
	}
	return func(scope *Scope, leaf Leaf, v *Value) *Value { return second(scope, leaf, first(scope, leaf, v)) }
}

// Assume is the scope with some expressions, named as for Fork, replaced. What it refers to is not affected.
func (s *Scope) Assume(assumed map[string]*Value) *Scope {
	variant := s.Variant(s.Tree.Module, s.Value)
	variant.assumed = assumed
	return variant
}

// Variant evaluates an edited form of the module. resolve is asked first for each reference, and may return nil.
func (s *Scope) Variant(edited *config.Module, resolve func(config.Ref) *Value) *Scope {
	tree := *s.Tree
	tree.Module = edited
	variant := s.world.newScope(&tree, s.Call)
	variant.assumed, variant.below, variant.resolve, variant.steps = s.assumed, s.below, resolve, new(int)
	return variant
}

// forked reports whether the scope is a Fork or Variant, or lies below one.
func (s *Scope) forked() bool { return s.resolve != nil || s.Call != nil && s.Call.Scope.forked() }

// Env is the place of the module's locals and outputs.
func (s *Scope) Env() Env { return Env{Scope: s} }

// Eval computes an expression that stands outside any repeated block.
func (s *Scope) Eval(e syntax.Expr) *Value { return s.Env().Eval(e) }

func (s *Scope) assumption(e syntax.Expr) *Value {
	spelled, ok := s.world.atoms[e]
	if !ok {
		spelled.text, spelled.negated = syntax.Atom(e)
		s.world.atoms[e] = spelled
	}
	v := s.assumed[spelled.text]
	if v != nil && spelled.negated {
		truth, _ := v.Truth()
		return Bool(!truth)
	}
	return v
}

func (s *Scope) reference(t hcl.Traversal) *Value {
	if ref, rest := config.RefOf(t); ref.Kind != config.ToOther {
		return s.Value(ref).traverse(rest)
	}
	name := t.RootName() + "." + addr.StepName(t, 1)
	switch name {
	case "path.root":
		return String(".")
	case "path.cwd":
		return String(filepath.ToSlash(s.world.Root.Tree.Module.Dir))
	case "path.module":
		if relative, err := filepath.Rel(s.world.Root.Tree.Module.Dir, s.Tree.Module.Dir); err == nil {
			return String(filepath.ToSlash(relative))
		}
	case "terraform.workspace", "tofu.workspace", "terraform.env":
		return String(s.world.options.Workspace)
	}
	return Input(name).traverse(t[min(2, len(t)):])
}

var cycle = fail("a value depends on itself")

// Value is that of a variable, local, output or block.
func (s *Scope) Value(ref config.Ref) *Value {
	v := s.values[ref]
	if v != nil {
		return v
	}
	s.values[ref] = cycle
	if s.resolve != nil {
		v = s.resolve(ref)
	}
	if v == nil {
		v = s.compute(ref)
	}
	s.values[ref] = v
	s.world.built += v.Len() + len(v.text)/64
	return v
}

func (s *Scope) compute(ref config.Ref) *Value {
	m := s.Tree.Module
	switch {
	case ref.Kind == config.ToVariable && m.Variables[ref.Name] != nil:
		return s.altered(Leaf{Ref: ref}, s.variable(m.Variables[ref.Name]))
	case ref.Kind == config.ToLocal && m.Locals[ref.Name] != nil:
		return s.altered(Leaf{Ref: ref}, s.Eval(m.Locals[ref.Name].Expr))
	case ref.Kind == config.ToOutput && m.Outputs[ref.Name] != nil && m.Outputs[ref.Name].Body.Attributes["value"] != nil:
		output := m.Outputs[ref.Name]
		return s.Eval(output.Body.Attributes["value"].Expr).With(declaredMarks(output.Sensitive, output.Ephemeral))
	case ref.Kind == config.ToBlock && m.Blocks[ref.Block] != nil:
		return s.Expand(ref.Block).value()
	}
	// Generated files, such as those of Terragrunt, may declare it.
	return Input(ref.String())
}

func (s *Scope) altered(leaf Leaf, v *Value) *Value {
	if s.alter == nil {
		return v
	}
	return s.alter(s, leaf, v)
}

func (s *Scope) variable(declared *config.Variable) *Value {
	var v *Value
	if s.Call == nil {
		if given, ok := s.world.options.Variables[declared.Name]; ok {
			v = FromCty(given)
		}
	} else if argument := s.Call.Block.Body.Attributes[declared.Name]; argument != nil {
		v = s.Call.Argument(declared.Name)
	}
	if declared.Default != nil && (v == nil || v.kind == Null && !declared.Nullable) {
		v = s.Eval(declared.Default)
	}
	if v == nil {
		v = Input("var." + declared.Name + ", which has no value")
	}
	if v = v.convert(declared.Type()); v.Failed() && !v.pastLimit {
		return fail("the value of var.%s is invalid: %s", declared.Name, v.text)
	}
	return v.With(declaredMarks(declared.Sensitive, declared.Ephemeral))
}
