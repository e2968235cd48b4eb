package match

import (
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/statetree"
)

// A move between look-alikes hands one object's data to another, with a plan that shows no destroy. So equal
// arguments are enough only where the old block is gone. Anything else takes a value that identifies the object.

// fit is how an orphan answers the arguments of a newcomer, none of which would replace it.
type fit struct {
	*orphan
	parts []comparedPart
	// updated holds the parts that would change in place, and unsure counts those that may or may not.
	updated []comparedPart
	unsure  int
	// identified is set if it has a value that no other object of its type has, and that is no mere setting.
	identified bool
	// ofItem is set if what it shares with the newcomer is the item's own, and not the same for any instance.
	ofItem bool
}

func (f *fit) exact() bool     { return len(f.updated) == 0 && f.unsure == 0 }
func (f *fit) undecided() bool { return len(f.updated) == 0 && f.unsure > 0 }

func (r *relocator) accepts(n *newcomer, f *fit) bool {
	rename, renamed := renameBetween(f.at, n.at)
	changes := slices.DeleteFunc(slices.Clone(f.updated), func(p comparedPart) bool {
		given, _ := p.given.Text()
		stored, _ := p.stored.Text()
		return renamed && given != "" && strings.ReplaceAll(stored, rename[0], rename[1]) == given
	})
	switch {
	case slices.ContainsFunc(changes, func(p comparedPart) bool { return isName(p.path) && !provider.Prose(p.path) }):
		return false
	case renamed && r.renames[rename] && len(changes) == 0:
		return true
	case renamed:
		return f.ofItem
	case r.needsEvidence(n, f):
		return f.ofItem || f.identified
	}
	return f.exact() || f.identified
}

// needsEvidence reports whether the orphan may simply have been removed from a block that goes on, as when
// one item gives way to another, or blue to green.
func (r *relocator) needsEvidence(n *newcomer, f *fit) bool {
	if _, renamed := renameBetween(f.at, n.at); renamed {
		return true
	}
	return !f.BlockGone && r.stillDeclared(f.at) && (!slices.Equal(f.at.WithoutKeys(), n.at.WithoutKeys()) || nameOnlyIn(n.at, f.at) != "")
}

func (r *relocator) stillDeclared(at addr.Path) bool {
	tree := r.Tree.Descend(at.Parent())
	return tree != nil && tree.Module.Blocks[at.Last().Block] != nil
}

// renameBetween finds a key that only the old address has, and one that only the new one has.
func renameBetween(old, now addr.Path) (rename [2]string, renamed bool) {
	rename = [2]string{nameOnlyIn(old, now), nameOnlyIn(now, old)}
	return rename, rename[0] != "" && rename[1] != ""
}

func nameOnlyIn(at, other addr.Path) string {
	for _, step := range at {
		if !IsPosition(step.Key) && !slices.ContainsFunc(other, func(s addr.Step) bool { return s.Key == step.Key }) {
			return step.Key.Text()
		}
	}
	return ""
}

// awaitsParent reports whether an argument that may replace the object depends on an instance that has no object yet.
func (r *relocator) awaitsParent(n *newcomer) bool {
	providers := n.Scope.Tree.Module.Providers
	for i, name := range n.names {
		if _, ignored := n.Block.Ignores(name); !ignored && providers.EffectOf(n.Block.Addr.Type, name) != provider.InPlace && !provider.Prose(name) && r.awaits(n.values[i]) {
			return true
		}
	}
	return false
}

func (r *relocator) awaits(v *eval.Value) bool {
	return slices.ContainsFunc(awaited(v), func(attribute *eval.Value) bool {
		parent, _ := attributeRead(attribute)
		return r.nodeOf(parent) == nil
	})
}

// objectsOf indexes all objects of a type, so that a value can be seen to be unique.
func (r *relocator) objectsOf(resourceType string) *stored {
	if r.byType[resourceType] == nil {
		r.byType[resourceType] = newStored()
		for at, node := range r.State.Managed(nil) {
			if at.Last().Block.Type == resourceType {
				r.byType[resourceType].all = append(r.byType[resourceType].all, node.Objects[0])
			}
		}
	}
	return r.byType[resourceType]
}

// holdersOf lists the orphans that alone have one of a newcomer's values, and unless onlyUnique is set, those that have the rarest.
func (r *relocator) holdersOf(n *newcomer, onlyUnique bool) (orphans []*orphan) {
	objects := r.objectsOf(n.Block.Addr.Type)
	rarest, found := objects.all, objects.all[:0:0]
	for i, name := range n.names {
		objects.index(name)
		_, ignored := n.Block.Ignores(name)
		flatten(path{}.field(name), n.values[i], nil, func(at path, v, _ *eval.Value) {
			text, _ := v.Text()
			_, loose := at.features(text)
			holders := objects.holders[loose]
			if len(holders) == 1 && !slices.Contains(found, holders[0]) {
				found = append(found, holders[0])
			}
			// A value that no object has may be stored in another form, which only a comparison with each can show.
			decides := len(holders) > 0 || objects.holders[at.loose] != nil && len(r.orphans)*len(r.orphans) > maxCombinations
			if text != "" && !ignored && decides && len(holders) < len(rarest) {
				rarest = holders
			}
		})
	}
	if !onlyUnique && len(rarest) > 0 {
		found = append(slices.DeleteFunc(found, func(o *state.Object) bool { return slices.Contains(rarest, o) }), rarest...)
	}
	for _, object := range found {
		if o := r.orphans[object]; o != nil {
			orphans = append(orphans, o)
		}
	}
	return orphans
}

func (r *relocator) fitsOf(n *newcomer) []*fit { return r.fitsAmong(n, r.holdersOf(n, false)) }

func (r *relocator) fitsAmong(n *newcomer, orphans []*orphan) (fits []*fit) {
	if len(orphans) == 0 {
		return nil
	}
	alias := providerAlias(n.Instance)
	anyInstance := argumentsOf(r.world.Phantom(n.Scope.Tree).Phantom(n.Block.Addr))
	for _, o := range orphans {
		// Under another provider configuration, an equal object is in another region or account.
		if stored, known := o.node.ProviderAlias(); known && stored != alias {
			continue
		}
		if f := r.fitOf(n, o); f != nil {
			r.weigh(f, n, anyInstance.compare(o.node.Objects[0]))
			fits = append(fits, f)
		}
	}
	return fits
}

// fitOf is nil if a move would not keep the object.
func (r *relocator) fitOf(n *newcomer, o *orphan) *fit {
	f := &fit{orphan: o, parts: n.compare(o.node.Objects[0])}
	for _, part := range f.parts {
		switch {
		case part.verdict == same || part.ignored:
		case part.verdict == different && part.replaces():
			return nil
		case part.verdict == different || part.verdict == notKnown && r.awaits(part.given):
			f.updated = append(f.updated, part)
		case part.verdict == otherForm && part.effect == provider.Replaces && isQualifiedForm(part):
		default:
			f.unsure++
		}
	}
	return f
}

// isQualifiedForm tells a scheme or a path that came or went from a default or a zero, which would fit anything.
func isQualifiedForm(part comparedPart) bool {
	given, _ := part.given.Text()
	stored, _ := part.stored.Text()
	return isQualified(normal(given), normal(stored)) || isQualified(normal(stored), normal(given))
}

// weigh looks at what agrees. The parts that agree with any instance of the block are constants.
func (r *relocator) weigh(f *fit, n *newcomer, withAnyInstance []comparedPart) {
	objects, settings := r.objectsOf(n.Block.Addr.Type), 0
	for _, part := range f.parts {
		text, _ := part.given.Text()
		if part.verdict != same || text == "" || part.given.IsBool() {
			continue
		}
		varies := !slices.ContainsFunc(withAnyInstance, func(p comparedPart) bool {
			return p.verdict == same && p.path == part.path && p.given.Hash() == part.given.Hash()
		})
		parent := r.ownerOfID(text)
		if (provider.Setting(part.path) || provider.Scope(part.path)) && !r.taken[parent] {
			continue
		}
		if varies && !provider.Prose(part.path) {
			settings++
		}
		if !part.given.IsString() || part.effect == provider.InPlace && !isName(part.path) && !r.taken[parent] {
			continue
		}
		_, loose := pathOf(part.path).features(text)
		unique := len(objects.holders[loose]) == 1 && (parent == nil || r.taken[parent] || varies)
		f.identified = f.identified || unique
		f.ofItem = f.ofItem || varies && (unique || f.exact())
	}
	f.ofItem = f.ofItem || f.exact() && settings > 1
}

// ownerOfID is the object in state that has an id, or nil. An id that is the object's own name is not meant.
func (r *relocator) ownerOfID(id string) *statetree.Node {
	if r.ids == nil {
		r.ids = map[string]*statetree.Node{}
		for _, node := range r.State.Managed(nil) {
			own, _ := attribute(node, "id").Text()
			if !slices.ContainsFunc([]string{"name", "bucket"}, func(name string) bool { text, _ := attribute(node, name).Text(); return text == own }) {
				r.ids[own] = node
			}
		}
	}
	return r.ids[id]
}

func pathOf(dotted string) (at path) {
	for name := range strings.SplitSeq(dotted, ".") {
		at = at.field(name)
	}
	return at
}

func isName(path string) bool {
	return strings.EqualFold(path[strings.LastIndexByte(path, '.')+1:], "name")
}
