package transform

import (
	"context"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/pin"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// positions is what still follows a position once the blocks have their keys.
type positions struct {
	pin.Request
	// deployments are those of the request's environments.
	deployments []*deployment
	// pins is nil until they are asked for.
	pins *pin.Result
	// byFamily is nil until it is asked for.
	byFamily map[*family][]*flow.Use
}

// followPositions finds the uses of positions in the rewritten text.
func (r *run) followPositions(ctx context.Context) error {
	p := &positions{Request: r.pinRequest()}
	for _, root := range r.roots {
		if root.Tree == nil || root.Err != nil {
			continue
		}
		keyed, err := p.Loader.Retree(root.Tree, nil)
		if err != nil {
			return err
		}
		if !flow.Suspect(keyed, r.treatment) {
			continue
		}
		for _, d := range r.deploymentsOf(ctx, root) {
			own := p.add(d, keyed, pin.Environment{Inputs: d.inputs, Sampled: r.guesses(root, d) || root.deployments == nil})
			if !root.Library || d.State != nil {
				continue
			}
			if inputs, filled := withItems(own, d.inputs); filled {
				p.add(d, keyed, pin.Environment{Inputs: inputs, Sampled: true, Guessed: true})
			}
		}
	}
	scopes := make([]*eval.Scope, len(p.Environments))
	for i, e := range p.Environments {
		scopes[i] = e.Root
	}
	p.Flow = flow.Follow(scopes, r.treatment)
	r.positions = p
	return ctx.Err()
}

func (p *positions) add(d *deployment, keyed *config.Tree, e pin.Environment) *eval.Scope {
	e.Root = e.Evaluate(keyed, e.Inputs)
	p.Environments, p.deployments = append(p.Environments, e), append(p.deployments, d)
	return e.Root
}

// withItems stands in for the callers of a published module, which fill the lists that are empty by default.
func withItems(module *eval.Scope, inputs eval.Options) (_ eval.Options, filled bool) {
	samples, variables := trial.Filled(module, nil), map[string]cty.Value{}
	maps.Copy(variables, inputs.Variables)
	for name := range module.Tree.Module.Variables {
		ref := config.Ref{Kind: config.ToVariable, Name: name}
		if v := module.Value(ref); v.IsSequence() && v.Len() == 0 && samples.Value(ref).Known() {
			variables[name], filled = samples.Value(ref).Cty(), true
		}
	}
	inputs.Variables = variables
	return inputs, filled
}

// deploymentsOf reads a root's environments only to pin it, or where that takes no engine call. Else samples stand in.
func (r *run) deploymentsOf(ctx context.Context, root *root) []*deployment {
	if root.deployments == nil && (r.options.Pin || r.scanning) {
		r.readEnvironments(ctx, root)
	}
	if root.deployments == nil {
		return []*deployment{{Environment: &project.Environment{}, root: root}}
	}
	return root.deployments
}

func (r *run) treatment(keyed *config.Module, declared *config.Block) flow.Treatment {
	m, s := r.byDir[keyed.Dir], r.selected
	switch {
	case m == nil && r.options.Pin && len(s.only) == 0:
		return flow.Foreign
	case m == nil || !m.concerned:
		return flow.Excluded
	case declared == nil && (len(s.only) > 0 || s.excludesAllOf(m)):
		return flow.Excluded
	case declared == nil:
		return flow.Followed
	}
	original := m.Blocks[declared.Addr]
	switch b := r.blocks[original]; {
	case s.excludes(&block{Block: original, module: m}) != nil:
		return flow.Excluded
	case b != nil && b.status == Left:
		return flow.Positional
	}
	return flow.Followed
}

// excludesAllOf reports whether the user has excluded every block of a module, and so its locals too.
func (s *selection) excludesAllOf(m *module) bool {
	return len(m.Ordered) > 0 && !slices.ContainsFunc(m.Ordered, func(b *config.Block) bool { return s.excludes(&block{Block: b, module: m}) == nil })
}

// blockOf is the positional block that a use stands in, or the first one that takes its items from the use's local; or nil.
func (r *run) blockOf(use *flow.Use) *block {
	m := r.byDir[use.Module.Dir]
	if m == nil {
		return nil
	}
	if use.Block != nil {
		return r.blocks[m.Blocks[use.Block.Addr]]
	}
	for _, b := range migrated(m.blocks) {
		if keyed := use.Module.Blocks[b.Addr]; keyed.ForEach != nil && slices.Contains(use.Module.Reach(keyed.ForEach.Expr), use.Declaration) {
			return b
		}
	}
	return nil
}

// locate is where a use stands in the text as it was read.
func (r *run) locate(use *flow.Use) Location {
	m, at := r.byDir[use.Module.Dir], finding.At(use.Node.Range())
	if m == nil || m.Module == use.Module {
		return at
	}
	original, fallback := syntax.Expr(nil), Location{File: at.File}
	if use.Block == nil {
		_, original = config.Node{Tree: m.callers[0].tree, Ref: use.Declaration}.Definition()
	} else {
		declared := m.Blocks[use.Block.Addr]
		fallback = declared.At()
		named := func(b *config.Block) []syntax.Argument {
			return slices.DeleteFunc(syntax.Arguments(b.Body), func(s syntax.Argument) bool { return s.Name != use.Attribute.Name })
		}
		nth := slices.IndexFunc(named(use.Block), func(s syntax.Argument) bool { return s.Attribute == use.Attribute.Attribute })
		if all := named(declared); nth >= 0 && nth < len(all) {
			original = all[nth].Expr
		}
	}
	if b := r.blockOf(use); original == nil && b != nil {
		return b.At()
	}
	if original == nil {
		return fallback
	}
	was, is := original.Range(), use.Attribute.Expr.Range()
	if is.Start.Line != at.Line && was.End.Line-was.Start.Line == is.End.Line-is.Start.Line {
		return Location{File: was.Filename, Line: was.Start.Line + at.Line - is.Start.Line, Column: 1}
	}
	return finding.At(was)
}

// live lists the uses that follow a position after this run.
func (r *run) live() []*flow.Use {
	pinned := r.pinnedUses()
	return slices.DeleteFunc(slices.Clone(r.positions.Flow.Uses), func(use *flow.Use) bool { return use.IsPinned() || pinned[use] })
}

// liveIn lists the uses in the members of a family that follow a position after this run.
func (r *run) liveIn(f *family) []*flow.Use {
	p := r.positions
	if p.byFamily == nil {
		p.byFamily = map[*family][]*flow.Use{}
		for _, use := range r.live() {
			if b := r.blockOf(use); b != nil {
				p.byFamily[b.family] = append(p.byFamily[b.family], use)
			}
		}
	}
	return p.byFamily[f]
}

func (r *run) readsInStep(f *family) bool {
	return slices.ContainsFunc(r.liveIn(f), func(use *flow.Use) bool { return use.Route == flow.Parallel })
}

// describePositions adds what follows a position to the migrated blocks. For any other use it gives a hazard.
func (r *run) describePositions(described map[*block]*Block) []Hazard {
	var hazards []Hazard
	for _, use := range r.live() {
		note, refusal := Note{Text: use.Describe(), At: r.locate(use)}, r.refusalOf(use)
		if b := r.blockOf(use); b != nil && b.status == Migrated && (use.Taken || use.Route != flow.Constant) {
			own := described[b]
			own.PinHelps = own.PinHelps || !r.options.Pin && use.Route != flow.Parallel && use.Taken && refusal == ""
			if r.options.Pin && refusal != "" {
				note.Text += ", and is not pinned: " + refusal
			}
			if !slices.ContainsFunc(own.Positional, func(n Note) bool { return n.Text == note.Text && n.At.Line == note.At.Line }) {
				own.Positional = append(own.Positional, note)
			}
		} else if use.Route != flow.Parallel && use.Taken {
			hazard := Hazard{
				Rule: "position-as-data", Address: use.Declaration.String(), At: note.At,
				Cause: note.Text + ", so an edit of the list changes other items", Remedy: "run `tfmod migrate --pin`, which writes today's choices down",
			}
			if refusal != "" {
				hazard.Remedy = "write the choice into each item; it is not pinned: " + refusal
			}
			hazards = append(hazards, hazard)
		}
	}
	for use := range r.pinnedUses() {
		if b := r.blockOf(use); b != nil && b.status == Migrated {
			described[b].Pinned = true
		}
	}
	return hazards
}
