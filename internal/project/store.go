package project

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/backend"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/variables"
	"github.com/tfmod/tfmod/internal/state"
)

const maxStdin = 1 << 30

// store is where a root keeps the state of its workspaces.
type store struct {
	workspaces []string
	// files holds state files by workspace or environment. If it is nil, the engine has the state.
	files    map[string]string
	exported bool // The files are copies in Options.StateDir.
	err      *finding.Reason
}

// origin is where an environment's state came from. Its text is kept if it cannot be read again as it is.
type origin struct {
	file     string
	text     []byte
	supplied bool // Not from the backend that the root is initialised for.
	// location is that of a backend that was read by its configuration, and workspaces are those that it has.
	location   string
	workspaces []string
}

func (r *Root) openStore(ctx context.Context, declared []declaration) store {
	p := r.project
	if files := p.exportedStates(r.Dir); len(files) > 0 {
		return store{workspaces: slices.Sorted(maps.Keys(files)), files: files, exported: true}
	}
	files, local := r.localStates(nil)
	switch selected := []string{p.selectedWorkspace(r.Dir)}; {
	case r.stateless():
		// The default workspace always exists, so only its state shows that it is used beside others.
		if len(files) > 1 && !paths.Exists(files[engine.DefaultWorkspace]) {
			delete(files, engine.DefaultWorkspace)
		}
		if len(files) == 0 || !local {
			return store{workspaces: selected}
		}
	case local:
	case len(declared) > 0 && !slices.ContainsFunc(declared, func(d declaration) bool { return d.Name != "" || d.State == "" }):
		// --state is for those who cannot or will not let tfmod reach the backend.
		if backend.ReadsWorkspace(r.Tree) {
			p.note(r.Dir, "this root reads terraform.workspace, and only the state given by --state is checked; declare an environment for each other workspace")
		}
		return store{}
	case len(declared) > 0 && !r.isInitialised() && !slices.ContainsFunc(declared, func(d declaration) bool { return d.State == "" && len(d.BackendConfig) == 0 }):
		return store{}
	default:
		workspaces, err := r.remoteWorkspaces(ctx)
		if err != nil {
			workspaces = selected
		}
		return store{workspaces: workspaces, err: reasonOf(err)}
	}
	return store{workspaces: slices.Sorted(maps.Keys(files)), files: files}
}

func (r *Root) pointer() engine.Pointer { return engine.ReadPointer(r.project.dataDir(r.Dir)) }

func (r *Root) isInitialised() bool { return r.Terragrunt || r.pointer().Type != "" }

func (r *Root) backendType() string {
	if r.unit != nil && r.unit.BackendType() != "" {
		return r.unit.BackendType()
	}
	return backend.Type(r.Tree.Module, r.pointer())
}

// localStates lists the state files by workspace, unless only the engine can find the state.
// Without settings, those that the root is initialised with apply.
func (r *Root) localStates(settings backend.Settings) (map[string]string, bool) {
	if file := r.stateFlag(); file != "" && settings == nil {
		return map[string]string{r.project.selectedWorkspace(r.Dir): file}, true
	}
	if r.unit != nil {
		own, err := r.project.Loader.Module(r.Dir)
		return r.unit.LocalStates(r.Tree.Module.Backend != nil || err == nil && own.Backend != nil)
	}
	if r.backendType() != "local" {
		return nil, false
	}
	if recorded := r.pointer(); settings == nil && recorded.Type == "local" {
		settings = backend.Recorded(recorded)
	}
	file, workspaceDir, known := backend.LocalPaths(r.Tree.Module, settings)
	switch {
	case !known:
		return nil, false
	case r.project.confine(workspaceDir) != nil:
		return engine.WorkspaceFiles(workspaceDir, ""), true // Reading it gives the refusal.
	}
	return engine.WorkspaceFiles(file, workspaceDir), true
}

// stateFlag is the file that -state gives the root's plan, or "". Only the local backend heeds that.
func (r *Root) stateFlag() string {
	dir, file := r.Dir, engine.StateFlag(variables.CLIArgs(r.project.options.getenv))
	if r.unit != nil {
		file = cmp.Or(r.unit.StateFlag(), file)
	}
	if file == "" || r.backendType() != "local" {
		return ""
	}
	if r.unit != nil {
		dir = r.unit.WorkingDirs()[0]
	}
	return paths.Resolve(dir, file)
}

// exportedStates lists the files for a root in the state folder.
func (p *Project) exportedStates(dir string) map[string]string {
	if p.options.StateDir == "" || !paths.Within(p.Top, dir) {
		return nil
	}
	folder := filepath.Join(paths.Resolve(p.cwd, p.options.StateDir), paths.Relative(p.Top, dir))
	return backend.Exported(folder, func(name string) bool { return p.files.ByDir[filepath.Join(dir, name)] != nil })
}

// hasState reports whether the folder shows any sign of having been applied by itself.
func (p *Project) hasState(dir string) bool {
	return p.hasLocalObjects(dir) || engine.ReadPointer(p.dataDir(dir)).Type != "" || len(p.exportedStates(dir)) > 0
}

func (p *Project) hasLocalObjects(dir string) bool {
	mayRead := func(file string) bool { return !p.options.NoState && p.confine(file) == nil }
	return slices.ContainsFunc(slices.Collect(maps.Values(engine.DefaultFiles(dir))), func(file string) bool { return backend.MayHoldObjects(file, mayRead) })
}

func (e *Environment) readState(ctx context.Context, d declaration, s store) {
	r := e.root
	var err error
	switch file, listed := s.files[e.Workspace], slices.Contains(s.workspaces, e.Workspace); {
	case d.State == "-":
		err = e.readStdin()
	case d.State != "":
		e.origin = origin{file: d.State, supplied: true}
		err = e.readFile()
	case s.exported && file != "" && (len(d.BackendConfig) == 0 || e.Name == e.Workspace):
		e.origin = origin{file: file, supplied: e.Name != e.Workspace}
		err = e.readFile()
	case len(d.BackendConfig) > 0:
		e.origin.supplied = true
		err = e.readOtherBackend(ctx, d)
	case s.err != nil:
		err = s.err
	case !listed:
		err = engine.NoSuchWorkspace(r.Dir, e.Workspace, s.workspaces)
	case s.files == nil:
		err = e.pullOwn(ctx)
	default:
		err = e.readLocal(ctx, file)
	}
	if err == nil {
		if err = backend.CheckBelongs(e.State, r.Tree, r.extraMoved, r.project.name(r.Dir), cmp.Or(e.origin.file, r.Dir)); err != nil {
			e.Foreign = e.State
		}
	}
	if err != nil {
		e.State, e.StateErr = nil, reasonOf(err)
	}
	if read := cmp.Or(e.State, e.Foreign); read != nil && read.Lineage != "" {
		e.Revision = fmt.Sprintf("%s/%d", read.Lineage, read.Serial)
	}
}

func (e *Environment) readStdin() (err error) {
	const name = "standard input"
	stdin := e.root.project.options.Stdin
	if stdin == nil {
		stdin = os.Stdin
	}
	e.Environment.State, e.origin.supplied = name, true
	if e.origin.text, err = io.ReadAll(io.LimitReader(stdin, maxStdin+1)); err != nil {
		return paths.Unreadable(name, err)
	}
	if len(e.origin.text) > maxStdin {
		return &finding.Reason{Code: finding.CodeLimit, Cause: "standard input is larger than 1 GiB", Remedy: "check what is piped to tfmod"}
	}
	e.State, err = state.Parse(name, e.origin.text)
	return err
}

func (e *Environment) readFile() (err error) {
	e.Environment.State = e.origin.file
	e.root.project.seen.Stamp(e.origin.file)
	e.State, err = state.ReadFile(e.origin.file)
	return err
}

// readLocal reads the root's own state file, through the engine if it is encrypted.
func (e *Environment) readLocal(ctx context.Context, file string) error {
	if err := e.root.project.confine(file); err != nil {
		return err
	}
	e.origin.file, e.Environment.State = file, file
	info, err := os.Stat(e.origin.file)
	if os.IsNotExist(err) {
		return &finding.Reason{
			Code: finding.CodeNoState, Cause: "no state was found for this root", At: at(e.root.Dir),
			Remedy: e.root.project.options.howToGiveState() + ", or use --no-state to take the moves from the configuration, or --undeployed if it is never applied",
		}
	}
	if err == nil && !info.Mode().IsRegular() { // Reading a pipe or a device might never end.
		return &finding.Reason{Code: finding.CodeUnreadableState, Cause: "the state is not a regular file", Remedy: e.root.project.options.howToGiveState(), At: at(e.origin.file)}
	}
	err = e.readFile()
	if err != nil && reasonOf(err).Code == finding.CodeEncryptedState && e.root.project.options.allowsEngine() && len(e.BackendConfig) == 0 && e.root.stateFlag() == "" {
		if r := e.root; r.project.options.Init && !r.isInitialised() && r.Tree.Module.Backend != nil {
			if err := r.initialise(ctx); err != nil {
				return err
			}
		}
		return e.pullOwn(ctx)
	}
	return err
}
