package transform

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/git"
	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/pin"
)

// pin follows the positions that are left, and with Options.Pin writes down what they choose. It can be repeated.
func (r *run) pin(ctx context.Context) error {
	if err := r.followPositions(ctx); err != nil || !r.options.Pin {
		return err
	}
	if err := r.writePins(ctx); err != nil {
		return err
	}
	return r.dropKeptReplacements()
}

// dropKeptReplacements takes the objects that the pins keep out of those that the next plan was to replace.
func (r *run) dropKeptReplacements() error {
	p := r.positions
	for i, d := range p.deployments {
		outcome := p.roots[i].outcome
		if outcome == nil || len(outcome.Replacements) == 0 || d.State == nil || len(p.pins.Files) == 0 {
			continue
		}
		in := match.Input{Tree: p.pins.Trees[i], Variables: p.pins.Inputs[i].Variables, Workspace: d.Workspace, State: p.roots[i].landed(d)}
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

func (r *run) writePins(ctx context.Context) error {
	return r.writeSomePins(ctx, func(*flow.Use) bool { return true })
}

func (r *run) writeSomePins(ctx context.Context, wanted func(*flow.Use) bool) (err error) {
	p := r.positions
	for i := range p.Environments {
		r.prepareForPins(ctx, &p.Environments[i], p.roots[i], p.deployments[i])
	}
	// What stands in an example's own root has no objects to keep, and no callers to serve.
	p.Wanted = func(use *flow.Use) bool {
		return wanted(use) && slices.ContainsFunc(p.Flow.Instances(use.Module), func(c flow.Choice) bool {
			return c.Env.Scope.Call != nil || !p.roots[c.Environment].Undeployed || p.roots[c.Environment].Library
		})
	}
	p.pins, err = pin.Write(p.Request)
	return err
}

func (r *run) prepareForPins(ctx context.Context, e *pin.Environment, root *root, d *deployment) {
	if e.Guessed = root.deployments == nil || root.Undeployed || r.isPublished(root); e.Guessed {
		e.Apart = true
		return
	}
	if len(root.held) > 0 {
		e.Held = root.held[0].Cause + "; " + root.held[0].Remedy
		return
	}
	own := root.ownVarFile(d)
	e.VarFiles, e.PinFile = d.VarFiles, cmp.Or(own, filepath.Join(root.Dir, pinFileName))
	e.Apart = root.Tree.Module.Dir != root.Dir || !slices.ContainsFunc(root.deployments, func(other *deployment) bool { return root.ownVarFile(other) == "" })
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
		e.Objects = objectsIn(root.landed(d), func(i *eval.Instance) (addr.Key, bool) { return i.Key, true })
	}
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
			if c := choices[0]; r.positions.roots[c.Environment] == root && use.Route != flow.Parallel {
				tree := c.Env.Scope.Tree
				if nodes = append(nodes, tree.Mentioned(use.Term, nil)...); use.Block != nil && use.Block.Repeat() != nil {
					nodes = append(nodes, tree.Mentioned(use.Block.Repeat().Expr, nil)...)
				}
			}
		}
	}
	for node := range new(config.Graph).Closure(nodes...) {
		if node.Tree.Parent == nil && node.Ref.Kind == config.ToVariable && slices.Contains(variables, node.Ref.Name) {
			return true
		}
	}
	return false
}

// landed is an environment's state after all moves.
func (root *root) landed(d *deployment) *layout.Node {
	if root.outcome != nil && root.outcome.Landed[d.Environment] != nil {
		return root.outcome.Landed[d.Environment]
	}
	landed := layout.Of(d.State)
	layout.NewSet(layout.Statements(root.Tree)).Apply(landed)
	return landed
}

// pinned is a root with the pins that Options.Pin writes or would write, and its inputs. It reports whether there are any.
func (r *run) pinned(_ *root, d *deployment) (*config.Tree, eval.Options, bool) {
	p := r.positions
	at := slices.Index(p.deployments, d)
	// The environments have been read, so nothing waits on the context.
	if at < 0 || p.pins == nil && r.writePins(context.Background()) != nil || len(p.pins.Files) == 0 {
		return nil, eval.Options{}, false
	}
	return p.pins.Trees[at], p.pins.Inputs[at], true
}

// written is the pins that this run writes, or nil.
func (r *run) written() *pin.Result {
	if !r.options.Pin || r.positions == nil {
		return nil
	}
	return r.positions.pins
}

func (r *run) pinnedUses() map[*flow.Use]bool {
	pinned := map[*flow.Use]bool{}
	if pins := r.written(); pins != nil {
		for _, table := range pins.Tables {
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
	pins := r.written()
	if pins == nil {
		return 0
	}
	for _, m := range r.modules {
		for _, file := range m.Files {
			if src, ok := pins.Files[file.Path]; ok {
				changes[file.Path] = Change{Path: file.Path, Old: file.Src, New: src}
			}
		}
	}
	for path, old := range pins.VarFiles {
		if earlier, changed := changes[path]; changed {
			old = earlier.Old
		}
		changes[path] = Change{Path: path, Old: old, New: pins.Files[path]}
	}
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
