package engine

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/tfmod/tfmod/internal/finding"
)

// DefaultWorkspace is the workspace that needs no selecting.
const DefaultWorkspace = "default"

// SelectedWorkspace is the one that `workspace select` last chose.
func SelectedWorkspace(dataDir string) string {
	path := filepath.Join(dataDir, "environment")
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() < 1024 {
		if name, _ := os.ReadFile(path); len(bytes.TrimSpace(name)) > 0 {
			return string(bytes.TrimSpace(name))
		}
	}
	return DefaultWorkspace
}

// Workspaces lists the workspaces of an initialised root.
func (w Workdir) Workspaces(ctx context.Context) ([]string, error) {
	w.Workspace = ""
	w.Environ = slices.DeleteFunc(slices.Clone(w.Environ), func(entry string) bool { return strings.HasPrefix(entry, "TF_WORKSPACE=") })
	output, err := w.read(ctx, []string{"workspace", "list"}, func(ctx context.Context, tf *tfexec.Terraform) (string, error) {
		names, _, err := tf.WorkspaceList(ctx)
		return strings.Join(names, "\n"), err
	})
	if reason, ok := errors.AsType[*finding.Reason](err); ok && strings.Contains(reason.Cause, "workspaces not supported") {
		return []string{DefaultWorkspace}, nil
	}
	var names []string
	for line := range strings.Lines(string(output)) {
		if name := strings.TrimSpace(strings.TrimPrefix(line, "*")); name != "" && !strings.ContainsAny(name, " /\x1b") {
			names = append(names, name)
		}
	}
	return names, err
}

// Pull returns the state of the workspace, decrypted, or nil if there is none.
// The workspace must be one that Workspaces lists: some backends create what is asked for.
func (w Workdir) Pull(ctx context.Context) ([]byte, error) {
	output, err := w.read(ctx, []string{"state", "pull"}, func(ctx context.Context, tf *tfexec.Terraform) (string, error) { return tf.StatePull(ctx) })
	if len(bytes.TrimSpace(output)) == 0 {
		return nil, err
	}
	if w.Terragrunt != "" {
		output = document(output)
	}
	return output, err
}

// read goes through terraform-exec wherever that can express the call. It passes
// no variables to these commands, and reaches another workspace only by selecting it in the user's root.
func (w Workdir) read(ctx context.Context, args []string, call func(context.Context, *tfexec.Terraform) (string, error)) ([]byte, error) {
	if w.Terragrunt != "" || w.EarlyVariables || w.Workspace != "" && w.Workspace != SelectedWorkspace(w.DataDir) {
		return w.run(ctx, w.readTimeout(), w.early(args...)...)
	}
	ctx, cancel := context.WithTimeout(ctx, w.readTimeout())
	defer cancel()
	var output string
	tf, err := tfexec.NewTerraform(w.Dir, w.Binary)
	if err == nil {
		_ = tf.SetWaitDelay(gracePeriod) // Not on Windows, where the process is killed at once.
		err = errors.Join(tf.SetEnv(tfexec.CleanEnv(w.environment())), tf.SetEnableLegacyPipeClosing(true))
	}
	if err == nil {
		output, err = call(ctx, tf)
	}
	if err != nil {
		return nil, w.failure(ctx, w.readTimeout(), commandName(args), strings.TrimPrefix(err.Error(), "exit status 1\n"))
	}
	return []byte(output), nil
}
