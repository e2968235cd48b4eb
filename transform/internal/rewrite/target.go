package rewrite

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
	"github.com/tfmod/tfmod/transform/internal/key"
)

// holding is what each.value is after the rewrite.
type holding uint8

const (
	anything  holding = iota // The block reads only each.key.
	theItem                  // For a map, the value that the item is the key of.
	position                 // What count.index was.
	theLeader                // The instance of the block that it follows.
	unchanged                // What it was in the index-keyed for_each.
)

type target struct {
	*Target
	group *group
	holds holding
	// live has the attributes that read a neighbour, as in i > 0 ? R[i - 1] : null. No position in them is pinned.
	live map[*hclsyntax.Attribute]bool
}

// group is the targets of one family.
type group struct {
	members []*target
	// forEaches counts the blocks by the text of their for_each in this round; repeated is that of the round before.
	forEaches, repeated map[string]int
	// wanted has the guards, by ID, under which something has asked for the keys in a local.
	wanted map[string]bool
	// spelled counts how often the key and the source are written out; long ones get a local if that is more than once.
	spelled               int
	shareKeys, shareItems bool
}

const (
	longKey    = 48
	longSource = 40
)

func (r *rewriter) settle() {
	for _, t := range r.ordered {
		g, source := t.group, t.Key.Source
		repeated := g.spelled > 1
		g.shareKeys = repeated && len(t.Key.Text) > longKey
		g.shareItems = repeated && source.Form == detect.Elements && syntax.Traversal(source.List) == nil &&
			len(source.Text(r.Module.Text)) > longSource && slices.ContainsFunc(g.members, func(m *target) bool { return len(m.Guards) == 0 })
	}
}

// prepare decides what each.value must hold.
func (r *rewriter) prepare(t *target) {
	r.checkDeclaration(t)
	var item, number bool
	uses := t.Uses(t.Family, t.Key.Source)
	t.live = map[*hclsyntax.Attribute]bool{}
	for _, use := range uses {
		t.live[use.Site.Attribute] = t.live[use.Site.Attribute] || use.Kind == detect.NumberUse && use.Relative
	}
	for _, use := range uses {
		switch {
		case use.Kind == detect.ItemUse || use.Kind == detect.MapValueUse:
			item = true
		case r.isActiveSibling(use):
		case t.Pins == nil || !t.isPinned(use):
			number = true
		}
	}
	switch {
	case t.Loop != nil && item && t.Leader == nil && t.Loop.ByPosition() && !t.Loop.ValueIsItem() && (t.Loop.IsSet || !t.readsEachValue()):
		t.holds = theItem
	case t.Loop != nil:
		t.holds = unchanged
	case number || item && (t.Key.Source.Form == detect.Longest || t.Key.Source.Unmasked):
		t.holds = position
	case item:
		t.holds = theItem
	case r.leaderOf(t) != nil && !t.hasOwnGuards():
		t.holds = theLeader
	default:
		t.holds = anything
	}
}

func (r *rewriter) isActiveSibling(use detect.Use) bool {
	return use.Kind == detect.SiblingUse && r.targets[use.Sibling.Block.Addr] != nil
}

// leaderOf is the target that t follows with the same keys, or nil.
func (r *rewriter) leaderOf(t *target) *target {
	if t.Leader == nil || r.targets[t.Leader.Addr] == nil || r.targets[t.Leader.Addr].group != t.group {
		return nil
	}
	return r.targets[t.Leader.Addr]
}

func (t *target) hasOwnGuards() bool { return len(t.Guards.Own()) > 0 }

func (t *target) readsEachValue() bool {
	return slices.ContainsFunc(t.Sites(), func(site syntax.Site) bool {
		return syntax.Contains(site.Expr, func(e syntax.Expr) bool { return syntax.StartsWith(syntax.Traversal(e), "each", "value") })
	})
}

// keyIsText reports whether the key is a string for every input, so that it needs no conversion.
func (r *rewriter) keyIsText(t *target) bool {
	bound := map[string]cty.Type{key.Item: t.Key.Source.ElementType(r.Module)}
	return detect.TypeOf(r.Module, t.Key.Expr(), bound) == cty.String
}

// itemIsKey reports whether each.key is the item, in type too.
func (r *rewriter) itemIsKey(t *target) bool { return t.Key.IsItem() && r.keyIsText(t) }

// overMap reports whether the new keys are those of a map, in the order that values() gives.
func (t *target) overMap() bool {
	return t.Loop == nil && t.Key.Source.Form == detect.MapKeys && t.Key.IsItem()
}

func (r *rewriter) checkDeclaration(t *target) {
	repeat, at := t.Block.Repeat(), t.Block.At()
	declarations := 0
	for _, file := range r.Module.Files {
		for _, block := range file.Body.Blocks {
			// This runs for each pair of blocks, so the cheap test comes first.
			if n := len(block.Labels); n == 0 || block.Labels[n-1] != t.Block.Addr.Name {
				continue
			}
			if address, ok := config.AddressOf(block); !ok || address != t.Block.Addr || file.Test {
				continue
			}
			at := finding.At(block.TypeRange)
			repeats := block.Body.Attributes["count"] != nil || block.Body.Attributes["for_each"] != nil
			switch {
			case file.Twin:
				r.obstruct(t.Block, &finding.Reason{Code: "twin-file", At: at, Cause: "it is declared in a file that only one of OpenTofu and Terraform reads", Remedy: "move it to a file that both read"})
			case file.JSON && (repeats || file == t.Block.File):
				r.obstruct(t.Block, &finding.Reason{Code: "json-file", At: at, Cause: "it is declared in a JSON file, which is usually generated", Remedy: "change the generator, then run `tfmod moved`; or write the block in HCL"})
			case repeats:
				declarations++
			}
		}
	}
	if declarations > 1 || t.Block.File.Override {
		r.obstruct(t.Block, &finding.Reason{Code: "override-file", At: at, Cause: "an override file, " + r.Module.FileOf(repeat.SrcRange).Name + ", decides how it repeats", Remedy: "merge the override into the block"})
	}
	if t.Loop != nil && t.Leader != nil && r.leaderOf(t) == nil {
		r.obstruct(t.Block, &finding.Reason{Code: "follows", At: at, Cause: "it takes its keys from " + t.Leader.Addr.String() + ", which stays", Remedy: "migrate the two together"})
	}
}

// runsOnDestroy reports whether a site is evaluated for a destroy-time provisioner, where only self and each.key exist.
func runsOnDestroy(block *config.Block, site syntax.Site) bool {
	onDestroy := func(b *hclsyntax.Block) bool {
		when := b.Body.Attributes["when"]
		if b.Type != "provisioner" || when == nil {
			return false
		}
		quoted, _ := syntax.String(when.Expr)
		return quoted == "destroy" || syntax.Is(when.Expr, "destroy")
	}
	return len(site.Within) > 0 && (onDestroy(site.Within[0]) || site.Within[0].Type == "connection" && slices.ContainsFunc(block.Body.Blocks, onDestroy))
}

func (r *rewriter) isText(e syntax.Expr) bool { return detect.TypeOf(r.Module, e, nil) == cty.String }

// variable names an item in a new loop.
func (t *target) variable() string {
	switch name := t.Key.Source.Variable; {
	case t.Key.Source.Form == detect.MapKeys:
		return "key"
	case t.Key.Text != key.Item+"."+name:
		return name
	}
	return key.Item
}
