package hazard

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
)

// readBacks is the rule data-reads-back. A data source that names a resource, in depends_on or in
// an argument, waits for any pending change of it. One that is only handed a value, through a
// local or a variable, waits only while that value is unknown, and is no finding.
func (c *checker) readBacks() []lateData {
	var late []lateData
	for data := range blocks(c.root) {
		if data.block.Addr.Mode != addr.Data {
			continue
		}
		if cause, remedy := readsBack(data); cause != "" {
			late = append(late, lateData{data, data, func(use string) finding.Hazard {
				return finding.Hazard{Rule: "data-reads-back", Cause: strings.Replace(cause, "%s", use, 1), Remedy: remedy, At: finding.At(data.block.Syntax.TypeRange)}
			}})
		}
	}
	return late
}

// readsBack returns a cause with a %s for the use, or "".
func readsBack(data moduleBlock) (cause, remedy string) {
	waits := func(dependency string) string {
		return "while " + dependency + " has a pending change, this is read during apply; %s is then unknown, which can force a replacement"
	}
	referTo := func(resource addr.Block) string {
		return "refer to " + resource.String() + " itself, and remove the data source"
	}
	named, twin := namedResource(data.block), twinOf(data)
	switch dependency := awaited(data); {
	case named.Type == data.block.Addr.Type:
		return waits(named.String()), referTo(named)
	case dependency != "":
		return waits(dependency), "take the value from " + dependency + " itself, or remove depends_on and pass one of its attributes through a local"
	case named.Type != "":
		return waits(named.String()), "take the value from " + named.String() + " itself, or read it through a local, so that the data source waits only for that value"
	case twin != nil:
		return "it looks up " + twin.Addr.String() + " without waiting for it, so it fails on an empty state, and %s keeps the old value when that is replaced", referTo(twin.Addr)
	}
	return "", ""
}

// namedResource is a resource that the arguments of a data source name, by preference one of its own type.
func namedResource(data *config.Block) (named addr.Block) {
	for _, s := range data.Arguments() {
		if s.Is("depends_on") {
			continue
		}
		config.Refs(s.Expr, s.Bound, func(ref config.Ref, _ hcl.Traversal) {
			if ref.Kind == config.ToBlock && ref.Block.Mode == addr.Managed && (named.Type == "" || ref.Block.Type == data.Addr.Type) {
				named = ref.Block
			}
		})
	}
	return named
}

// twinOf finds the resource that has the type and all the arguments of a data source.
// Repeated blocks are left out: "create it, or else look it up" is written with count.
func twinOf(data moduleBlock) *config.Block {
	wanted := data.block.Body
	if data.block.Repeat() != nil || len(wanted.Blocks) > 0 {
		return nil
	}
	for _, resource := range data.tree.Module.Ordered {
		if resource.Addr.Mode != addr.Managed || resource.Addr.Type != data.block.Addr.Type || resource.Repeat() != nil {
			continue
		}
		given, same, arguments := resource.Body.Attributes, true, 0
		for name, attribute := range wanted.Attributes {
			same = same && given[name] != nil && syntax.Same(given[name].Expr, attribute.Expr)
			if !data.block.IsMeta(name) {
				arguments++
			}
		}
		if same && arguments > 0 && (given["provider"] == nil) == (wanted.Attributes["provider"] == nil) {
			return resource
		}
	}
	return nil
}
