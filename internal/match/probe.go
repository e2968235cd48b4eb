package match

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// probe is what the block's arguments are evaluated in for an item, or nil.
func (g *group) probe(scope *eval.Scope, v *eval.Value) *eval.Env {
	if g.rekey == nil || g.rekey.Probe == nil {
		return nil
	}
	if env, ok := g.rekey.Probe(scope, v); ok {
		return &env
	}
	return nil
}

// probeInside is the module that a call opens when its arguments are evaluated in env, or nil.
func (g *group) probeInside(scope *eval.Scope, env *eval.Env) *eval.Scope {
	if env == nil || g.module.tree.Child(g.block.Addr) == nil {
		return nil
	}
	return g.m.draft(scope.Phantom(g.block.Addr).Module(), func(_ *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
		if leaf.Ref.Kind == config.ToVariable && g.block.Body.Attributes[leaf.Ref.Name] != nil {
			return probeArgument(env, g.block, leaf.Ref.Name)
		}
		return v
	})
}

// draft is a copy of a scope in which no instance has an object.
func (m *matcher) draft(scope *eval.Scope, alter eval.Alteration) *eval.Scope {
	fork := scope.Fork(alter, nil)
	m.drafts[fork] = true
	return fork
}

// probeArgument computes an argument in a probe. A part that fails, such as
// a reference to a block that is switched off, does not hide the rest.
func probeArgument(env *eval.Env, block *config.Block, name string) *eval.Value {
	if attribute := block.Body.Attributes[name]; attribute != nil {
		return salvage(env, attribute.Expr)
	}
	return env.Argument(block.Body, name)
}

func salvage(env *eval.Env, e syntax.Expr) *eval.Value {
	v := env.Eval(e)
	if !v.Failed() {
		return v
	}
	part := func(e syntax.Expr) *eval.Value {
		if v := salvage(env, e); !v.Failed() {
			return v
		}
		return eval.Input(invalidPart)
	}
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.TupleConsExpr:
		items := make([]*eval.Value, len(e.Exprs))
		for i, element := range e.Exprs {
			items[i] = part(element)
		}
		return eval.Sequence(eval.Tuple, items)
	case *hclsyntax.ObjectConsExpr:
		fields := map[string]*eval.Value{}
		for _, field := range e.Items {
			if name, ok := syntax.FieldName(field.KeyExpr); ok {
				fields[name] = part(field.ValueExpr)
			}
		}
		return eval.Mapping(eval.Object, fields)
	}
	return v
}
