package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/tfmod/tfmod/internal/project/paths"
)

// Since 1.6, Terraform looks for a state by its labels, and writes one by its name. So where the labels have changed,
// opening a listed workspace overwrites its state with an empty one.
var readsByLabels = version.Must(version.NewVersion("1.6.0"))

// unwritableSuffix makes no valid name, so that no lease or secret can be asked for.
const unwritableSuffix = "TFMOD_ONLY_READS"

// unwritable gives the settings with which Terraform finds a state, whatever labels the user has added, and cannot write one.
func (w Workdir) unwritable(ctx context.Context, p Pointer) (_ Pointer, changed bool, err error) {
	isTofu, number, err := w.version(ctx)
	if err != nil || isTofu || number.Core().LessThan(readsByLabels) {
		return p, false, err
	}
	var given map[string]string
	_ = json.Unmarshal(p.Config["labels"], &given) // It need not be set.
	maps.DeleteFunc(given, func(name, _ string) bool {
		return !slices.Contains([]string{"tfstate", "tfstateSecretSuffix", "tfstateWorkspace", "app.kubernetes.io/managed-by"}, name)
	})
	labels := map[string]string{"tfstateSecretSuffix": p.Text("secret_suffix")}
	maps.Copy(labels, given)
	text, _ := json.Marshal(labels) // Strings cannot fail.
	return p.set("labels", text).setText("secret_suffix", unwritableSuffix), true, nil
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
