package bridge

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// envs lists the environments in which an expression of the context is evaluated.
func (c context) envs() (envs []eval.Env) {
	for _, r := range c.reached[c.module] {
		for _, scope := range r.root.Scopes(r.Tree) {
			if c.call == nil {
				envs = append(envs, scope.Env())
				continue
			}
			for _, instance := range scope.Expand(c.call.Addr).Instances {
				envs = append(envs, instance.Env())
			}
		}
	}
	return envs
}

func (c context) isEver(e syntax.Expr, kinds ...eval.Kind) bool {
	return slices.ContainsFunc(c.envs(), func(env eval.Env) bool { return slices.Contains(kinds, env.Eval(e).Kind()) })
}

// checked takes keys as the names of a collection, unless they are unfit somewhere.
func (c context) checked(collection, keys hclgen.Expr) Names {
	for _, env := range c.envs() {
		if v := env.Eval(keys); !areKeys(v) && (!v.Failed() || !env.Eval(collection).Failed()) {
			return Names{}
		}
	}
	return exactly(keys)
}

// areKeys reports whether a value is a list of distinct names that a plan on an empty state knows, and may print.
func areKeys(v *eval.Value) bool {
	if v.Failed() || v.Holds(eval.Secret|eval.Positional|eval.PositionalKeys) {
		return false
	}
	if v.Kind() == eval.Symbol {
		return !v.Why().UntilApply // An input is missing, which is reported where it matters.
	}
	seen := map[string]bool{}
	for _, item := range v.Items() {
		text, ok := item.Text()
		if !ok || seen[text] && !item.Has(eval.Sampled) || secret.Shaped(text) {
			return false
		}
		seen[text] = true
	}
	// The numbers of replicas are no better than positions.
	if v.Len() > 0 && !slices.ContainsFunc(v.Items(), func(item *eval.Value) bool { n, ok := item.Int(); return !ok || n > v.Len() }) {
		return false
	}
	return v.IsSequence() || v.Kind() == eval.Null || v.Has(eval.Sampled)
}

// namesItself reports whether the items of a list are names, which can be passed without being spelt a second time.
func (c context) namesItself(list syntax.Expr) bool {
	spelt := syntax.Contains(list, func(e syntax.Expr) bool {
		tuple, ok := e.(*hclsyntax.TupleConsExpr)
		return ok && len(tuple.Exprs) > 0
	})
	return !spelt && c.checked(list, list).useful && c.isFilled(list)
}

// isFilled reports whether anything shows that a list is known. One that no caller fills may be meant for ids.
func (c context) isFilled(list syntax.Expr) bool {
	onlyInputs := !slices.ContainsFunc(c.reached[c.module], func(r reach) bool { return r.Parent != nil || r.root.Library })
	config.Refs(list, nil, func(ref config.Ref, _ hcl.Traversal) { onlyInputs = onlyInputs && ref.Kind == config.ToVariable })
	return onlyInputs || slices.ContainsFunc(c.envs(), func(env eval.Env) bool {
		v := env.Eval(list)
		return v.Len() > 0 && !v.Holds(eval.Sampled)
	})
}
