package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/finding"
)

// The remote backend creates the one workspace that it names, and lists workspaces only by a prefix.
// So that name is looked for as a prefix and its last character.

func (w Workdir) splitRemoteName(name string) (prefix, last string, err error) {
	prefix, last = name[:max(len(name)-1, 0)], name[max(len(name)-1, 0):]
	if strings.HasPrefix(last, prefix) {
		err = w.wouldWrite("the remote backend's workspace cannot be looked for, since its name is computed or too short, and opening it might create it",
			fmt.Sprintf("if an expression gives the name, run `%s init` yourself; or %s", w.Name(), exportState))
	}
	return prefix, last, err
}

func (w Workdir) checkRemoteName(ctx context.Context, name string) error {
	prefix, last, err := w.splitRemoteName(name)
	if err != nil {
		return err
	}
	return w.withPointer(ctx, ReadPointer(w.DataDir).set("workspaces", fmt.Appendf(nil, `{"prefix": %q}`, prefix)), func(w Workdir) error {
		listed, err := w.list(ctx)
		if err != nil || slices.Contains(listed, last) {
			return err
		}
		return w.noRemoteWorkspace(name)
	})
}

// initRemoteName runs init with the prefix, where it opens only a listed workspace, and then records the name.
func (w Workdir) initRemoteName(ctx context.Context, args []string, name string) error {
	prefix, last, err := w.splitRemoteName(name)
	if err != nil {
		return err
	}
	return InScratch(func(dir string) error {
		file := filepath.Join(dir, "workspaces.hcl") // A KEY=VALUE pair cannot set a block.
		if err := os.WriteFile(file, fmt.Appendf(nil, "workspaces { prefix = %s }\n", addr.Quote(prefix)), 0o600); err != nil {
			return FileError(file, err)
		}
		w.Workspace = last
		switch err := w.runExactly(ctx, append(args, "-backend-config="+file)); {
		case err == nil:
			return ReadPointer(w.DataDir).set("workspaces", fmt.Appendf(nil, `{"name": %q, "prefix": null}`, name)).write(w.DataDir)
		case missingWorkspace.MatchString(err.Error()) || onlyOneWorkspace.MatchString(err.Error()):
			return w.noRemoteWorkspace(name)
		default:
			return err
		}
	})
}

func (w Workdir) noRemoteWorkspace(name string) error {
	return &finding.Reason{
		Code: finding.CodeNoState, Cause: fmt.Sprintf("the remote backend lists no workspace %q", name), At: finding.Location{File: w.Dir},
		Remedy: "check its name, letter case included, and the credentials; if this is never applied, use --undeployed",
	}
}

// checkPrefix refuses a name that the remote backend takes for a full one, and would so create.
func (w Workdir) checkPrefix(prefix string) error {
	if prefix == "" || !strings.HasPrefix(w.Workspace, prefix) {
		return nil
	}
	return w.wouldWrite(fmt.Sprintf("the name %q starts with the backend's prefix, so the engine would create a workspace of that name", w.Workspace),
		"if it belongs to another root, name it with --absent; or "+exportState)
}
