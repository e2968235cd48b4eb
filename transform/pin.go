package transform

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/git"
	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/statetree"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/pin"
)

// pin follows the positions that are left, and with Options.Pin writes down what they choose. It can be repeated.
func (r *run) pin(ctx context.Context) error {
	if err := r.followPositions(ctx); err != nil || !r.options.Pin {
		return err
	}
	if err := r.writePins(ctx, everyUse); err != nil {
		return err
	}
	return r.dropKeptReplacements()
}

// dropKeptReplacements takes the objects that the pins keep out of those that the next plan was to replace.
func (r *run) dropKeptReplacements() error {
	p := r.positions
	for i, d := range p.deployments {
		outcome := d.root.outcome
		if outcome == nil || len(outcome.Replacements) == 0 || d.State == nil || len(p.pins.Files) == 0 {
			continue
		}
		in := match.Input{Tree: p.pins.Trees[i], Variables: p.pins.Inputs[i].Variables, Workspace: d.Workspace, State: d.landed()}
		found, err := match.Forecast(in, d.State, func(*config.Tree, *config.Block) bool { return true })
		if err != nil {
			return err
		}
		replaced := map[string]bool{}
		for _, replacement := range found {
			replaced[replacement.At.String()] = true
		}
		outcome.Replacements = slices.DeleteFunc(outcome.Replacements, func(old Replacement) bool { return old.Environment == d.Name && !replaced[old.Address] })
	}
	return nil
}

func (r *run) pinRequest() pin.Request {
	return pin.Request{Loader: r.editedLoader(), Edited: r.editedFiles(), Top: r.project.Top}
}

func everyUse(*flow.Use) bool { return true }

func (r *run) writePins(ctx context.Context, wanted func(*flow.Use) bool) (err error) {
	p := r.positions
	for i, d := range p.deployments {
		r.prepareForPins(ctx, &p.Environments[i], d)
	}
	// What stands in an example's own root has no objects to keep, and no callers to serve.
	p.Wanted = func(use *flow.Use) bool {
		return wanted(use) && slices.ContainsFunc(p.Flow.Instances(use.Module), func(c flow.Choice) bool {
			root := p.deployments[c.Environment].root
			return c.Env.Scope.Call != nil || !root.Undeployed || root.Library
		})
	}
	p.pins, err = pin.Write(p.Request)
	return err
}

func (r *run) prepareForPins(ctx context.Context, e *pin.Environment, d *deployment) {
	root := d.root
	if e.Guessed = root.deployments == nil || root.Undeployed || root.isPublished(); e.Guessed {
		e.Apart = true
		return
	}
	if len(root.held) > 0 {
		e.Held = root.held[0].Cause + "; " + root.held[0].Remedy
		return
	}
	own := d.ownVarFile()
	e.VarFiles, e.PinFile = d.VarFiles, cmp.Or(own, filepath.Join(root.Dir, pinFileName))
	e.Apart = root.Tree.Module.Dir != root.Dir || !slices.ContainsFunc(root.deployments, func(other *deployment) bool { return other.ownVarFile() == "" })
	if !e.Apart && len(root.deployments) == 1 && len(d.VarFiles) > 0 {
		e.Apart = r.decidesPins(root, slices.Collect(maps.Keys(d.Variables))) && !isIgnored(ctx, e.PinFile)
	}
	// Pins that are not in a var file of this environment alone would reach one whose values have not been read.
	unseen, _ := root.Unseen(ctx) // An error has held the root back already.
	for _, u := range unseen {
		read := slices.ContainsFunc(root.deployments, func(other *deployment) bool { return other.unseen != nil && other.unseen.File == u.File })
		if (own == "" || !e.Apart) && !read && r.decidesPins(root, u.Sets) {
			e.Held = u.What + " points to an environment that may choose otherwise; " + u.Remedy
		}
	}
	if r.options.Pin && d.State != nil {
		e.Objects = objectsIn(d.landed(), ownKey)
	}
}

// pinFileName is the var file for the pins of an environment that has none of its own.
const pinFileName = "pins.auto.tfvars"

// ownVarFile is the last var file that an environment reads and no other does, unless every one would load it unasked.
func (d *deployment) ownVarFile() string {
	for _, file := range slices.Backward(d.VarFiles) {
		automatic := filepath.Dir(file) == d.root.Dir && config.IsAutomaticVarFile(filepath.Base(file))
		if !automatic && !slices.ContainsFunc(d.root.deployments, func(other *deployment) bool {
			return other != d && other.unseen == nil && slices.Contains(other.VarFiles, file)
		}) {
			return file
		}
	}
	return ""
}

// isIgnored reports whether git would leave a file out of a commit, and so out of every other checkout.
func isIgnored(ctx context.Context, path string) bool {
	top := git.Top(filepath.Dir(path))
	if top == "" {
		return false
	}
	repository, err := git.Open(ctx, top)
	if err != nil {
		return false
	}
	_, err = repository.Run(ctx, "--no-literal-pathspecs", "check-ignore", "--quiet", "--", path)
	return err == nil
}

// decidesPins reports whether one of a root's variables has a say in what a position chooses.
func (r *run) decidesPins(root *root, variables []string) bool {
	var nodes []config.Node
	for _, use := range r.positions.Flow.Uses {
		for choices := range use.ByScope() {
			if c := choices[0]; r.positions.deployments[c.Environment].root == root && use.Route != flow.Parallel {
				tree := c.Env.Scope.Tree
				if nodes = append(nodes, tree.Mentioned(use.Term, nil)...); use.Block != nil && use.Block.Repeat() != nil {
					nodes = append(nodes, tree.Mentioned(use.Block.Repeat().Expr, nil)...)
				}
			}
		}
	}
	return len(neededVariables(nodes, variables)) > 0
}

// landed is an environment's state after all moves.
func (d *deployment) landed() *statetree.Node {
	if outcome := d.root.outcome; outcome != nil && outcome.Landed[d.Environment] != nil {
		return outcome.Landed[d.Environment]
	}
	landed := statetree.Of(d.State)
	layout.NewSet(layout.Statements(d.root.Tree)).Apply(landed)
	return landed
}

// pinnedUses holds those whose pins this run writes.
func (r *run) pinnedUses() map[*flow.Use]bool {
	pinned := map[*flow.Use]bool{}
	if r.options.Pin {
		for _, table := range r.positions.pins.Tables {
			for _, use := range table.Uses {
				pinned[use] = true
			}
		}
	}
	return pinned
}

// refusalOf says why a use cannot be pinned, as far as that is known.
func (r *run) refusalOf(use *flow.Use) string {
	if pins := r.positions.pins; pins != nil {
		return cmp.Or(pins.Refused[use], use.Obstacle)
	}
	return use.Obstacle
}

// addPins lays the pins over the other changes, and notes what was written and what could not be.
func (r *run) addPins(changes map[string]Change) (added int) {
	if !r.options.Pin {
		return 0
	}
	pins := r.positions.pins
	r.addChanges(changes, pins.Files, pins.VarFiles)
	for _, table := range pins.Tables {
		first := table.Uses[0]
		added += table.Added
		switch b := r.blockOf(first); {
		case table.New && (b == nil || b.status != Migrated):
			r.note(Note{At: r.locate(first), Text: fmt.Sprintf("%s of %s is pinned in %s", first.Attribute.Name, first.Declaration, table.Name)})
		case !table.New && table.Added > 0:
			r.note(Note{At: r.locate(first), Text: fmt.Sprintf("%s gains pins for new items: %d", table.Name, table.Added)})
		}
	}
	pinned := r.pinnedUses()
	for _, use := range r.positions.Flow.Uses {
		if why := pins.Refused[use]; why != "" && (use.IsPinned() || pinned[use]) {
			r.note(Note{At: r.locate(use), Text: fmt.Sprintf("some items of %s are not pinned: %s", use.Declaration, why)})
		}
	}
	return added
}
