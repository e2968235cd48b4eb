package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/suggest"
)

// The engines have no read-only mode: a command that opens a missing state may lock and create it.
// So each command that opens one first passes a check in this file, or in gate_init.go. Those of terragrunt do so in the stand-in.

// backend is the type that a command other than init will reach.
func (w Workdir) backend() string { return cmp.Or(ReadPointer(w.DataDir).Type, "local") }

func (w Workdir) workspace() string { return cmp.Or(w.Workspace, DefaultWorkspace) }

func (w Workdir) isNamed() bool { return w.workspace() != DefaultWorkspace }

func (w Workdir) isDeployed() bool { return slices.Contains(w.Deployed, w.workspace()) }

// deployedName is a named workspace that is deployed, this one before others; or "".
func (w Workdir) deployedName() string {
	if w.isNamed() && w.isDeployed() {
		return w.Workspace
	}
	if i := slices.IndexFunc(w.Deployed, func(name string) bool { return name != DefaultWorkspace }); i >= 0 {
		return w.Deployed[i]
	}
	return ""
}

// hasUsedOthers reports whether the user's own commands run or ran in a named workspace. No selection is recorded until it changes.
func (w Workdir) hasUsedOthers() bool {
	return w.hasSwitched || cmp.Or(w.selected, w.getenv("TF_WORKSPACE"), DefaultWorkspace) != DefaultWorkspace ||
		paths.Exists(filepath.Join(w.DataDir, selectionFile)) || paths.Exists(filepath.Join(w.DataDir, namedInitFile))
}

// mayOpen refuses a workspace whose state is not known to exist. It takes no earlier list, since one may have been deleted meanwhile.
func (w Workdir) mayOpen(ctx context.Context) error {
	if !w.isNamed() && !InitMayCreate(w.backend()) {
		return nil
	}
	listed, err := w.workspacesSeen(ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(listed, w.workspace()) {
		return w.explainUnlisted(ctx, listed)
	}
	if !w.isNamed() && traitsOf(w.backend()).createsDefault {
		if !w.isDeployed() {
			return w.checkInitOpenedDefault(listed)
		}
		if doubt := w.doubtOfInit(); doubt != "" {
			return w.wouldWrite(doubt, fmt.Sprintf("run `%s init -reconfigure` yourself", w.Name()))
		}
	}
	pointer := ReadPointer(w.DataDir)
	if err := w.checkNoFolder(pointer.Type, pointer.Text("prefix")); err != nil {
		return err
	}
	name, prefix := pointer.RemoteWorkspaces()
	if pointer.Type == "remote" && name != "" {
		return w.checkRemoteName(ctx, name)
	}
	return w.checkPrefix(prefix)
}

// MayHaveCreatedDefault reports whether a pull that has found nothing has probably left an empty state.
func (w Workdir) MayHaveCreatedDefault() bool {
	return !w.isNamed() && createsDefaultUnchecked(w.backend())
}

// explainUnlisted does not take a workspace for missing if only the credentials that a wrapper picks for it cannot see it.
func (w Workdir) explainUnlisted(ctx context.Context, listed []string) error {
	if w.listsAs(ctx) != DefaultWorkspace {
		all, err := w.Workspaces(ctx)
		if err != nil {
			return err
		}
		if slices.Contains(all, w.Workspace) {
			return w.wouldWrite(fmt.Sprintf("the wrapper lists the workspace %q in others but not in itself, where the engine would create it", w.Workspace),
				"allow its credentials to list the workspaces, or "+exportState)
		}
	}
	return NoSuchWorkspace(w.Dir, w.workspace(), listed)
}

// doubtOfInit is what tfmod's own init has noted of its settings, until the user has run another.
func (w Workdir) doubtOfInit() string {
	file := filepath.Join(w.DataDir, namedInitFile)
	if info, err := os.Stat(file); err != nil || ReadPointer(w.DataDir).Written.After(info.ModTime()) {
		return ""
	}
	text, _ := config.ReadFile(file) // It was there just now.
	return string(text)
}

// checkNoFolder refuses the name under which gcs lists the folder of its prefix.
func (w Workdir) checkNoFolder(backend, prefix string) error {
	if backend != "gcs" || !w.isNamed() || path.Base(prefix) != w.Workspace+".tfstate" {
		return nil
	}
	return w.wouldWrite(fmt.Sprintf("the workspace %q may only be the folder of the backend's prefix, and asking for its state would create that", w.Workspace),
		fmt.Sprintf("pass --absent %s, and give an environment of that name workspace=default; if it is a workspace, %s", w.Workspace, exportState))
}

// checkInitOpenedDefault goes by the init, which has opened some workspace. If no other can have been meant, that was the default.
func (w Workdir) checkInitOpenedDefault(listed []string) error {
	pointer := ReadPointer(w.DataDir)
	switch {
	case len(listed) > 1 || hidesWorkspaces(pointer.Type, pointer.Text) || w.hasUsedOthers():
		return w.wouldWrite(
			fmt.Sprintf("the %q backend does not tell whether the default workspace has state, and asking for that state would create it", w.backend()),
			"if it is not deployed, pass --absent default; if it is, run tfmod on this root alone with --env default")
	case pointer.Type == "kubernetes" && w.mayLeadElsewhere(pointer):
		return w.wouldWrite("the cluster or the namespace comes from a variable or a kubeconfig that may have changed since init, and elsewhere asking for the state would create it",
			"check the current context, and pass --env default; or set config_context and namespace in the backend")
	}
	return nil
}

// hidesWorkspaces recognises a backend that stores its states under a clean path, and lists them by the one that it was given.
func hidesWorkspaces(backend string, setting func(name string) string) bool {
	var listed string
	switch backend {
	case "gcs":
		listed = strings.TrimSuffix(strings.TrimLeft(setting("prefix"), "/"), "/") + "/" + StateFile
	case "s3":
		listed = setting("workspace_key_prefix") + "/" + DefaultWorkspace + "/" + cmp.Or(setting("key"), StateFile)
	default:
		return false
	}
	return listed != path.Clean(listed)
}

// open runs a command that opens the workspace's state.
func (w Workdir) open(ctx context.Context, run func(Workdir) ([]byte, error)) (output []byte, err error) {
	w.Workspace = w.workspace()
	if err := w.checkWrapperToOpen(ctx); err != nil {
		return nil, err
	}
	if err := w.mayOpen(ctx); err != nil {
		return nil, err
	}
	pointer, changed, err := w.forReading(ctx)
	if err != nil {
		return nil, err
	}
	if !changed {
		return w.reading(func() ([]byte, error) { return run(w) })
	}
	err = w.withPointer(ctx, pointer, func(private Workdir) error {
		output, err = run(private)
		return err
	})
	return output, w.explainUnwritable(err)
}

// forReading gives the settings that keep the backend from writing when the workspace is opened, if it needs any.
// The engines take a pointer as it is while the block has its hash.
func (w Workdir) forReading(ctx context.Context) (_ Pointer, changed bool, err error) {
	p := ReadPointer(w.DataDir)
	switch {
	case p.Type == "consul" && w.isNamed(): // It would take the lock.
		return p.set("lock", json.RawMessage("false")), true, nil
	case p.hasCloudTags(): // It would add tags and their bindings.
		return p.set("workspaces", fmt.Appendf(nil, `{"name": %q}`, w.Workspace)), true, nil
	case w.mayCreateTable(ctx, p):
		return p.skippingCreation(), true, nil
	case p.Type == "kubernetes":
		p, err = w.unwritable(ctx, p)
		return p, true, err
	}
	return p, false, nil
}

// withPointer runs do with a private data folder that has the same providers and modules, and another backend.
func (w Workdir) withPointer(ctx context.Context, pointer Pointer, do func(Workdir) error) error {
	if err := w.checkWrapper(ctx); err != nil {
		return err
	}
	_, err := w.reading(func() ([]byte, error) {
		return nil, InScratch(func(dataDir string) error {
			for _, name := range []string{"providers", "modules"} {
				_ = os.Symlink(filepath.Join(w.DataDir, name), filepath.Join(dataDir, name)) // The engine says what it misses.
			}
			if err := pointer.write(dataDir); err != nil {
				return err
			}
			w.DataDir = dataDir
			return do(w)
		})
	})
	return err
}

const (
	exportState = "export the state with `state pull`, and pass it with --state or --state-dir"
	nothingRead = "no state was read: "
)

func (w Workdir) wouldWrite(cause, remedy string) error {
	return &finding.Reason{Code: finding.CodeWouldWrite, Cause: nothingRead + cause, Remedy: remedy, At: finding.Location{File: w.Dir}}
}

// NoSuchWorkspace is the error for a workspace that the backend does not list.
func NoSuchWorkspace(dir, workspace string, known []string) error {
	return &finding.Reason{
		Code: finding.CodeNoState, Cause: fmt.Sprintf("there is no state for the workspace %q", workspace) + suggest.DidYouMean(workspace, known), At: finding.Location{File: dir},
		Remedy: fmt.Sprintf("name one that exists (%s), or pass its state with --state", strings.Join(known, ", ")),
	}
}
