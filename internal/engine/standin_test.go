package engine

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/engine/enginetest"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/testenv"
)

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

func TestRecordSpeaksForItsOwnUnit(t *testing.T) {
	of := func(kubeconfig string) record {
		return record{Unit: "a", Pointer: Pointer{Type: "kubernetes", Config: map[string]json.RawMessage{"config_path": json.RawMessage(kubeconfig)}}}
	}
	relative, home := of(`"kubeconfig"`), of(`"~/kubeconfig"`)
	if !relative.speaksFor("a") || relative.speaksFor("b") || relative.speaksFor("") || home.speaksFor("b") || !home.speaksFor("") {
		t.Error("a record counts for the wrong folders")
	}
}

func TestFlagsFindTheirValues(t *testing.T) {
	for args, want := range map[string]string{
		"init -upgrade -plugin-dir":                            "-upgrade",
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

func TestUsersInitMustHaveTheRenderedSettings(t *testing.T) {
	s := standIn{brief: brief{DownloadDir: t.TempDir(), RemoteState: map[string]string{"prefix": "new"}}, w: Workdir{DataDir: t.TempDir()}}
	for prefix, refused := range map[string]bool{"new": false, "old": true} {
		if err := s.checkUsersInit(Pointer{Type: "gcs"}.setText("prefix", prefix).setText("bucket", "by-argument")); (err != nil) != refused {
			t.Errorf("%s: got %v", prefix, err)
		}
	}
}

func TestNestedTerragruntGetsReadOnlyFlags(t *testing.T) {
	flags := readOnlyFlags("stand-in", "private")
	for args, want := range map[string]string{
		"run --backend-bootstrap -- output":                 "run FLAGS -- output",
		"--working-dir a stack output":                      "--working-dir a stack output FLAGS",
		"output --download-dir cache --tf-path=tofu -raw a": "output -raw a FLAGS",
		"hcl validate": "hcl validate",
		"--version":    "--version",
	} {
		if got := strings.Join(withFlagsInstead(strings.Fields(args), flags), " "); got != strings.Replace(want, "FLAGS", strings.Join(flags, " "), 1) {
			t.Errorf("%s: got %s", args, got)
		}
	}
}

func TestOnlyCopiesOfStatesAreDropped(t *testing.T) {
	top := paths.Resolve("", t.TempDir())
	enginetest.Write(t, top, map[string]string{
		"kept/prod/" + StateFile: "{}", "unit/" + StateFile: "{}", "unit/" + WorkspaceDir: "-> ../kept", "cache/" + StateFile: "{}", "cache/" + WorkspaceDir: "-> ../kept",
	})
	cache := filepath.Join(top, "cache")
	s := standIn{brief: brief{DownloadDir: cache}, unit: UnitFolder{WorkingDirs: []string{filepath.Join(top, "unit")}}, w: Workdir{Dir: cache, DataDir: t.TempDir()}}
	s.dropCopiedStates(backendBlock{kind: "local"})
	if paths.Exists(filepath.Join(cache, StateFile)) || !paths.Exists(filepath.Join(top, "kept", "prod", StateFile)) {
		t.Error("the copy stays, or an original is gone")
	}
}

func TestStackGetsNoStateFromATemplate(t *testing.T) {
	top := paths.Resolve("", t.TempDir())
	enginetest.Write(t, top, map[string]string{
		"template/terragrunt.hcl": "", "template/" + StateFile: "{}", "live/terragrunt.stack.hcl": "unit \"a\" {\n source = \"../template\"\n path = \"a\"\n}\n",
	})
	before := enginetest.Snapshot(t, top)
	w := Workdir{Dir: filepath.Join(top, "live"), DownloadDir: t.TempDir(), Terragrunt: testenv.Tool(t, "terragrunt"), Units: &Units{}, Environ: enginetest.Environ()}
	if err := w.GenerateStack(t.Context()); err == nil || finding.AsReason(err).Code != finding.CodeWouldWrite {
		t.Errorf("got %v", err)
	}
	enginetest.Unchanged(t, top, before)
}
