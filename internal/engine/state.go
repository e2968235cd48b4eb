package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// Workspaces lists the workspaces of an initialised root, or of a unit.
func (w Workdir) Workspaces(ctx context.Context) ([]string, error) {
	names, err := w.workspacesSeen(ctx)
	if err != nil || w.listsAs(ctx) == DefaultWorkspace {
		return names, err
	}
	w.Workspace = DefaultWorkspace
	others, err := w.list(ctx)
	for _, name := range others {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, err
}

// listsAs is the workspace in which a list is asked for. A wrapper may pick the credentials or the account by it.
func (w Workdir) listsAs(ctx context.Context) string {
	if w.Terragrunt != "" || !w.isNamed() || w.isDirect(ctx) {
		return DefaultWorkspace
	}
	return w.Workspace
}

// workspacesSeen lists those that a command in this one will find.
func (w Workdir) workspacesSeen(ctx context.Context) ([]string, error) {
	names, err := w.list(ctx)
	if err == nil && len(names) == 0 { // Terraform also prints none if it could not get them.
		return nil, &finding.Reason{
			Code: finding.CodeEngine, Cause: nothingRead + "`" + w.Name() + " workspace list` shows no workspace", At: finding.Location{File: w.Dir},
			Remedy: "check the backend's settings and the credentials; if this is never applied, use --undeployed",
		}
	}
	if err == nil && len(names) == 1 && w.ExpectsWorkspaces && w.Terragrunt == "" {
		err = w.checkListIsWhole(ctx)
	}
	return names, err
}

func (w Workdir) checkListIsWhole(ctx context.Context) error {
	unlisted := func(why, remedy string) error {
		return &finding.Reason{
			Code: finding.CodeEngine, Cause: nothingRead + "this root seems to have further workspaces, and " + why, At: finding.Location{File: w.Dir},
			Remedy: remedy + "declare each environment with its exported state; if it has only the default one, select that and pass --workspace default",
		}
	}
	block, err := w.readBackendBlock(ctx)
	switch pointer := ReadPointer(w.DataDir); {
	case err != nil:
		return err
	case block.readsWorkspace:
		return unlisted("the backend lists none if its settings depend on the workspace", "")
	case hidesWorkspaces(pointer.Type, pointer.Text):
		return unlisted("the backend lists none under a path like ./a or a//b", "")
	case pointer.Type == "s3" && w.isDeniedList(ctx):
		return unlisted("the credentials may not list them", "allow s3:ListBucket, or ")
	}
	return nil
}

var deniedList = regexp.MustCompile(`(?m)^.*status_code\D+403.*ListObjectsV2.*$`)

// isDeniedList goes by the engine's log, since the s3 backend takes a denial for a list of the default workspace alone.
func (w Workdir) isDeniedList(ctx context.Context) bool {
	var log bytes.Buffer
	w.log, w.logLevel = &log, "JSON"
	_, _ = w.list(ctx) // It has worked just now, and its error would quote the log.
	return deniedList.Match(log.Bytes())
}

func (w Workdir) list(ctx context.Context) (names []string, err error) {
	pointer := ReadPointer(w.DataDir)
	switch {
	case w.Terragrunt != "":
	case w.printsNames(ctx):
		return nil, w.wouldWrite("a wrapper of the engine prints a line that would pass for the name of a workspace", "have it print to standard error, or name the real engine with --engine")
	case w.mayCreateTable(ctx, pointer):
		err = w.withPointer(ctx, pointer.skippingCreation(), func(private Workdir) error {
			names, err = private.list(ctx)
			return err
		})
		return names, err
	case pointer.Type == "cloud": // With no name or tags, it takes its one workspace from TF_WORKSPACE.
		if err := w.checkCloudEngine(ctx); err != nil {
			return nil, err
		}
		name, _ := pointer.RemoteWorkspaces()
		if w.Workspace = ""; name == "" && !pointer.hasCloudTags() && w.getenv("TF_WORKSPACE") == "" {
			w.Workspace = w.deployedName()
		}
	default:
		w.Workspace = w.listsAs(ctx)
	}
	if w.EarlyVariables && w.Terragrunt == "" { // Terraform needs none here, and takes none.
		engine, err := w.release(ctx)
		if err != nil {
			return nil, err
		}
		w.EarlyVariables = engine.isTofu
	}
	output, err := w.reading(func() ([]byte, error) {
		return w.run(ctx, w.readTimeout(), w.early("workspace", "list", "-no-color")...)
	})
	if reason, ok := errors.AsType[*finding.Reason](err); ok && strings.Contains(reason.Cause, "workspaces not supported") {
		return []string{DefaultWorkspace}, nil
	}
	if parts := bytes.Split(output, []byte(listMarker)); len(parts) > 2 {
		output = parts[len(parts)-2]
	}
	return workspaceNames(string(output)), err
}

// listMarker parts the stand-in's list from what a unit's hooks have printed.
const listMarker = "\ntfmod-workspaces\n"

// reading lends the lock file to a command. It undoes the engine's update of the recorded backend, which that makes if only the block's text has changed.
func (w Workdir) reading(read func() ([]byte, error)) (output []byte, err error) {
	err = KeepFiles([]string{filepath.Join(w.DataDir, StateFile), filepath.Join(w.Dir, lockFile)}, func() error {
		if err := w.lendLock(w.DataDir); err != nil {
			return err
		}
		output, err = read()
		return err
	})
	return output, err
}

// workspaceNames finds the list among the warnings that Terraform prints around it. It is the run of
// names that has the selected or the default workspace, and failing that the last one.
func workspaceNames(output string) []string {
	var best, run []string
	certain, marked := false, false
	for line := range strings.Lines(colour.ReplaceAllString(output, "") + "\n\n") {
		line = strings.TrimRight(line, "\r\n")
		if len(line) >= 2 && (line[:2] == "* " || line[:2] == "  ") {
			if IsWorkspaceName(line[2:]) { // Any other, such as a copy of a state, cannot be selected.
				run, marked = append(run, line[2:]), marked || line[0] == '*' || line[2:] == DefaultWorkspace
			}
			continue
		}
		if len(run) > 0 && (marked || !certain) {
			best, certain = run, marked
		}
		run, marked = nil, false
	}
	return best
}

// Pull returns the state of the workspace, decrypted, or nil if there is none.
func (w Workdir) Pull(ctx context.Context) (text []byte, err error) {
	if w.Terragrunt != "" {
		return w.runPull(ctx, w.readTimeout(), w.early("state", "pull"))
	}
	return w.open(ctx, func(w Workdir) ([]byte, error) { return w.pull(ctx) })
}

// runPull takes an empty reply for no state only from a program that would have told of a failure.
func (w Workdir) runPull(ctx context.Context, limit time.Duration, args []string) ([]byte, error) {
	output, err := w.run(ctx, limit, args...)
	if output = document(output); err == nil && output == nil {
		err = w.checkTellsFailures(ctx)
	}
	return output, err
}

func (w Workdir) pull(ctx context.Context) ([]byte, error) {
	// terraform-exec passes no variables and no guard, and reaches another workspace only by selecting it in the user's root.
	selected := SelectedWorkspace(w.DataDir)
	if !paths.Exists(filepath.Join(w.DataDir, selectionFile)) {
		selected = DefaultWorkspace
	}
	if w.EarlyVariables || w.backend() == "cloud" || w.Workspace != selected || !w.isDirect(ctx) {
		return w.runPull(ctx, w.readTimeout(), w.early("state", "pull"))
	}
	ctx, cancel := context.WithTimeout(ctx, w.readTimeout())
	defer cancel()
	var output string
	tf, err := tfexec.NewTerraform(w.Dir, w.Binary)
	if err == nil {
		_ = tf.SetWaitDelay(killDelay) // Not on Windows, where the process is killed at once.
		err = errors.Join(tf.SetEnv(tfexec.CleanEnv(w.environment())), tf.SetEnableLegacyPipeClosing(true))
	}
	if err == nil {
		output, err = tf.StatePull(ctx)
	}
	if err != nil {
		return nil, w.failure(ctx, w.readTimeout(), "state pull", strings.TrimPrefix(err.Error(), "exit status 1\n"))
	}
	return document([]byte(output)), nil
}

// document drops what a hook or a warning has printed around a JSON object. It is nil if no line starts one.
func document(output []byte) []byte {
	var broken []byte
	for rest := bytes.TrimPrefix(output, []byte("\ufeff")); len(rest) > 0; _, rest, _ = bytes.Cut(rest, []byte("\n")) {
		if rest[0] != '{' {
			continue
		}
		if json.Valid(rest) { // A large state is not copied.
			return rest
		}
		var object json.RawMessage
		if json.NewDecoder(bytes.NewReader(rest)).Decode(&object) == nil {
			return object
		}
		broken = rest
	}
	return broken
}
