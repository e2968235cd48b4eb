package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/suggest"
)

// The engines have no read-only mode: a command that opens a missing state may lock and create it.
// So each command that opens one first passes a check in this file. Those of terragrunt do so in the stand-in.

// backend is the type that a command other than init will reach.
func (w Workdir) backend() string { return cmp.Or(ReadPointer(w.DataDir).Type, "local") }

func (w Workdir) workspace() string { return cmp.Or(w.Workspace, DefaultWorkspace) }

func (w Workdir) isNamed() bool { return w.workspace() != DefaultWorkspace }

func (w Workdir) isDeployed() bool { return slices.Contains(w.Deployed, w.workspace()) }

// selection is the workspace in which the user's own commands run.
func (w Workdir) selection() string {
	return cmp.Or(w.selected, w.getenv("TF_WORKSPACE"), SelectedWorkspace(w.DataDir), DefaultWorkspace)
}

// mayOpen refuses a workspace whose state is not known to exist.
func (w Workdir) mayOpen(ctx context.Context) (err error) {
	if !w.isNamed() && !InitMayCreate(w.backend()) {
		return nil
	}
	listed := w.Listed
	if listed == nil {
		if listed, err = w.Workspaces(ctx); err != nil {
			return err
		}
	}
	switch unvouched := !w.isNamed() && traitsOf(w.backend()).createsDefault && !w.isDeployed(); {
	case !slices.Contains(listed, w.workspace()):
		return NoSuchWorkspace(w.Dir, w.workspace(), listed)
	// Init has opened some workspace. If no other is listed or selected, that was the default.
	case unvouched && (len(listed) > 1 || w.selection() != DefaultWorkspace):
		return w.wouldWrite(
			fmt.Sprintf("the %q backend does not tell whether the default workspace has state, and asking for that state would create it", w.backend()),
			"if it is not deployed, pass --absent default; if it is, run tfmod on this root alone with --env default")
	case unvouched && w.mayLeadElsewhere(ReadPointer(w.DataDir)):
		return w.wouldWrite("the cluster or the namespace comes from a variable or a kubeconfig that may have changed since init, and elsewhere asking for the state would create it",
			"check the current context, and pass --env default; or set config_context and namespace in the backend")
	}
	var remote struct{ Name, Prefix string }
	_ = json.Unmarshal(ReadPointer(w.DataDir).Config["workspaces"], &remote) // Other backends have none.
	if w.backend() == "remote" && len(remote.Name) > 1 {
		return w.checkRemoteName(ctx, remote.Name)
	}
	return w.checkPrefix(remote.Prefix)
}

// checkRemoteName looks for the one workspace of a remote backend, which lists workspaces only by a prefix.
func (w Workdir) checkRemoteName(ctx context.Context, name string) error {
	prefix, last := name[:len(name)-1], name[len(name)-1:]
	return w.withPointer(ReadPointer(w.DataDir).set("workspaces", fmt.Appendf(nil, `{"prefix": %q}`, prefix)), func(w Workdir) error {
		listed, err := w.list(ctx)
		if err != nil || slices.Contains(listed, last) {
			return err
		}
		return &finding.Reason{
			Code: finding.CodeNoState, Cause: fmt.Sprintf("the remote backend lists no workspace %q", name), At: finding.Location{File: w.Dir},
			Remedy: "check its name, letter case included, and the credentials; if this is never applied, use --undeployed",
		}
	})
}

// checkPrefix refuses a name that the remote backend takes for a full one, and would so create.
func (w Workdir) checkPrefix(prefix string) error {
	if prefix == "" || !strings.HasPrefix(w.Workspace, prefix) {
		return nil
	}
	return w.wouldWrite(fmt.Sprintf("the name %q starts with the backend's prefix, so the engine would create a workspace of that name", w.Workspace),
		"if it belongs to another root, name it with --absent; or "+exportState)
}

// open runs a command that opens the workspace's state.
func (w Workdir) open(ctx context.Context, run func(Workdir) ([]byte, error)) (output []byte, err error) {
	w.Workspace = w.workspace()
	if err := w.mayOpen(ctx); err != nil {
		return nil, err
	}
	pointer, changed := ReadPointer(w.DataDir).forReading(w.Workspace)
	if !changed {
		return w.reading(func() ([]byte, error) { return run(w) })
	}
	err = w.withPointer(pointer, func(private Workdir) error {
		output, err = w.reading(func() ([]byte, error) { return run(private) })
		return err
	})
	return output, err
}

// withPointer runs do with a private data folder that has the same providers and modules, and another backend.
func (w Workdir) withPointer(pointer Pointer, do func(Workdir) error) error {
	return InScratch(func(dataDir string) error {
		for _, name := range []string{"providers", "modules"} {
			_ = os.Symlink(filepath.Join(w.DataDir, name), filepath.Join(dataDir, name)) // The engine says what it misses.
		}
		if err := pointer.write(dataDir); err != nil {
			return err
		}
		w.DataDir = dataDir
		return do(w)
	})
}

// workspaceToInit picks the workspace that init opens, which is never one that it would create.
// Init makes sure that a named one exists.
func (w Workdir) workspaceToInit(block backendBlock, backendConfig []string) (string, error) {
	if err := checkNoLocalState(block, w.Dir); err != nil && block.movesState(backendConfig) {
		return "", err
	}
	named := slices.IndexFunc(w.Deployed, func(name string) bool { return name != DefaultWorkspace })
	_, tagged := block.cloudWorkspaces()["tags"]
	_, settings, _ := block.settings(backendConfig) // Init fails on a file that cannot be read.
	_, prefixed := settings["prefix"]
	yourself := fmt.Sprintf("run `%s init` yourself", w.Name())
	switch {
	case !InitMayCreate(block.kind):
		return DefaultWorkspace, nil
	case block.cloudWorkspace() != "":
		return block.cloudWorkspace(), nil
	case tagged && w.Name() != "tofu":
		return "", w.wouldWrite("init may add tag bindings to a workspace that a cloud block finds by its tags", yourself)
	case w.isNamed() && (w.isDeployed() || !traitsOf(block.kind).createsOnInit):
		return w.Workspace, nil
	case named >= 0:
		return w.Deployed[named], nil
	case block.kind == "cloud":
		return "", w.wouldWrite("init would create the workspace of this cloud block if that is missing", yourself+", or name that workspace with --workspace")
	case w.isDeployed() && block.isComputed():
		return "", w.wouldWrite(fmt.Sprintf("expressions configure the %q backend, and with other values than yours init would create a state", block.kind), yourself)
	case w.isDeployed() && (w.InClone || w.MayLackSettings && len(backendConfig) == 0 || block.kind == "gcs" && !prefixed):
		return "", w.wouldWrite(fmt.Sprintf("the %q backend seems to take further settings, without which init would create another state", block.kind),
			yourself+", or give them as in --env default:backend-config=FILE")
	case w.isDeployed():
		return DefaultWorkspace, nil
	}
	return "", w.wouldWrite(
		fmt.Sprintf("init would create a state in the %q backend if this root has none", block.kind),
		yourself+", or run tfmod on this root alone and name a workspace that is deployed, as in --workspace default")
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
