package transform

import (
	"cmp"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/match"
)

// keysOf names a block in one module instance.
type keysOf struct {
	scope *eval.Scope
	block *config.Block
}

// newKeys maps the old keys of a migrated block's instances to the new ones.
func (d *deployment) newKeys(module addr.Path, b *block) map[addr.Key]addr.Key {
	names := d.names(module, b)
	if len(d.numbers) == 0 {
		return names
	}
	keys, numbers := make(map[addr.Key]addr.Key, len(names)), d.numbers[familyIn{module.String(), b.family}]
	for old, name := range names {
		keys[old] = cmp.Or(numbers[name], name)
	}
	return keys
}

// names maps the old keys of a migrated block's instances to the names of their items.
func (d *deployment) names(module addr.Path, b *block) map[addr.Key]addr.Key {
	scope := match.ScopeAt(d.world.Root, module)
	if scope == nil {
		return nil
	}
	keys, done := d.keys[keysOf{scope, b.Block}]
	if !done {
		keyed, _ := b.family.choice.Keys(scope, b.member)
		keys = make(map[addr.Key]addr.Key, len(keyed))
		for _, k := range keyed {
			keys[k.Instance.Key] = k.Key
		}
		d.keys[keysOf{scope, b.Block}] = keys
	}
	return keys
}

// renamed is an address after the migration. If a migrated block has no key for its step, it is returned too.
func (r *run) renamed(tree *config.Tree, d *deployment, path addr.Path) (addr.Path, *config.Block) {
	renamed := slices.Clone(path)
	for i, step := range path {
		if tree == nil {
			break
		}
		if declared := tree.Module.Blocks[step.Block]; r.isMigrated(declared) {
			ok := d != nil
			if ok {
				renamed[i].Key, ok = d.newKeys(path[:i], r.blocks[declared])[step.Key]
			}
			if !ok {
				return nil, declared
			}
		}
		tree = tree.Child(step.Block)
	}
	return renamed, nil
}

// retargeter renames the addresses that a module's own files hold. Every environment must agree.
func (r *run) retargeter(m *module) func(addr.Path) (addr.Path, *config.Block) {
	return func(path addr.Path) (addr.Path, *config.Block) {
		var agreed addr.Path
		for tree, d := range m.deployments {
			if tree.Parent != nil {
				continue
			}
			renamed, blocked := r.renamed(tree, d, path)
			if blocked != nil {
				return nil, blocked
			}
			if agreed != nil && !slices.Equal(agreed, renamed) {
				return r.renamed(tree, nil, path)
			}
			agreed = renamed
		}
		if agreed == nil {
			return r.renamed(m.callers[0].tree, nil, path)
		}
		return agreed, nil
	}
}
