package transform

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/transform/internal/rewrite"
)

// pin writes down the positions that are used as data, and settles again.
func (r *run) pin(ctx context.Context) error {
	if !r.options.Pin {
		return nil
	}
	for {
		before := len(migrated(slices.Collect(maps.Values(r.blocks))))
		r.pinAll()
		if err := r.settle(ctx); err != nil {
			return err
		}
		// The tables hold the keys of other blocks, so they are stale if one of those was left.
		if len(migrated(slices.Collect(maps.Values(r.blocks)))) == before {
			return nil
		}
		r.unpin()
		if err := r.settle(ctx); err != nil {
			return err
		}
	}
}

func (r *run) unpin() {
	for _, m := range r.modules {
		m.additions, m.rewritten, m.proof = rewrite.Additions{}, nil, nil
		for _, b := range m.blocks {
			if b.family != nil {
				b.family.pins = nil
			}
		}
	}
}

func (r *run) pinAll() {
	helped := map[*family][]*block{}
	var families []*family
	for _, m := range r.modules {
		for _, b := range migrated(m.blocks) {
			if !m.rewritten.PinHelps[b.Block] {
				continue
			}
			if helped[b.family] == nil {
				families = append(families, b.family)
			}
			helped[b.family] = append(helped[b.family], b)
		}
	}
	for _, f := range families {
		if problem := r.pinFamily(f, helped[f]); problem != "" {
			r.note(Note{At: helped[f][0].At(), Text: fmt.Sprintf("the positions of %s are not pinned: %s", helped[f][0].Addr, problem)})
		}
	}
}

// pinFamily returns why it cannot be done, or "".
func (r *run) pinFamily(f *family, blocks []*block) string {
	m := blocks[0].module
	// Roots that share a folder, as Terragrunt units do, share the text of its calls too.
	trees := map[string]*pinTree{}
	var routes []*config.Tree
	for _, c := range m.callers {
		route := routeOf(c.tree)
		if trees[route] == nil {
			trees[route], routes = &pinTree{}, append(routes, c.tree)
		}
		for tree := c.tree; tree.Parent != nil; tree = tree.Parent {
			if tree.Call.File.JSON || tree.Call.File.Twin || tree.Call.Syntax.OpenBraceRange.Start.Line == tree.Call.Syntax.CloseBraceRange.Start.Line {
				return "an argument cannot be added to " + tree.Path.String()
			}
		}
		if !r.gatherPins(trees[route], c, blocks) {
			return "an item has different positions in different environments or blocks"
		}
	}
	pins := &rewrite.Pins{Name: rewrite.PinName(m.Module, f.choice.Source.Noun, func(name string) bool {
		return slices.ContainsFunc(m.blocks, func(b *block) bool { return b.family != nil && b.family.pins != nil && b.family.pins.Name == name })
	})}
	if slices.ContainsFunc(routes, func(tree *config.Tree) bool { return tree.Parent == nil }) {
		if len(routes) > 1 || len(trees[routeOf(routes[0])].positions) == 0 {
			return "it has no instances here, or its module is both a root and called"
		}
		pins.Table = trees[routeOf(routes[0])].positions
	} else {
		m.declare(pins.Name, "The position of each "+strings.ReplaceAll(f.choice.Source.Noun, "_", " ")+", by key. If null, positions follow the order of the list.")
		for _, tree := range routes {
			r.passPins(tree, pins.Name, trees[routeOf(tree)])
		}
	}
	f.pins, m.stale = pins, true
	return ""
}

func routeOf(tree *config.Tree) string {
	root := tree
	for root.Parent != nil {
		root = root.Parent
	}
	return root.Module.Dir + ":" + tree.Path.String()
}

// gatherPins takes each item's position from state, so that an edit since the last apply shifts nothing either.
func (r *run) gatherPins(into *pinTree, c caller, blocks []*block) bool {
	for _, d := range c.root.deployments {
		scopes, _ := d.world.Scopes(c.tree)
		for _, scope := range scopes {
			path, _ := r.renamed(c.root.Tree, d, scope.Path)
			node := into
			for _, step := range path {
				node = node.child(step.Key)
			}
			for _, b := range blocks {
				var was map[addr.Key]addr.Key
				if c.root.outcome != nil && d.State != nil {
					was = c.root.outcome.Was(d.Name, scope.Path, b.Block)
				}
				if !node.add(d.newKeys(scope.Path, b), was, b.member.Loop == nil || b.member.Loop.ByPosition()) {
					return false
				}
			}
		}
	}
	return true
}

func (m *module) declare(variable, description string) {
	if m.additions.Variables == nil {
		m.additions.Variables = map[string]string{}
	}
	m.additions.Variables[variable], m.stale = description, true
}

func (m *module) pass(call *config.Block, argument rewrite.Argument) {
	if m.additions.Arguments == nil {
		m.additions.Arguments = map[*config.Block][]rewrite.Argument{}
	}
	if !slices.Contains(m.additions.Arguments[call], argument) {
		m.additions.Arguments[call], m.stale = append(m.additions.Arguments[call], argument), true
	}
}

// passPins hands a table from the root down to a module, through a new variable in each module between.
func (r *run) passPins(target *config.Tree, name string, pins *pinTree) {
	if pins.isEmpty() {
		return
	}
	for tree := target; tree.Parent != nil; tree = tree.Parent {
		parent, index := r.byDir[tree.Parent.Module.Dir], ""
		if tree.Call.Repeat() != nil {
			if index = "[each.key]"; tree.Call.Count != nil && !r.isMigrated(tree.Call) {
				index = "[count.index]"
			}
		}
		if tree.Parent.Parent == nil {
			parent.pass(tree.Call, rewrite.Argument{Name: name, Value: pins.text() + index, Commented: true})
			return
		}
		outer := rewrite.VariableName(parent.Module, strings.ReplaceAll(tree.Call.Addr.Name, "-", "_")+"_"+name)
		value := "var." + outer
		if index != "" {
			value += " == null ? null : " + value + index
		}
		parent.declare(outer, "The pinned positions to pass to "+tree.Call.Addr.String()+" as "+name+".")
		parent.pass(tree.Call, rewrite.Argument{Name: name, Value: value})
		name = outer
	}
}
