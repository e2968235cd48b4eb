package transform

import (
	"regexp"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/bridge"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/key"
	"github.com/tfmod/tfmod/transform/internal/shape"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

func (r *run) bridgeRequest() bridge.Request {
	request := bridge.Request{Keys: r.keysInOrder, Closed: func(declared *config.Module) bool {
		m := r.byDir[declared.Dir]
		return m == nil || r.heldBack(m) != nil
	}}
	request.Published = func(declared *config.Module) bool { return r.byDir[declared.Dir].isPublished() }
	for _, w := range r.wishes {
		for _, b := range r.byDir[w.Module.Dir].blocks {
			if b.family != nil && b.family.Family == w.family && b.Count != nil {
				w.Blocks[b.Block] = b.member.Guards.Condition()
			}
		}
		request.Wishes = append(request.Wishes, w.Wish)
	}
	for _, root := range r.roots {
		if root.Tree != nil {
			request.Roots = append(request.Roots, bridge.Root{Tree: root.Tree, Scopes: r.scopesOf(root), Library: root.Library, Example: r.isExample(root)})
		}
	}
	return request
}

var exampleFolder = regexp.MustCompile(`(?i)(^|/)_?(examples?|tests?|fixtures?|samples?)(/|$)`)

// isExample reports whether a root says nothing of what the real callers of its modules pass.
func (r *run) isExample(root *root) bool {
	if root.Tree.Module.Backend != nil || slices.ContainsFunc(root.deployments, func(d *deployment) bool { return d.State != nil }) {
		return false
	}
	return root.Undeployed || exampleFolder.MatchString(r.name(root.Dir))
}

func (r *run) keysInOrder(declared *config.Block) hclgen.Expr {
	if !r.isMigrated(declared) {
		return nil
	}
	b := r.blocks[declared]
	return b.member.Keys(b.family.choice.Source, b.family.choice.Expr())
}

// scopesOf lists the instances of a root's modules. One that has none today is taken as it would be.
func (r *run) scopesOf(root *root) func(*config.Tree) []*eval.Scope {
	listed := map[*config.Tree][]*eval.Scope{}
	return func(tree *config.Tree) []*eval.Scope {
		if listed[tree] != nil {
			return listed[tree]
		}
		for _, d := range root.deployments {
			scopes, _ := d.world.Scopes(tree)
			guessed := len(scopes) == 0 || r.guesses(root, d)
			if len(scopes) == 0 {
				scopes = []*eval.Scope{d.world.Phantom(tree)}
			}
			for _, scope := range scopes {
				if guessed {
					scope = trial.Supplied(scope)
				}
				listed[tree] = append(listed[tree], scope)
			}
		}
		return listed[tree]
	}
}

// wish is a list of a family that has no key for want of names.
type wish struct {
	*bridge.Wish
	family *shape.Family // Nil if the list is only a factor of its count.
}

// withNames gives a family whose items are unknown the names that were found for them, or else asks for some.
func (c *chooser) withNames(request key.Request, chosen choice) choice {
	if chosen.reason == nil || chosen.reason.Code != finding.CodeUnknownKey || request.Given != "" {
		return chosen
	}
	f := request.Family
	if f.Sources[0].Combined {
		return c.withNamedFactors(request, chosen)
	}
	lists := slices.DeleteFunc(slices.Clone(f.Sources), func(s *shape.Source) bool { return !f.TakesNames(s) })
	// If another list says in part what the objects are, the names of the ids need not tell them apart.
	if slices.ContainsFunc(lists, func(s *shape.Source) bool {
		return c.chooseBy(request, s, request.Instances).reason == nil && len(lists) > 1
	}) {
		return chosen
	}
	for _, s := range lists {
		if names := c.namesOf(s.Written); names != nil {
			return c.chooseNamed(request, f.Named(s, names))
		}
	}
	for _, s := range lists {
		if w := c.wishFor(request, s); w != nil {
			c.wishes = append(c.wishes, wish{w, f})
		}
	}
	return chosen
}

// withNamedFactors is withNames for a product.
func (c *chooser) withNamedFactors(request key.Request, chosen choice) choice {
	product := request.Family.Sources[0]
	names, missing := make([]shape.Names, len(product.Fields)), false
	for i, field := range product.Fields {
		if field.Written == nil || field.Key != nil || field.Items != field.Written {
			continue
		}
		names[i] = c.namesOf(field.Written)
		if names[i] == nil && slices.ContainsFunc(request.Instances, func(instance trial.ModuleInstance) bool {
			return instance.Scope.Eval(field.Written).Why().UntilApply
		}) {
			missing, c.wishes = true, append(c.wishes, wish{Wish: &bridge.Wish{Module: request.Module, List: field.Written}})
		}
	}
	if missing || !slices.ContainsFunc(names, func(n shape.Names) bool { return n != nil }) {
		return chosen
	}
	return c.chooseNamed(request, product.NamedFactors(names))
}

// namesOf gives those that have been found for a list of the module, or nil.
func (c *chooser) namesOf(list syntax.Expr) shape.Names {
	for _, e := range c.extensions {
		if names := e.Names(c.module.Module, list); names != nil {
			return names
		}
	}
	return nil
}

func (c *chooser) chooseNamed(request key.Request, named *shape.Source) choice {
	request.Family.Sources = slices.Insert(request.Family.Sources, 0, named)
	return c.awake(request, c.chooseBy(request, named, request.Instances))
}

// chooseBy chooses as if the family had one source, and its module only some callers.
func (c *chooser) chooseBy(request key.Request, s *shape.Source, instances trial.ModuleInstances) choice {
	narrowed := *request.Family
	narrowed.Sources = []*shape.Source{s}
	request.Family, request.Instances = &narrowed, instances
	var chosen choice
	chosen.Choice, chosen.reason = key.Choose(request)
	return chosen
}

// wishFor is nil if a caller's items are unfit as keys for another reason than that they are unknown.
func (c *chooser) wishFor(request key.Request, s *shape.Source) *bridge.Wish {
	w := &bridge.Wish{Module: request.Module, List: s.Written, Blocks: map[*config.Block]hclgen.Expr{}, Served: map[*config.Tree]bool{}}
	w.HasObjects = slices.ContainsFunc(request.Members, func(m *shape.Member) bool { return m.Block.Addr.Mode != addr.Data })
	byCaller := map[*config.Tree]trial.ModuleInstances{}
	for _, instance := range request.Instances {
		byCaller[instance.Scope.Tree] = append(byCaller[instance.Scope.Tree], instance)
	}
	for tree, instances := range byCaller {
		reason := c.chooseBy(request, s, instances).reason
		if w.Served[tree] = reason == nil; reason != nil && reason.Code != finding.CodeUnknownKey {
			return nil
		}
	}
	served := slices.DeleteFunc(slices.Clone(request.Instances), func(instance trial.ModuleInstance) bool { return !w.Served[instance.Scope.Tree] })
	if len(served) > 0 {
		if own := c.chooseBy(request, s, served); own.reason == nil {
			w.Own = func(item hclgen.Expr) hclgen.Expr { return shape.KeyOf(own.Expr(), item, nil) }
		}
	}
	return w
}
