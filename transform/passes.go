package transform

import (
	"bytes"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/prove"
	"github.com/tfmod/tfmod/transform/internal/rewrite"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// runPasses rewrites, proves and plans the moves. When a pass objects to a block, the block is left
// and all starts again, so what comes out has passed as a whole.
func (r *run) runPasses(ctx context.Context) error {
	passes := []func() (left bool, err error){r.rewrite, r.prove}
	if !r.scanning {
		passes = append(passes, r.writeFrozen, func() (bool, error) { return r.planMoves(ctx) })
	}
	for next := 0; next < len(passes); {
		left, err := passes[next]()
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if next++; r.checkLimits() || left {
			next = 0
		}
	}
	return nil
}

func (r *run) rewrite() (left bool, err error) {
	r.frozen = nil
	for _, m := range r.modules {
		// These name instances in the modules below, whose blocks may have been left since.
		namesInstances := len(r.blocks) > 0 && m.hasImportsOrTests()
		if m.rewritten != nil && !namesInstances {
			continue
		}
		request := r.rewriteRequest(m)
		result := &rewrite.Result{}
		if len(request.Targets) > 0 || namesInstances {
			if result, err = rewrite.Module(request); err != nil {
				return false, err
			}
		}
		if m.rewritten == nil || !maps.EqualFunc(m.rewritten.Files, result.Files, bytes.Equal) {
			m.proof = nil
		}
		m.rewritten = result
		left = r.leaveAll(result.Obstacles) || left
	}
	return left || r.checkSharedFiles(), nil
}

func (m *module) hasImportsOrTests() bool {
	return slices.ContainsFunc(m.Files, func(f *config.File) bool { return f.Test || len(syntax.Blocks(f.Body, "import")) > 0 })
}

func (r *run) rewriteRequest(m *module) rewrite.Request {
	request := rewrite.Request{Module: m.Module, Runs: r.project.RunsOf(m.Dir), Ephemeral: m.isEphemeral, Unsure: m.isUnsure, Retarget: r.retargeter(m), Secret: m.secrecy}
	request.Linked = func(file *config.File) bool {
		return file.Path != filepath.Join(m.Dir, file.Name) || slices.ContainsFunc(r.modules, func(other *module) bool {
			return other != m && slices.ContainsFunc(other.Files, func(f *config.File) bool { return f.Path == file.Path })
		})
	}
	request.Callee = func(call addr.Block) *config.Module {
		if child := m.callers[0].tree.Child(call); child != nil {
			return child.Module
		}
		return nil
	}
	for _, b := range migrated(m.blocks) {
		request.Targets = append(request.Targets, &rewrite.Target{
			Member: b.member, Family: b.family.Family, Source: b.family.choice.Source, Key: b.family.choice.Expr(), Style: b.family.style, Large: b.isLarge(),
			Frozen: b.family.table,
		})
	}
	return request
}

// largeBlock is the number of instances from which the form of for_each shows in the time of a plan.
const largeBlock = 200

func (b *block) isLarge() bool {
	return slices.ContainsFunc(b.module.instances, func(instance trial.ModuleInstance) bool {
		return len(instance.Scope.Expand(b.Addr).Instances) > largeBlock
	})
}

func (m *module) secrecy(condition syntax.Expr) (some, all bool) {
	all = true
	for _, instance := range m.instances {
		isSecret := instance.Scope.Eval(condition).Has(eval.Secret)
		some, all = some || isSecret, all && isSecret
	}
	return some, all
}

func (m *module) isEphemeral(e syntax.Expr) bool {
	return slices.ContainsFunc(m.instances, func(instance trial.ModuleInstance) bool { return instance.Scope.Eval(e).Has(eval.Ephemeral) })
}

func (m *module) isUnsure(e syntax.Expr) bool {
	return slices.ContainsFunc(m.instances, func(instance trial.ModuleInstance) bool {
		v := instance.Scope.Eval(e)
		return !v.Known() || v.Holds(eval.Sampled) || v.Kind() != eval.Primitive && v.Len() == 0
	})
}

// checkSharedFiles leaves the blocks that edit a linked file which not all its modules want edited alike.
func (r *run) checkSharedFiles() (left bool) {
	edited := r.editedFiles()
	objections := map[*config.Block]*Reason{}
	for _, m := range r.modules {
		for _, file := range m.Files {
			wanted, changed := edited[file.Path]
			if !changed || bytes.Equal(m.rewritten.Files[file.Path], wanted) {
				continue
			}
			for _, other := range r.modules {
				for _, declared := range other.rewritten.Touched[file.Path] {
					objections[declared] = &Reason{
						Code: finding.CodeSharedFile, At: Location{File: file.Path}, Remedy: "see why the other module's block is left, or give each module its own copy of the file",
						Cause: "the file is shared through a symbolic link with " + r.name(m.Dir) + ", which cannot take the same rewrite",
					}
				}
			}
		}
	}
	return r.leaveAll(objections)
}

func (r *run) editedFiles() map[string][]byte {
	files := map[string][]byte{}
	for _, e := range r.extensions {
		maps.Copy(files, e.varFiles)
	}
	for _, m := range r.modules {
		if m.rewritten != nil {
			maps.Copy(files, m.rewritten.Files)
		}
	}
	if r.frozen != nil {
		maps.Copy(files, r.frozen.Files)
	}
	return files
}

// editedLoader sees the edited files. It stays the same while they do, so that they are parsed once.
func (r *run) editedLoader() *config.Loader {
	if files := r.editedFiles(); r.edited.loader == nil || !maps.EqualFunc(files, r.edited.files, bytes.Equal) {
		r.edited.loader, r.edited.files = r.loader.Edited(files), files
	}
	return r.edited.loader
}

func (r *run) prove() (left bool, err error) {
	loader := r.editedLoader()
	for _, m := range r.modules {
		if m.proof != nil || len(migrated(m.blocks)) == 0 {
			continue
		}
		edited, err := loader.Module(m.Dir)
		if err != nil {
			refuted := map[*config.Block]*Reason{}
			for _, b := range migrated(m.blocks) {
				refuted[b.Block] = &Reason{
					Code: finding.CodeNotProven, At: b.At(), Cause: "the rewrite is not proven: " + reasonOf(err).Cause, Remedy: "report this as a fault of tfmod",
				}
			}
			left = r.refute(refuted) || left
			continue
		}
		request := prove.Request{Old: m.Module, New: edited, Instances: m.instances, Rekeyed: m.rewritten.Rekeyed, Forecast: r.scanning}
		for _, b := range migrated(m.blocks) {
			request.Claims = append(request.Claims, prove.Claim{Member: b.member, Key: b.family.choice, Frozen: b.family.table})
		}
		proof := prove.Module(request)
		m.proof = &proof
		left = r.refute(proof.Refuted) || left
	}
	for _, root := range r.roots {
		if left || len(migrated(root.reached())) == 0 {
			continue
		}
		if root.edited, err = loader.Retree(root.Tree, nil); err != nil {
			return false, err
		}
		left = r.leaveAll(prove.Dependencies(root.Tree, root.edited, r.isMigrated))
	}
	return left, nil
}

// refute tries the next style for the families whose rewrite is not proven, and leaves their blocks if there is none.
func (r *run) refute(reasons map[*config.Block]*Reason) (changed bool) {
	retried := map[*family]bool{}
	for declared, reason := range reasons {
		if b := r.blocks[declared]; reason.Code == finding.CodeNotProven && b.family.style < rewrite.General {
			retried[b.family], b.module.rewritten, b.module.proof = true, nil, nil
		}
	}
	for f := range retried {
		f.style++
	}
	if len(retried) > 0 {
		return true
	}
	for declared := range reasons {
		// What is refuted in the general form too says nothing against the look of the others.
		for _, b := range r.blocks[declared].module.blocks {
			if b.family != nil {
				b.family.style = rewrite.ByItem
			}
		}
	}
	return r.leaveAll(reasons)
}
