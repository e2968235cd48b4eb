package moved

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/moves"
	"github.com/tfmod/tfmod/internal/project"
)

// prune deletes the blocks of tfmod's that no state needs any more. The states of the roots that call this one count too.
func (r *Result) prune(ctx context.Context, p *project.Project, root *project.Root) error {
	own, found := moves.Own(root), Root{Dir: root.Dir}
	applied := map[Location]bool{}
	for _, block := range own {
		applied[block] = true
	}
	var behind []string
	for _, user := range p.Roots {
		if len(own) == 0 || user != root && !uses(user, root.Dir) {
			continue
		}
		environments, err := everyEnvironment(ctx, user)
		if err != nil {
			return err
		}
		for _, e := range environments {
			name := fmt.Sprintf("%q", e.Name)
			if user == root {
				found.Environments = append(found.Environments, e.Environment)
			} else {
				name += " of a root that calls it"
			}
			for _, block := range moves.Unapplied(user, e) {
				if _, isOwn := applied[block]; isOwn {
					applied[block], behind = false, append(behind, name)
					found.Pending++
				}
			}
			behind = slices.Compact(behind)
		}
	}
	var changes []Change
	if found.Pruned, changes = moves.Delete(root, applied); len(behind) > 0 {
		r.Notes = append(r.Notes, Note{At: Location{File: own[0].File}, Text: fmt.Sprintf(
			"%d of tfmod's %d moves stay, since they are not applied in %s; apply them there, and prune again", len(own)-len(found.Pruned), len(own), strings.Join(behind, ", "))})
	}
	r.Roots, r.Changes = append(r.Roots, found), append(r.Changes, changes...)
	return nil
}

func uses(root *project.Root, dir string) bool {
	if root.Err != nil {
		return slices.Contains(root.Touches, dir)
	}
	for tree := range root.Tree.All() {
		if tree.Module.Dir == dir {
			return !root.Undeployed
		}
	}
	return false
}

// everyEnvironment fails if there may be one whose state was not read.
func everyEnvironment(ctx context.Context, root *project.Root) ([]*project.Environment, error) {
	if root.Err != nil {
		return nil, root.Err
	}
	environments, err := withState(ctx, root)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(environments, func(e *project.Environment) bool { return e.StateErr != nil }); i >= 0 {
		return nil, environments[i].StateErr
	}
	// Its moved blocks may lead up to tfmod's.
	if unread := root.Unchecked(environments); len(unread) > 0 {
		return nil, unread[0]
	}
	unseen, err := root.Unseen(ctx)
	if len(unseen) > 0 {
		return nil, &Reason{
			Code: finding.CodeUnseenEnvironment, At: Location{File: unseen[0].File}, Remedy: unseen[0].Remedy,
			Cause: unseen[0].What + " points to an environment whose state tfmod has not seen, and which may still need the moves",
		}
	}
	return environments, err
}
