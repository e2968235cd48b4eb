package hazard

import (
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/syntax"
)

// lateData is a data source that a plan may leave unread. That is a hazard only if a resource uses it.
type lateData struct {
	data moduleBlock
	// culprit is the block to report.
	culprit  moduleBlock
	describe func(use string) finding.Hazard
}

// reportUsed reports the data sources that feed an argument which may force a replacement.
// Evaluation is the slow part, so it is spent only on those that are still in question.
func (c *checker) reportUsed(late []lateData) {
	late = slices.DeleteFunc(late, func(l lateData) bool { return len(c.instances(l.data)) == 0 })
	inQuestion := func(s moduleBlock) bool {
		return slices.ContainsFunc(late, func(l lateData) bool { return l.data == s })
	}
	flow := newFlow(inQuestion)
	t := tracer{seen: map[*eval.Value]bool{}, found: map[moduleBlock]bool{}}
	for user := range allBlocks(c.root) {
		if len(late) == 0 {
			return
		}
		if user.block.Addr.Mode != addr.Managed {
			continue
		}
		for _, argument := range argumentsFed(user, flow) {
			for _, instance := range c.instances(user) {
				t.trace(instance.Argument(argument))
			}
			for {
				at := slices.IndexFunc(late, func(l lateData) bool { return t.found[l.data] })
				if at < 0 {
					break
				}
				culprit := late[at].culprit
				c.report(culprit.block, late[at].describe(argument+" of "+user.nameFrom(culprit.tree)))
				late, flow = slices.DeleteFunc(late, func(l lateData) bool { return l.culprit.block == culprit.block }), newFlow(inQuestion)
			}
		}
	}
}

// argumentsFed lists the arguments of a resource that the flow may reach, but for the harmless ones.
func argumentsFed(s moduleBlock, flow *flow) []string {
	var names []string
	eachIsFed := s.block.ForEach != nil && flow.into(s.tree, s.block.ForEach.Expr, nil)
	for _, attribute := range syntax.Arguments(s.block.Body) {
		name := attribute.Name
		if len(attribute.Within) > 0 {
			name = config.NestedType(attribute.Within[0])
		}
		if s.block.IsMeta(name) || changesInPlace(s, attribute) || slices.Contains(names, name) {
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

func changesInPlace(s moduleBlock, argument syntax.Argument) bool {
	var path []string
	for i, nested := range argument.Within {
		if i == 0 || argument.Within[i-1].Type != "dynamic" {
			path = append(path, config.NestedType(nested))
		}
	}
	if !argument.In("dynamic") {
		path = append(path, argument.Name)
	}
	return s.tree.Module.Providers.LikelyEffectOf(s.block.Addr.Type, strings.Join(path, ".")) == provider.InPlace
}

// tracer finds the data sources that values are computed from. It visits each value once.
type tracer struct {
	seen  map[*eval.Value]bool
	found map[moduleBlock]bool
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
	data := moduleBlock{instance.Scope.Tree, instance.Block}
	if instance.Block.Addr.Mode != addr.Data || t.found[data] {
		return
	}
	t.found[data] = true
	for _, name := range instance.ArgumentNames() {
		t.trace(instance.Argument(name))
	}
}
