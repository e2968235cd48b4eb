package project

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/project/terragrunt"
)

// trace is what the user's own terragrunt has left in a unit. It is zero if that has never run there.
type trace struct {
	selected string
	recorded engine.Pointer
	// listed asks the backend through the user's data folder, which takes no init. It gives nil if that fails.
	listed func() []string
}

func (p *Project) readTrace(ctx context.Context, u *terragrunt.Unit) {
	dir := u.InitialisedDir()
	if dir == "" || !p.options.allowsEngine() {
		return
	}
	w := engine.Workdir{Dir: dir, DataDir: filepath.Join(dir, ".terraform"), Environ: p.options.environ(), Timeout: p.options.Timeout}
	pointer := engine.ReadPointer(w.DataDir)
	p.traces.LoadOrStore(u, trace{recorded: pointer, selected: engine.SelectedWorkspace(w.DataDir), listed: sync.OnceValue(func() []string {
		names := []string{"tofu", "terraform"}
		if pointer.ByTerraform {
			slices.Reverse(names)
		}
		w.Binary, _ = engine.Find(cmp.Or(p.options.Engine, names[0]), names[1]) // Without one, the listing fails.
		listed, _ := w.Workspaces(ctx)                                          // Then nothing is known to exist.
		return listed
	})})
}

func (p *Project) anyTraceOf(u *terragrunt.Unit) trace {
	found, _ := p.traces.Load(u)
	t, _ := found.(trace)
	return t
}

// traceOf knows of no workspace if the init had other settings than today's.
func (p *Project) traceOf(u *terragrunt.Unit) trace {
	t := p.anyTraceOf(u)
	if t.listed != nil && !u.Configures(t.recorded) {
		t.listed = nil
	}
	return t
}

// safeWorkspace is one that init can open where it might create the default, or "".
func (t trace) safeWorkspace() string {
	if t.listed == nil || !engine.InitMayCreate(t.recorded.Type) || t.exists(engine.DefaultWorkspace) {
		return ""
	}
	listed := append([]string{t.selected}, t.listed()...)
	if at := slices.IndexFunc(listed, func(name string) bool { return name != "" && name != engine.DefaultWorkspace }); at >= 0 {
		return listed[at]
	}
	return ""
}

// exists reports whether a workspace is known to have state.
func (t trace) exists(workspace string) bool {
	switch {
	case t.listed == nil:
		return false
	case workspace != engine.DefaultWorkspace:
		return t.selected == workspace || slices.Contains(t.listed(), workspace)
	case t.recorded.Type == "cloud": // Its block names the workspace.
		return true
	}
	// The default is always listed, and an init under TF_WORKSPACE leaves no trace. With no other, it has opened the default.
	return len(t.listed()) == 1
}
