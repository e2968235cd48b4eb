package engine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfmod/tfmod/internal/engine/enginetest"
	"github.com/tfmod/tfmod/internal/finding"
)

func TestBackendIsThatOfTheDisk(t *testing.T) {
	backend := func(kind string) string { return "terraform {\n backend \"" + kind + "\" {}\n}\n" }
	for want, files := range map[string]map[string]string{
		"local":       {"main.tf": "", "x.tftest.hcl": backend("gcs")},
		"gcs":         {"a_override.tf": backend("gcs"), "b.tf": backend("s3")},
		"azurerm":     {"b.tf.json": `{"terraform": {"backend": {"azurerm": {}}}}`},
		"kubernetes":  {"b.tf": backend("kubernetes"), "b.tofu": ""},
		"s3 or gcs":   {"b.tf": backend("gcs"), "b.tofu": backend("s3")},
		"state_store": {"b.tf": "terraform {\n state_store \"x_y\" {}\n}\n"},
	} {
		dir := t.TempDir()
		enginetest.Write(t, dir, files)
		block, err := readBackendBlock(dir)
		if err != nil || block.kind != want || InitMayCreate(block.kind) == (want == "local") {
			t.Errorf("got %q, %v; want %q", block.kind, err, want)
		}
	}
}

func TestPointerAgreesOnlyWithItsOwnState(t *testing.T) {
	var pointer Pointer
	if err := json.Unmarshal([]byte(`{"config": {"secret_suffix": "a", "insecure": true, "token": "old", "namespace": null, "exec": []}}`), &pointer); err != nil {
		t.Fatal(err)
	}
	a, yes := setting{"a", true}, setting{"true", true}
	for _, test := range []struct {
		settings map[string]setting
		want     bool
	}{
		{map[string]setting{"secret_suffix": a, "insecure": yes, "token": a}, true},
		{map[string]setting{"secret_suffix": {}, "insecure": yes}, true},
		{map[string]setting{"secret_suffix": yes, "insecure": yes}, false},
		{map[string]setting{"insecure": yes}, false},
		{map[string]setting{"secret_suffix": a, "insecure": yes, "namespace": a}, false},
	} {
		if pointer.agrees(test.settings) != test.want {
			t.Errorf("%v: want %v", test.settings, test.want)
		}
	}
}

func TestChangedKubeconfigVoidsAnInit(t *testing.T) {
	dir := t.TempDir()
	enginetest.Write(t, dir, map[string]string{"kubeconfig": "", StateFile: `{"backend": {"type": "kubernetes", "config": {"config_path": "~/kubeconfig"}}}`})
	w := Workdir{Dir: t.TempDir(), DataDir: dir, Environ: []string{"HOME=" + dir}, Listed: []string{DefaultWorkspace}}
	for offset, refused := range map[time.Duration]bool{-time.Hour: false, time.Hour: true} {
		if err := os.Chtimes(filepath.Join(dir, "kubeconfig"), time.Time{}, time.Now().Add(offset)); err != nil {
			t.Fatal(err)
		}
		if err := w.mayOpen(t.Context()); (err != nil) != refused || refused && finding.AsReason(err).Code != finding.CodeWouldWrite {
			t.Errorf("changed at %s: got %v", offset, err)
		}
		elsewhere := w
		if elsewhere.Environ = []string{"HOME=" + dir, "KUBE_CTX=other"}; elsewhere.mayOpen(t.Context()) == nil {
			t.Error("a context from the environment is trusted")
		}
		vouched := w
		if vouched.Deployed = w.Listed; vouched.mayOpen(t.Context()) != nil {
			t.Error("the user's word does not count")
		}
	}
}

func TestRecordSpeaksForItsOwnUnit(t *testing.T) {
	of := func(kubeconfig string) record {
		return record{Unit: "a", Pointer: Pointer{Type: "kubernetes", Config: map[string]json.RawMessage{"config_path": json.RawMessage(kubeconfig)}}}
	}
	relative, home := of(`"kubeconfig"`), of(`"~/kubeconfig"`)
	if !relative.speaksFor("a") || relative.speaksFor("b") || relative.speaksFor("") || home.speaksFor("b") || !home.speaksFor("") {
		t.Error("a record counts for the wrong folders")
	}
}

func TestNameThatStartsWithThePrefixIsNotOpened(t *testing.T) {
	dir := t.TempDir()
	enginetest.Write(t, dir, map[string]string{
		StateFile:      `{"backend": {"type": "remote", "config": {"workspaces": {"prefix": "app-"}}}}`,
		"root/main.tf": "terraform {\n backend \"remote\" {}\n}\n", "backend.hcl": `workspaces { prefix = "app-" }`,
	})
	w := Workdir{Dir: filepath.Join(dir, "root"), DataDir: dir, Workspace: "gw", Listed: []string{"gw", "app-gw"}}
	if err := w.mayOpen(t.Context()); err != nil {
		t.Error(err)
	}
	w.Workspace, w.Deployed = "app-gw", w.Listed
	for _, err := range []error{w.mayOpen(t.Context()), w.initBackend(t.Context(), nil, []string{filepath.Join(dir, "backend.hcl")})} {
		if err == nil || finding.AsReason(err).Code != finding.CodeWouldWrite {
			t.Errorf("got %v", err)
		}
	}
}

func TestFlagsFindTheirValues(t *testing.T) {
	for args, want := range map[string]string{
		"init --backend-config a=1 -var b=2":                   "-backend-config=a=1 -var=b=2",
		"init -backend-config -backend-config -no-color a b":   "-backend-config=a -backend-config=b -no-color",
		"init -backend-config -backend-config a b":             "-backend-config=a -backend-config=b",
		"init -backend-config -var-file x.tfvars -no-color be": "-backend-config=be -var-file=x.tfvars -no-color",
	} {
		if line := parseCommandLine(strings.Fields(args)); strings.Join(line.flags, " ") != want || !slices.Equal(line.words, []string{"init"}) {
			t.Errorf("%s: got %q", args, line)
		}
	}
}
