package bridge

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

type tracer struct {
	Request
	// reached has every way in which the roots reach a module.
	reached map[*config.Module][]reach
	// owners counts the modules that have a file.
	owners map[string]int
	traced map[declaration]Names
	steps  int
}

type reach struct {
	*config.Tree
	root *Root
}

type declaration struct {
	module *config.Module
	ref    config.Ref
}

func newTracer(request Request) *tracer {
	t := &tracer{Request: request, reached: map[*config.Module][]reach{}, owners: map[string]int{}, traced: map[declaration]Names{}}
	for i, root := range request.Roots {
		for tree := range root.Tree.All() {
			if t.reached[tree.Module] == nil {
				for _, file := range tree.Module.Files {
					t.owners[file.Path]++
				}
			}
			t.reached[tree.Module] = append(t.reached[tree.Module], reach{tree, &request.Roots[i]})
		}
	}
	return t
}

// once traces a declaration. One that leads back to itself has no names.
func (t *tracer) once(module *config.Module, ref config.Ref, trace func() Names) Names {
	id := declaration{module, ref}
	if _, done := t.traced[id]; !done {
		t.traced[id] = Names{}
		t.traced[id] = trace()
	}
	return t.traced[id]
}

// context is where an expression stands.
type context struct {
	*tracer
	module *config.Module
	// call is the module call that it is an argument of, or nil.
	call *config.Block
	// wish is set as long as the expression has an item for each item of that list, and no others.
	wish *Wish
}

// maxSteps bounds the tracing of one list, since locals can form a cycle, and each can double the work.
const maxSteps = 500

func (t *tracer) wished(wish *Wish) Names {
	return t.once(wish.Module, config.Ref{Name: syntax.Canonical(wish.List)}, func() Names {
		defer func(steps int) { t.steps = steps }(t.steps)
		t.steps = 0
		c := context{tracer: t, module: wish.Module, wish: wish}
		if slices.ContainsFunc(c.envs(), func(env eval.Env) bool { return env.Eval(wish.List).Holds(eval.Secret) }) {
			return Names{}
		}
		return c.derive(wish.List)
	})
}

// names finds those of a list: its own items, or else those of what it is made from.
func (c context) names(list syntax.Expr) Names {
	if c.namesItself(list) {
		return exactly(list)
	}
	return c.derive(list)
}

func (c context) derive(list syntax.Expr) Names {
	if c.steps++; c.steps > maxSteps {
		return Names{}
	}
	n := c.byForm(list)
	// Keys that are computed as the list is are unknown wherever its length is.
	if n.keys != nil && syntax.Traversal(n.keys) == nil && slices.ContainsFunc(c.envs(), func(env eval.Env) bool {
		v := env.Eval(list)
		return v.Kind() == eval.Symbol && v.Why().UntilApply
	}) {
		return Names{}
	}
	return n
}

func (c context) byForm(list syntax.Expr) Names {
	switch list := syntax.Bare(list).(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr:
		return c.reference(list)
	case *hclsyntax.TemplateWrapExpr:
		return c.names(list.Wrapped)
	case *hclsyntax.SplatExpr:
		return c.splat(list)
	case *hclsyntax.ForExpr:
		return c.loop(list)
	case *hclsyntax.ConditionalExpr:
		return c.conditional(list)
	case *hclsyntax.FunctionCallExpr:
		return c.function(list)
	}
	return Names{}
}

func (c context) reference(list syntax.Expr) Names {
	ref, rest := config.RefOf(syntax.Traversal(list))
	switch fields, named := fieldNames(rest); {
	case ref.Kind == config.ToVariable && named:
		return c.variable(input{ref.Name, fields})
	case ref.Kind == config.ToBlock && len(rest) == 0 && c.module.Blocks[ref.Block] != nil:
		return c.instances(list, c.module.Blocks[ref.Block])
	case ref.Kind == config.ToLocal && named:
		// The other engine reads another definition from a twin file.
		if local := c.module.Locals[ref.Name]; local != nil && !c.module.FileOf(local.SrcRange).Twin {
			if definition := fieldOf(local.Expr, fields); definition != nil {
				return c.names(definition)
			}
		}
		return Names{}
	}
	return c.output(list)
}

// instances names those of a block by the keys that it has, or is about to get.
func (c context) instances(reference syntax.Expr, block *config.Block) Names {
	if keys := c.Keys(block); keys != nil {
		return exactly(keys)
	}
	if block.Count == nil {
		return c.checked(reference, hclgen.Call("keys", reference))
	}
	for _, wish := range c.Wishes {
		condition, ok := wish.Blocks[block]
		if !ok {
			continue
		}
		n := c.wished(wish)
		if !n.useful {
			continue
		}
		if n.own != nil {
			n.keys = n.Keys(items(wish.List))
		}
		if syntax.Traversal(n.keys) == nil {
			n.keys = hclgen.If(condition, n.keys, hclgen.Tuple())
		}
		return Names{keys: n.keys, optional: n.optional && n.own == nil, useful: true, needs: n.needs}
	}
	return Names{}
}

func (c context) splat(splat *hclsyntax.SplatExpr) Names {
	n := mapped(c.derive(splat.Source))
	if block := c.module.Blocks[config.ExactRef(splat.Source).Block]; block != nil && block.Count != nil && n.exact {
		n.byKey = hclgen.Loop{Item: "key", In: n.keys}.Map(func(position, key hclgen.Expr) (hclgen.Expr, hclgen.Expr) {
			return key, hclgen.Apply(splat, hclgen.Index(splat.Source, position))
		})
	}
	return n
}

// mapped is the names of a list that has something else in the place of each item.
func mapped(n Names) Names {
	n.byKey = nil
	return n
}

func (c context) conditional(list *hclsyntax.ConditionalExpr) Names {
	for _, branches := range [][2]syntax.Expr{{list.TrueResult, list.FalseResult}, {list.FalseResult, list.TrueResult}} {
		if syntax.IsEmpty(branches[1]) {
			if n := c.names(branches[0]); n.optional {
				return n
			}
		}
	}
	keys, all := c.parts(list.TrueResult, list.FalseResult)
	all.keys = hclgen.If(list.Condition, keys[0], keys[1])
	return all
}

// parts gives exactly one key for each item of several lists, and what the names of a list made from them need.
func (c context) parts(lists ...syntax.Expr) (keys []hclgen.Expr, all Names) {
	c.wish, all.exact = nil, true
	for _, list := range lists {
		if syntax.IsEmpty(list) {
			keys = append(keys, hclgen.Tuple())
			continue
		}
		n := c.names(list)
		if n.own = nil; !n.useful {
			n = Names{}
		}
		keys = append(keys, n.Keys(items(list)))
		all.useful, all.needs = all.useful || n.useful, union(all.needs, n.needs)
	}
	return keys, all
}

func items(list syntax.Expr) hclgen.Loop { return hclgen.Loop{Item: "item", In: list} }
