package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// What init says of a workspace that is missing from several, and from a backend that has one.
var (
	missingWorkspace = regexp.MustCompile(`selected workspace "[^"]*" does not exist|No existing workspaces`)
	onlyOneWorkspace = regexp.MustCompile(selectionFile + `: is a directory|workspaces not supported`)
	errTryDefault    = errors.New("the default workspace is meant")
	errOnlyDefault   = errors.New("the backend has no named workspace")
)

// initLocal records the backend itself, since init would first migrate any local state to it.
func (w Workdir) initLocal(ctx context.Context, args []string, block backendBlock) error {
	pointer := Pointer{Type: block.kind, Config: map[string]json.RawMessage{}}
	w.Workspace = DefaultWorkspace
	err := KeepFiles([]string{filepath.Join(w.DataDir, StateFile)}, func() error {
		// Without a backend, init reads the recorded one and cannot decrypt. So that has no state meanwhile.
		if err := pointer.setText("path", filepath.Join(w.DataDir, "tfmod-no-state")).write(w.DataDir); err != nil {
			return err
		}
		return w.initWithoutBackend(ctx, args)
	})
	if err != nil {
		return err
	}
	for name, s := range block.settings {
		pointer = pointer.setText(name, s.text)
	}
	return pointer.write(w.DataDir)
}

// initLikely ends with errTryDefault if the backend has no named workspace, and the user does not work in any.
func (w Workdir) initLikely(ctx context.Context, args []string, block backendBlock, options InitOptions) error {
	if prefix, set := block.settings["prefix"]; block.kind == "gcs" && set && !prefix.known {
		return w.wouldWrite("an expression gives the backend's prefix, whose folder may be listed as a workspace", "say which one is deployed, as in --env NAME:workspace=WORKSPACE")
	}
	named, users := w, w
	named.Workspace, named.Deployed, users.DataDir = options.Likely, nil, options.Reuse.DataDir
	isFolder := named.checkNoFolder(block.kind, block.settings["prefix"].text)
	if isFolder != nil {
		named.Workspace = probeWorkspace // Any name shows whether the backend has others than the default.
	}
	if w.isDeployed() {
		named.Deployed = []string{named.Workspace}
	}
	err := named.initBackend(ctx, args, block)
	if errors.Is(err, errOnlyDefault) && (!traitsOf(block.kind).createsDefault || !users.hasUsedOthers()) {
		return errTryDefault
	}
	return cmp.Or(isFolder, err)
}

// runInit gives init other settings than the root's, where those keep it from writing.
func (w Workdir) runInit(ctx context.Context, args []string, block backendBlock) error {
	if name, set := block.remoteName(); set {
		return w.initRemoteName(ctx, args, name.text)
	}
	switch block.kind {
	case "kubernetes":
		return w.initUnwritable(ctx, args, block)
	case "pg":
		return w.initSkippingCreation(ctx, args, block)
	}
	return w.runExactly(ctx, args)
}

// runExactly ends the flags, so that an engine fails on one that a wrapper appends. That would outrank those that were checked.
func (w Workdir) runExactly(ctx context.Context, args []string) error {
	_, err := w.run(ctx, w.longTimeout(), append(args, fromModule, "--")...)
	if err != nil && strings.Contains(err.Error(), "Too many command line arguments") {
		return w.wrapperAddsFlags()
	}
	return err
}

func (w Workdir) initBackend(ctx context.Context, args []string, block backendBlock) (err error) {
	if w.Workspace, err = w.workspaceToInit(ctx, block); err != nil {
		return err
	}
	if err := cmp.Or(w.checkPrefix(block.workspaces["prefix"].text), w.checkNoFolder(block.kind, block.settings["prefix"].text)); err != nil {
		return err
	}
	// A wrapper may start the engine where it cannot be killed, as in a container.
	_, looksForName := block.remoteName()
	mayLiveOn := (w.isNamed() || looksForName) && block.kind != "cloud" && !w.isDirect(ctx)
	if mayLiveOn && !w.ownsDataDir && !paths.Exists(filepath.Join(w.DataDir, StateFile)) {
		return w.initAside(ctx, args, block)
	}
	init := func() error {
		args, pointer := slices.Clone(args), filepath.Join(w.DataDir, StateFile)
		isNew := !paths.Exists(pointer)
		for _, item := range block.backendConfig {
			args = append(args, "-backend-config="+item)
		}
		err := w.runInit(ctx, w.early(args...), block)
		if err != nil && isNew { // It would pass for evidence that the state exists.
			_ = os.Remove(pointer)
		}
		return err
	}
	restore, err := w.blockSelection(ctx, mayLiveOn && w.ownsDataDir)
	if err != nil {
		return err
	}
	missing := &finding.Reason{
		Code: finding.CodeEnvironment, Cause: fmt.Sprintf(nothingRead+"the %q backend has no workspace %q", block.kind, w.Workspace),
		Remedy: "name one that exists, with --workspace or as in --env NAME:workspace=WORKSPACE", At: finding.Location{File: w.Dir},
	}
	switch err = init(); {
	case err == nil && w.isNamed():
		doubt, _ := w.doubtSettings(block)
		if err = os.WriteFile(filepath.Join(w.DataDir, namedInitFile), []byte(doubt), 0o600); err != nil {
			err = FileError(w.DataDir, err)
		}
	case err == nil:
	case missingWorkspace.MatchString(err.Error()):
		err = missing
	case onlyOneWorkspace.MatchString(err.Error()):
		err = errors.Join(missing, errOnlyDefault)
	}
	selection := filepath.Join(w.DataDir, selectionFile)
	if failure := restore(err); failure != nil && err == nil {
		return FileError(selection, failure)
	}
	if err == nil && block.cloudWorkspace() != "" && !paths.Exists(selection) {
		_ = os.WriteFile(selection, []byte(w.Workspace), 0o644) // As the user's own init would, or their next command asks for one.
	}
	return err
}
