package hazard

import (
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
)

// lateData is a data source that a plan may leave unread. That is a hazard only if a resource uses it.
type lateData struct {
	data site
	// culprit is the block to report.
	culprit  site
	describe func(use string) finding.Hazard
}

type use struct {
	site
	argument string
}

func (c *checker) reportUsed(late []lateData) {
	if len(late) == 0 {
		return
	}
	uses := c.uses(late)
	for _, l := range late {
		if u := uses[l.data]; u != nil {
			c.report(l.culprit.block, l.describe(u.argument+" of "+u.nameFrom(l.culprit.tree)))
		}
	}
}

// uses finds for each data source the first argument that it feeds, and that may force a replacement.
func (c *checker) uses(late []lateData) map[site]*use {
	uses := map[site]*use{}
	for _, l := range late {
		uses[l.data] = nil
	}
	flow := newFlow(func(s site) bool { _, wanted := uses[s]; return wanted })
	t := tracer{seen: map[*eval.Value]bool{}, opened: map[*eval.Instance]bool{}}
	for s := range allBlocks(c.root) {
		// The arguments of a module that is not installed go to resources that cannot be seen.
		if s.block.Addr.Mode != addr.Managed {
			continue
		}
		for _, argument := range argumentsFed(s, flow) {
			t.found = func(data site) {
				if u, wanted := uses[data]; wanted && u == nil {
					uses[data] = &use{s, argument}
				}
			}
			for _, instance := range c.instances(s) {
				t.trace(instance.Argument(argument))
			}
		}
	}
	return uses
}

// argumentsFed lists the arguments of a resource that the flow may reach, but for the harmless ones.
func argumentsFed(s site, flow *flow) []string {
	var names []string
	eachIsFed := s.block.ForEach != nil && flow.into(s.tree, s.block.ForEach.Expr, nil)
	for _, attribute := range syntax.Sites(s.block.Body) {
		name := attribute.Name
		if len(attribute.Within) > 0 {
			name = config.NestedType(attribute.Within[0])
		}
		if s.block.IsMeta(name) || changesInPlace(name) || changesInPlace(attribute.Name) || slices.Contains(names, name) {
			continue
		}
		if flow.into(s.tree, attribute.Expr, attribute.Bound) || eachIsFed && syntax.Uses(attribute.Expr, "each") {
			if parts, ignored := s.block.Ignores(name); !ignored || len(parts) > 0 {
				names = append(names, name)
			}
		}
	}
	return names
}

// changesInPlace knows, for want of a schema, the arguments that providers update without a replacement.
func changesInPlace(argument string) bool {
	switch argument[strings.LastIndexByte(argument, '_')+1:] {
	case "tag", "tags", "labels", "annotations", "description", "policy", "policies", "environment", "variables", "settings", "hash":
		return true
	}
	return slices.Contains([]string{"policy_document", "policy_data", "display_name", "filename"}, argument)
}

// tracer finds the data sources that values are computed from. It visits each value once.
type tracer struct {
	seen   map[*eval.Value]bool
	opened map[*eval.Instance]bool
	found  func(data site)
}

func (t *tracer) trace(v *eval.Value) {
	if v.Known() || t.seen[v] {
		return
	}
	t.seen[v] = true
	if v.Kind() == eval.Whole {
		t.open(v.Instance())
	}
	for _, part := range slices.Concat(v.Operands(), v.Items()) {
		t.trace(part)
	}
}

// open goes on through a data source, which is late if one that it reads is.
func (t *tracer) open(instance *eval.Instance) {
	if instance.Block.Addr.Mode != addr.Data || t.opened[instance] {
		return
	}
	t.opened[instance] = true
	t.found(site{instance.Scope.Tree, instance.Block})
	for _, name := range instance.ArgumentNames() {
		t.trace(instance.Argument(name))
	}
}

// awaited is the first entry of a block's depends_on that stands for resources, or "".
func awaited(s site) string {
	list := s.block.Body.Attributes["depends_on"]
	if list == nil {
		return ""
	}
	for _, node := range s.tree.Mentioned(list.Expr, nil) {
		if holdsResources(node) {
			if node.Tree != s.tree {
				return node.Tree.Call.Addr.String()
			}
			return node.Ref.String()
		}
	}
	return ""
}

func holdsResources(node config.Node) bool {
	tree := node.Tree.Child(node.Ref.Block)
	switch {
	case node.Ref.Kind == config.ToOutput:
		tree = node.Tree
	case node.Ref.Kind != config.ToBlock:
		return false
	case tree == nil:
		return node.Ref.Block.Mode == addr.Managed || node.Ref.Block.Mode == addr.Module
	}
	for s := range allBlocks(tree) {
		if mode := s.block.Addr.Mode; mode == addr.Managed || mode == addr.Module && s.tree.Child(s.block.Addr) == nil {
			return true
		}
	}
	return false
}
