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
	"github.com/tfmod/tfmod/internal/testenv"
)

func TestBackendIsThatOfTheDisk(t *testing.T) {
	backend := func(kind string) string { return "terraform {\n backend \"" + kind + "\" {}\n}\n" }
	twins := map[string]string{"b.tf": backend("gcs"), "b.tofu": backend("s3")}
	for _, test := range []struct {
		program, want string
		files         map[string]string
	}{
		{"tofu", "local", map[string]string{"main.tf": "", "x.tftest.hcl": backend("gcs")}},
		{"tofu", "gcs", map[string]string{"a_override.tf": backend("gcs"), "b.tf": backend("s3")}},
		{"tofu", "azurerm", map[string]string{"b.tf.json": `{"terraform": {"backend": {"azurerm": {}}}}`}},
		{"terraform", "kubernetes", map[string]string{"b.tf": backend("kubernetes"), "b.tofu": ""}},
		{"tofu", "s3", twins},
		{"terraform", "gcs", twins},
		{"terraform", "state_store", map[string]string{"b.tf": "terraform {\n state_store \"x_y\" {}\n}\n"}},
	} {
		w := Workdir{Dir: t.TempDir(), Binary: testenv.Tool(t, test.program), Environ: enginetest.Environ()}
		enginetest.Write(t, w.Dir, test.files)
		if block, err := w.readBackendBlock(t.Context()); err != nil || block.kind != test.want {
			t.Errorf("got %q, %v; want %q", block.kind, err, test.want)
		}
	}
}

// The engine would take the state for one to migrate, and erase it.
func TestFirstInitKeepsLocalState(t *testing.T) {
	const state = `{"version": 4, "outputs": {"a": {"value": 1, "type": "number"}}}`
	dir := t.TempDir()
	enginetest.Write(t, dir, map[string]string{StateFile: state, "b.tofu": "terraform {\n backend \"local\" { path = \"./terraform.tfstate\" }\n}\n"})
	before := enginetest.Snapshot(t, dir)
	w := Workdir{Dir: dir, DataDir: t.TempDir(), Binary: testenv.Tool(t, "tofu"), Environ: enginetest.Environ()}
	if err := w.Init(t.Context(), InitOptions{}); err != nil {
		t.Error(err)
	}
	unit := w
	unit.DataDir, unit.inUnit, unit.Scratch = t.TempDir(), true, dir
	if err := unit.Init(t.Context(), InitOptions{}); err == nil || finding.AsReason(err).Code != finding.CodeWouldWrite {
		t.Errorf("got %v", err)
	}
	// Nor is it lost if it lies where the pointer belongs.
	w.Dir, w.DataDir = t.TempDir(), dir
	for _, kind := range []string{"http", "local"} {
		enginetest.Write(t, w.Dir, map[string]string{"b.tf": "terraform {\n backend \"" + kind + "\" {}\n}\n"})
		if w.Init(t.Context(), InitOptions{}) == nil {
			t.Errorf("%s: init has taken a state for a pointer", kind)
		}
	}
	enginetest.Unchanged(t, dir, before)
}

func fakeEngine(t *testing.T, script string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "engine")
	if err := os.WriteFile(file, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	return file
}

func engineThatLists(t *testing.T, workspaces ...string) string {
	t.Helper()
	return fakeEngine(t, "#!/bin/sh\nprintf '  %s\\n' "+strings.Join(workspaces, " ")+"\n")
}

func TestChangedKubeconfigVoidsAnInit(t *testing.T) {
	dir := t.TempDir()
	enginetest.Write(t, dir, map[string]string{"kubeconfig": "", StateFile: `{"backend": {"type": "kubernetes", "config": {"config_path": "~/kubeconfig"}}}`})
	w := Workdir{Binary: engineThatLists(t, DefaultWorkspace), Dir: t.TempDir(), DataDir: dir, Environ: []string{"HOME=" + dir}}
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
		if vouched.Deployed = []string{DefaultWorkspace}; vouched.mayOpen(t.Context()) != nil {
			t.Error("the user's word does not count")
		}
	}
}

func TestNameThatStartsWithThePrefixIsNotOpened(t *testing.T) {
	dir := t.TempDir()
	enginetest.Write(t, dir, map[string]string{
		StateFile:      `{"backend": {"type": "remote", "config": {"workspaces": {"prefix": "app-"}}}}`,
		"root/main.tf": "terraform {\n backend \"remote\" {}\n}\n", "backend.hcl": `workspaces { prefix = "app-" }`,
	})
	w := Workdir{Dir: filepath.Join(dir, "root"), DataDir: dir, Workspace: "gw", Binary: engineThatLists(t, "gw", "app-gw")}
	if err := w.mayOpen(t.Context()); err != nil {
		t.Error(err)
	}
	w.Workspace, w.Deployed = "app-gw", []string{"gw", "app-gw"}
	block, err := w.readBackendBlock(t.Context(), "../backend.hcl")
	if err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{w.mayOpen(t.Context()), w.initBackend(t.Context(), nil, block)} {
		if err == nil || finding.AsReason(err).Code != finding.CodeWouldWrite {
			t.Errorf("got %v", err)
		}
	}
}

func TestPrefixThatHidesWorkspaces(t *testing.T) {
	for prefix, want := range map[string]bool{"": false, "/": false, "a": false, "/a/b/": false, "../a": false, ".": true, "./": true, "./a": true, "a//b": true, "a//": true, "a/..": true} {
		if hidesWorkspaces("gcs", Pointer{}.setText("prefix", prefix).Text) != want {
			t.Errorf("%q: want %v", prefix, want)
		}
	}
	for key, want := range map[string]bool{"a/b.tfstate": false, "./b.tfstate": true, "a//b": true} {
		if hidesWorkspaces("s3", Pointer{}.setText("key", key).Text) != want {
			t.Errorf("the key %q: want %v", key, want)
		}
	}
}

// The engine fails unless the settings themselves skip all three, as the variables may not reach it.
func TestPgIsReachedWithoutCreatingATable(t *testing.T) {
	const script = `#!/bin/sh
pointer=$TF_DATA_DIR/terraform.tfstate
case "$1 $2" in
"workspace show") echo "${TF_WORKSPACE:-$(cat "$TF_DATA_DIR/environment")}" ;;
"init -help") echo "CLI command args: init -help" ;;
init*)
  test $(echo "$@" | grep -o 'skip_[a-z]*_creation=true' | wc -l) = 2 || exit 1
  echo '{"backend": {"type": "pg", "config": {"skip_schema_creation": true, "skip_table_creation": true, "skip_index_creation": true}}}' >"$pointer" ;;
"tfmod-probe ") exit 1 ;;
*) test $(grep -o 'creation":true' "$pointer" | wc -l) = 3 && echo '* default' ;;
esac
`
	w := Workdir{Dir: t.TempDir(), DataDir: t.TempDir(), Binary: fakeEngine(t, script), Environ: enginetest.Environ(), Deployed: []string{DefaultWorkspace}}
	enginetest.Write(t, w.Dir, map[string]string{"main.tf": "terraform {\n backend \"pg\" { skip_index_creation = true }\n}\n"})
	if err := w.Init(t.Context(), InitOptions{}); err != nil {
		t.Fatal(err)
	}
	if p := ReadPointer(w.DataDir); p.Text("skip_table_creation") != "" || p.Text("skip_index_creation") != "true" {
		t.Errorf("init has recorded %s", p.Config)
	}
	for _, p := range []Pointer{ReadPointer(w.DataDir), ReadPointer(w.DataDir).set("skip_table_creation", json.RawMessage("false"))} {
		if err := p.write(w.DataDir); err != nil {
			t.Fatal(err)
		}
		if _, err := w.Pull(t.Context()); err != nil {
			t.Error(err)
		}
	}
}

func TestInitOfDefaultNeedsEachSettingThatNamesTheState(t *testing.T) {
	for _, test := range []struct {
		prefix, given string
		inFiles       []string
		lacks         bool
	}{
		{`prefix = "app"`, "", nil, false},
		{`prefix = "app"`, "", []string{"credentials"}, false},
		{``, "", nil, true},
		{`prefix = ""`, "", nil, true},
		{`prefix = null`, "access_token=a", nil, true},
		{`prefix = null`, "prefix=", nil, false},
		{`prefix = "placeholder"`, "access_token=a", []string{"prefix"}, true},
		{`prefix = "placeholder"`, "prefix=app", []string{"prefix"}, false},
	} {
		w := Workdir{Dir: t.TempDir(), SettingsInFiles: test.inFiles}
		enginetest.Write(t, w.Dir, map[string]string{"main.tf": "terraform {\n backend \"gcs\" {\n" + test.prefix + "\n}\n}\n"})
		if block, err := w.readBackendBlock(t.Context(), test.given); err != nil || (w.lackingSetting(block) == "prefix") != test.lacks {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestFolderOfAGcsPrefixIsNotOpened(t *testing.T) {
	dir := t.TempDir()
	enginetest.Write(t, dir, map[string]string{StateFile: `{"backend": {"type": "gcs", "config": {"prefix": "app/terraform.tfstate/"}}}`})
	w := Workdir{Dir: dir, DataDir: dir, Binary: engineThatLists(t, DefaultWorkspace, "prod", "terraform")}
	for name, refused := range map[string]bool{"prod": false, "terraform": true} {
		if w.Workspace, w.Deployed = name, []string{name}; (w.mayOpen(t.Context()) != nil) != refused {
			t.Errorf("%s: want refused = %v", name, refused)
		}
	}
	w.Workspace = "terraform"
	if err := w.initBackend(t.Context(), nil, backendBlock{kind: "gcs", settings: map[string]setting{"prefix": {"terraform.tfstate", true}}}); err == nil {
		t.Error("init opens it")
	}
}

func TestBlankNameDoesNotEndTheList(t *testing.T) {
	if got := workspaceNames("* default\n  \n  prod\n\n"); !slices.Equal(got, []string{DefaultWorkspace, "prod"}) {
		t.Errorf("got %q", got)
	}
}

func TestOldTerraformDoesNotReachABackendThatItWouldChange(t *testing.T) {
	for _, test := range []struct {
		backend, version string
		refused          bool
	}{{"cloud", "1.1.9", true}, {"cloud", "1.2.0", false}, {"s3", "1.1.9", false}} {
		dir := t.TempDir()
		enginetest.Write(t, dir, map[string]string{StateFile: `{"backend": {"type": "` + test.backend + `"}}`})
		w := Workdir{Dir: t.TempDir(), DataDir: dir, Binary: filepath.Join(dir, "engine"), Deployed: []string{"prod"}}
		if err := os.WriteFile(w.Binary, []byte("#!/bin/sh\n[ $1 = version ] && echo 'Terraform v"+test.version+"' || echo '* default'\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		_, listErr := w.Workspaces(t.Context())
		_, initErr := w.workspaceToInit(t.Context(), backendBlock{kind: test.backend})
		if (listErr != nil) != test.refused || (initErr != nil) != test.refused {
			t.Errorf("%+v: %v, %v", test, listErr, initErr)
		}
	}
}

func TestListIsNotWholeIfTheKeyHasTheWorkspace(t *testing.T) {
	const locals = "locals {\n key = local.stages[0]\n stages = [tofu.workspace]\n bucket = try(local.bucket, var.bucket)\n}\n"
	for key, whole := range map[string]bool{`"app"`: true, `var.key`: true, `"app/${terraform.workspace}"`: false, `local.key`: false, `local.bucket`: true} {
		w := Workdir{Dir: t.TempDir(), DataDir: t.TempDir(), Binary: engineThatLists(t, DefaultWorkspace), ExpectsWorkspaces: true}
		enginetest.Write(t, w.Dir, map[string]string{"main.tf": "terraform {\n backend \"s3\" { key = " + key + " }\n}\n" + locals})
		if _, err := w.Workspaces(t.Context()); (err == nil) != whole {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestRemoteStateWithAnEscapingBlockIsNotPlanned(t *testing.T) {
	const harmless = "data \"terraform_remote_state\" \"o\" {\n backend = \"s3\"\n}\n"
	for _, files := range []map[string]string{
		{"main.tf": strings.Replace(harmless, "}", "_ { workspace = \"prod\" }\n}", 1)},
		{"main.tf": harmless, "override.tf.json": `{"data": {"terraform_remote_state": {"o": {"_": {"workspace": "prod"}}}}}`},
	} {
		w := Workdir{Dir: t.TempDir(), DataDir: t.TempDir()}
		enginetest.Write(t, w.Dir, files)
		if _, _, err := w.overrides(t.Context()); err == nil || finding.AsReason(err).Code != finding.CodeWouldWrite {
			t.Errorf("%v: got %v", files, err)
		}
	}
}
