package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// unwritableName is not valid for a lease or a secret, so that Terraform asks for none. Nor is it as a label, so that
// the cluster creates none for OpenTofu, which reads by name.
const unwritableName = "_TFMOD_ONLY_READS"

// unwritable gives the settings with which the engine finds a state, whatever labels the user has added, and cannot create one.
func (w Workdir) unwritable(ctx context.Context, p Pointer) (Pointer, error) {
	if byLabels, err := w.findsByLabels(ctx); !byLabels {
		return p.set("labels", fmt.Appendf(nil, `{%q: "true"}`, unwritableName)), err
	}
	var given map[string]string
	_ = json.Unmarshal(p.Config["labels"], &given) // It need not be set.
	maps.DeleteFunc(given, func(name, _ string) bool {
		return !slices.Contains([]string{"tfstate", "tfstateSecretSuffix", "tfstateWorkspace", "app.kubernetes.io/managed-by"}, name)
	})
	labels := map[string]string{"tfstateSecretSuffix": p.Text("secret_suffix")}
	maps.Copy(labels, given)
	text, _ := json.Marshal(labels) // Strings cannot fail.
	return p.set("labels", text).setText("secret_suffix", unwritableName), nil
}

// recordedLabels are the block's as init records them, or nil if they are not constant.
func (b backendBlock) recordedLabels() json.RawMessage {
	if b.labels == nil {
		return json.RawMessage("null")
	}
	value, diags := b.labels.Value(nil)
	text, err := ctyjson.Marshal(value, cty.Map(cty.String))
	if diags.HasErrors() || err != nil {
		return nil
	}
	return text
}

// initUnwritable runs init with such settings, and then records the real ones.
func (w Workdir) initUnwritable(ctx context.Context, args []string, block backendBlock) error {
	byLabels, err := w.findsByLabels(ctx)
	suffix, labels, opened := block.settings["secret_suffix"], fmt.Sprintf(`{%q = "true"}`, unwritableName), w
	switch {
	case err != nil:
		return err
	case byLabels && !suffix.known:
		return &finding.Reason{
			Code: finding.CodeEnvironment, Cause: nothingRead + "the kubernetes backend has no constant secret_suffix", At: finding.Location{File: w.Dir},
			Remedy: "give it as in --env NAME:backend-config=FILE, or run `" + w.Name() + " init` yourself",
		}
	case byLabels: // Under another suffix only the default workspace is listed, so a label leads to the one that is meant.
		labels = fmt.Sprintf("{tfstateSecretSuffix = %s, tfstateWorkspace = %s}", addr.Quote(suffix.text), addr.Quote(w.workspace()))
		args, opened.Workspace = append(args, "-backend-config=secret_suffix="+unwritableName), DefaultWorkspace
	}
	if err := opened.runExactly(ctx, append(args, "-backend-config=labels="+labels)); err != nil {
		if byLabels && strings.Contains(err.Error(), unwritableName) { // It can list no other, and the default one is as safe to try.
			return errors.Join(w.explainUnwritable(err), errOnlyDefault)
		}
		return w.explainUnwritable(err)
	}
	pointer := ReadPointer(w.DataDir).set("labels", block.recordedLabels())
	if byLabels {
		pointer = pointer.setText("secret_suffix", suffix.text)
	}
	return pointer.write(w.DataDir)
}

// explainUnwritable rewords the error by which those settings have stopped a write.
func (w Workdir) explainUnwritable(err error) error {
	if err == nil || !strings.Contains(err.Error(), unwritableName) {
		return err
	}
	return w.wouldWrite(fmt.Sprintf("the engine finds no secret with the name, the labels and the data of the workspace %q, and would write an empty state", w.workspace()),
		"check that secret before you run the engine; if the workspace is not deployed, name it with --absent")
}

// kubernetesVariables fill in the settings that say where a state is.
var kubernetesVariables = map[string]string{"KUBE_NAMESPACE": "namespace", "KUBE_HOST": "host", "KUBE_CTX": "config_context", "KUBE_CTX_CLUSTER": "config_context_cluster"}

// mayLeadElsewhere reports whether the cluster or the namespace comes from something that may have changed since init.
func (w Workdir) mayLeadElsewhere(p Pointer) bool {
	if w.lacksKubeVariables {
		return true
	}
	env := w.environment()
	for variable, name := range kubernetesVariables {
		if env[variable] != "" && p.Text(name) == "" {
			return true
		}
	}
	if p.Text("host") != "" || p.Text("config_context") != "" || p.Text("in_cluster_config") == "true" {
		return false
	}
	files := []string{p.Text("config_path")}
	if files[0] == "" && (json.Unmarshal(p.Config["config_paths"], &files) != nil || len(files) == 0 || env["KUBE_CONFIG_PATH"] != "") {
		return true
	}
	return slices.ContainsFunc(files, func(file string) bool {
		if rest, found := strings.CutPrefix(file, "~"); found {
			file = cmp.Or(env["HOME"], env["USERPROFILE"]) + rest
		}
		info, err := os.Stat(paths.Resolve(w.Dir, file))
		return err == nil && info.ModTime().After(p.Written)
	})
}
