package project

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/state"
)

const (
	defaultStateFile    = "terraform.tfstate"
	defaultWorkspaceDir = "terraform.tfstate.d"
	maxStdin            = 1 << 30
)

// store is where a root keeps the state of its workspaces.
type store struct {
	workspaces []string
	// files holds state files by workspace or environment. If it is nil, the engine has the state.
	files    map[string]string
	exported bool // The files are copies in Options.StateDir.
	err      *finding.Reason
}

// origin is where an environment's state came from; with no file and no text, from the backend.
type origin struct {
	file     string
	text     []byte
	supplied bool // Not from the backend that the root is initialised for.
}

func (r *Root) openStore(ctx context.Context, declared []declaration) store {
	p := r.project
	if files := p.exportedStates(r.Dir); len(files) > 0 {
		return store{workspaces: slices.Sorted(maps.Keys(files)), files: files, exported: true}
	}
	files, local := r.localStates()
	switch selected := []string{r.selectedWorkspace()}; {
	case r.stateless():
		// The default workspace always exists, so only its state shows that it is used beside others.
		if len(files) > 1 && !exists(files[engine.DefaultWorkspace]) {
			delete(files, engine.DefaultWorkspace)
		}
		if len(files) == 0 || !local {
			return store{workspaces: selected}
		}
	case local:
	case len(declared) > 0 && !slices.ContainsFunc(declared, func(d declaration) bool { return d.Name != "" || d.State == "" }):
		// --state is for those who cannot or will not let tfmod reach the backend.
		if r.readsWorkspace() {
			p.note(r.Dir, "this root reads terraform.workspace, and only the state given by --state is checked; declare an environment for each other workspace")
		}
		return store{}
	case len(declared) > 0 && !r.isInitialised() && !slices.ContainsFunc(declared, func(d declaration) bool { return d.State == "" && len(d.BackendConfig) == 0 }):
		return store{}
	default:
		workspaces, err := r.remoteWorkspaces(ctx)
		if err != nil || len(workspaces) == 0 {
			workspaces = selected
		}
		return store{workspaces: workspaces, err: reasonOf(err)}
	}
	return store{workspaces: slices.Sorted(maps.Keys(files)), files: files}
}

// workspaceFiles lists the state files of a local backend. That of the default workspace need not exist.
func workspaceFiles(defaultFile, workspaceDir string) map[string]string {
	files := map[string]string{engine.DefaultWorkspace: defaultFile}
	entries, _ := os.ReadDir(workspaceDir) // Most roots have no further workspaces.
	for _, entry := range entries {
		if !entry.Type().IsRegular() && isWorkspaceName(entry.Name()) && entry.Name() != engine.DefaultWorkspace {
			files[entry.Name()] = filepath.Join(workspaceDir, entry.Name(), defaultStateFile)
		}
	}
	return files
}

// exportedStates lists the files for a root in the state folder.
func (p *Project) exportedStates(dir string) map[string]string {
	if p.options.StateDir == "" || !within(p.Top, dir) {
		return nil
	}
	folder := filepath.Join(resolve(p.cwd, p.options.StateDir), relative(p.Top, dir))
	files := workspaceFiles(filepath.Join(folder, defaultStateFile), filepath.Join(folder, defaultWorkspaceDir))
	if !exists(files[engine.DefaultWorkspace]) {
		files[engine.DefaultWorkspace] = folder + ".tfstate"
	}
	entries, _ := os.ReadDir(folder) // The folder need not cover every root.
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".tfstate")
		// Beside a subfolder's root, NAME.tfstate is that root's state.
		if ok && entry.Name() != defaultStateFile && isWorkspaceName(name) && p.files.byDir[filepath.Join(dir, name)] == nil {
			files[name] = filepath.Join(folder, entry.Name())
		}
	}
	maps.DeleteFunc(files, func(_, file string) bool { return !exists(file) })
	return files
}

// hasState reports whether the folder shows any sign of having been applied by itself.
func (p *Project) hasState(dir string) bool {
	return p.hasLocalObjects(dir) || readPointer(p.dataDir(dir)).Type != "" || len(p.exportedStates(dir)) > 0
}

// hasLocalObjects does not count the empty state that is left by a destroy, such as that of a test.
func (p *Project) hasLocalObjects(dir string) bool {
	const largestEmptyState = 64 << 10
	for _, file := range workspaceFiles(filepath.Join(dir, defaultStateFile), filepath.Join(dir, defaultWorkspaceDir)) {
		info, err := os.Stat(file)
		if err != nil {
			continue
		}
		if p.options.NoState || p.confine(file) != nil || !info.Mode().IsRegular() || info.Size() > largestEmptyState {
			return true
		}
		if _, err := state.ReadFile(file); err == nil || reasonOf(err).Code != state.CodeEmpty {
			return true
		}
	}
	return false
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
		err = e.pullFromOtherBackend(ctx)
	case s.err != nil:
		err = s.err
	case !listed:
		err = noSuchWorkspace(r.Dir, e.Workspace, s.workspaces)
	case s.files == nil:
		err = e.pull(ctx, "")
	default:
		e.origin.file = file
		if err = r.project.confine(file); err == nil {
			err = e.readLocal(ctx)
		}
	}
	if err == nil {
		err = r.checkBelongs(e)
	}
	if err != nil {
		e.State, e.StateErr = nil, reasonOf(err)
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
		return unreadable(name, err)
	}
	if len(e.origin.text) > maxStdin {
		return &finding.Reason{Code: state.CodeLimit, Cause: "standard input is larger than 1 GiB", Remedy: "check what is piped to tfmod"}
	}
	e.State, err = state.Parse(name, e.origin.text)
	return err
}

func (e *Environment) readFile() (err error) {
	e.Environment.State = e.origin.file
	e.State, err = state.ReadFile(e.origin.file)
	return err
}

// readLocal reads the root's own state file, through the engine if it is encrypted.
func (e *Environment) readLocal(ctx context.Context) error {
	e.Environment.State = e.origin.file
	info, err := os.Stat(e.origin.file)
	if os.IsNotExist(err) {
		return &finding.Reason{
			Code: state.CodeMissing, Cause: "no state was found for this root", At: at(e.root.Dir),
			Remedy: e.root.project.options.howToGiveState() + ", or use --no-state to take the moves from the configuration, or --undeployed if it is never applied",
		}
	}
	if err == nil && !info.Mode().IsRegular() { // Reading a pipe or a device might never end.
		return &finding.Reason{Code: state.CodeUnreadable, Cause: "the state is not a regular file", Remedy: e.root.project.options.howToGiveState(), At: at(e.origin.file)}
	}
	err = e.readFile()
	if err != nil && reasonOf(err).Code == state.CodeEncrypted && e.root.project.options.allowsEngine() {
		return e.pull(ctx, "")
	}
	return err
}

func noSuchWorkspace(dir, workspace string, known []string) error {
	return &finding.Reason{
		Code: state.CodeMissing, Cause: fmt.Sprintf("there is no state for the workspace %q", workspace), At: at(dir),
		Remedy: fmt.Sprintf("name one that exists (%s), or pass its state with --state", strings.Join(known, ", ")),
	}
}
