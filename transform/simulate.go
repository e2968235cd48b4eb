package transform

import (
	"fmt"
	"slices"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/transform/internal/stability"
)

// simulate removes an item from each migrated family, in the first place where it has two.
func (r *run) simulate() {
	simulators := map[*deployment]*stability.Simulator{}
	for _, m := range r.modules {
		for _, b := range migrated(m.blocks) {
			if b.family.stability == nil {
				b.family.stability = r.removeOne(b, simulators)
			}
		}
	}
}

func (r *run) removeOne(b *block, simulators map[*deployment]*stability.Simulator) *Stability {
	for _, c := range b.module.callers {
		for _, d := range c.root.deployments {
			scopes, _ := d.world.Scopes(c.tree)
			for _, scope := range scopes {
				path, blocked := r.renamed(c.root.Tree, d, scope.Path)
				if blocked != nil || len(d.newKeys(scope.Path, b)) < 2 {
					continue
				}
				if simulators[d] == nil {
					simulators[d] = stability.New(c.root.Tree, c.root.edited, d.inputs)
				}
				outcome, ok := simulators[d].Remove(scope, path, b.member, b.family.choice)
				if !ok {
					return nil
				}
				found := &Stability{Before: outcome.Before, After: outcome.After, Causes: unlisted(outcome.Causes, b.family)}
				for _, member := range migrated(b.family.blocks) {
					found.Family = append(found.Family, member.Addr.String())
				}
				return found
			}
		}
	}
	return nil
}

const maxCauses = 8

// unlisted words the causes that no member of the family lists as positional already.
func unlisted(causes []stability.Cause, f *family) []Note {
	var notes []Note
	for _, c := range causes {
		listed := slices.ContainsFunc(f.blocks, func(b *block) bool {
			return slices.ContainsFunc(b.module.rewritten.Positional[b.Block], func(n Note) bool {
				return n.At.File == c.Range.Filename && c.Range.Start.Line <= n.At.Line && n.At.Line <= c.Range.End.Line
			})
		})
		if !listed && len(notes) < maxCauses {
			notes = append(notes, Note{Text: fmt.Sprintf("%s of %s changes when an item is removed", c.Argument, c.Block), At: finding.At(c.Range)})
		}
	}
	return notes
}
