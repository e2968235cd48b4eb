package bridge_test

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/transform/internal/bridge"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

const network = `variable "names" {
  type = list(string)
}

resource "terraform_data" "subnet" {
  count            = length(var.names)
  triggers_replace = var.names[count.index]
}

output "network" {
  value = { name = "main", subnets = { ids = terraform_data.subnet[*].id, sorted = sort(terraform_data.subnet[*].id) } }
}

output "ids" {
  value = terraform_data.subnet[*].id
}
`

const mounts = `variable "ids" {
  type = list(string)
}

resource "terraform_data" "mount" {
  count            = length(var.ids)
  triggers_replace = var.ids[count.index]
}
`

const root = `variable "zones" {
  default = ["west", "east"]
}

variable "hosts" {
  default = [{ name = "web", zone = "west" }, { name = "db", zone = "west" }]
}

resource "terraform_data" "keyed" {
  for_each = toset(var.zones)
}

resource "terraform_data" "pool" {
  count = 2
}

module "a" {
  source = "./network"
  names  = var.zones
}

module "b" {
  source = "./network"
  names  = ["west"]
}
`

// repository is a root that passes a list to the module mounts, whose var.ids needs names.
type repository struct {
	dir    string
	loader *config.Loader
	plan   *bridge.Plan
}

func passing(list string) map[string]string {
	return map[string]string{
		"main.tf":         root + "\nmodule \"mounts\" {\n  source = \"./mounts\"\n  ids    = " + list + "\n}\n",
		"network/main.tf": network,
		"mounts/main.tf":  mounts,
	}
}

func find(t *testing.T, files map[string]string) repository {
	t.Helper()
	r := repository{dir: matchtest.Write(t, files), loader: new(config.Loader)}
	tree := r.tree(t, nil)
	world := eval.New(tree, eval.Options{})
	var err error
	r.plan, err = bridge.Find(bridge.Request{
		Roots:  []bridge.Root{{Tree: tree, Scopes: func(tree *config.Tree) []*eval.Scope { scopes, _ := world.Scopes(tree); return scopes }}},
		Wishes: []*bridge.Wish{{Module: tree.Children["mounts"].Module, List: hclgen.Name("var", "ids")}},
		Keys: func(block *config.Block) hclgen.Expr {
			if block.Addr.Name == "subnet" {
				return hclgen.Name("var", "names")
			}
			return nil
		},
		Closed:    func(*config.Module) bool { return false },
		Published: func(*config.Module) bool { return false },
	})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r repository) tree(t *testing.T, files map[string][]byte) *config.Tree {
	t.Helper()
	tree, err := r.loader.Edited(files).Tree(r.dir, filepath.Join(r.dir, ".terraform"))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// keys evaluates the names of var.ids in the configuration with its additions.
func (r repository) keys(t *testing.T) string {
	t.Helper()
	if r.plan == nil {
		return "none"
	}
	tree := r.tree(t, r.plan.Files)
	scopes, _ := eval.New(tree, eval.Options{}).Scopes(tree.Children["mounts"])
	list := hclgen.Name("var", "ids")
	v := scopes[0].Eval(r.plan.Names(scopes[0].Tree.Module, list).Keys(hclgen.Loop{Item: "id", In: list}))
	var keys []string
	for _, key := range v.Items() {
		text, _ := key.Text()
		keys = append(keys, text)
	}
	return strings.Join(keys, " ")
}

func TestNamesFollowTheirItems(t *testing.T) {
	for list, want := range map[string]string{
		`module.a.ids`:                                             "west east",
		`module.a.network.subnets.ids`:                             "west east",
		`tolist(module.a.ids)`:                                     "west east",
		`flatten([module.a.ids])`:                                  "west east",
		`reverse(module.a.ids)`:                                    "east west",
		`slice(module.a.ids, 1, 2)`:                                "east",
		`length(var.zones) > 9 ? module.a.ids : module.b.ids`:      "west",
		`concat(module.a.ids, module.b.ids)`:                       "a/west a/east b/west",
		`concat(var.zones, module.b.ids)`:                          "west east b/west",
		`concat(module.b.ids, terraform_data.pool[*].id)`:          "b/west pool/0 pool/1",
		`values(terraform_data.keyed)[*].id`:                       "east west",
		`[for s in terraform_data.keyed : s.id]`:                   "east west",
		`[for k, s in terraform_data.keyed : s.id if k != "east"]`: "west",
		`[for zone in var.zones : terraform_data.keyed[zone].id]`:  "west east",
		`[for i, id in module.a.ids : upper(id) if i > 0]`:         "east",
		// Two hosts share a zone, so that is no name.
		`[for h in var.hosts : terraform_data.keyed[h.zone].id]`: "web db",

		`sort(module.a.ids)`:                        "none",
		`module.a.network.subnets.sorted`:           "none",
		`compact(module.a.ids)`:                     "none",
		`tolist(toset(module.a.ids))`:               "none",
		`terraform_data.pool[*].id`:                 "none",
		`[terraform_data.keyed["west"].id]`:         "none",
		`sensitive(module.a.ids)`:                   "none",
		`[for i in range(2) : module.a.ids[i]]`:     "none",
		`[for id in module.a.ids : id if id != ""]`: "none",
	} {
		if got := find(t, passing(list)).keys(t); got != want {
			t.Errorf("%s has the keys %q, want %q", list, got, want)
		}
	}
}

func TestLocalsInACycleHaveNoNames(t *testing.T) {
	files := passing("local.a")
	files["locals.tf"] = "locals {\n  a = concat(local.b, local.b)\n  b = concat(local.a, local.a)\n}\n"
	if got := find(t, files).keys(t); got != "none" {
		t.Errorf("the keys are %q", got)
	}
}

func TestAModuleThatIsReadWholeGainsNoOutput(t *testing.T) {
	files := passing("module.a.ids")
	files["outputs.tf"] = "output \"network\" {\n  value = module.b\n}\n"
	r := find(t, files)
	if got := r.keys(t); got != "west east" {
		t.Errorf("the keys are %q", got)
	}
	if src := r.plan.Files[filepath.Join(r.dir, "network", "main.tf")]; src != nil {
		t.Errorf("the module is changed:\n%s", src)
	}
}

func TestReadWhole(t *testing.T) {
	for use, want := range map[string]bool{
		`module.one.id`: false, `module.one["id"]`: false, `module.many[0].id`: false, `module.many[var.i].id`: false, `module.many[*].id`: false,
		`length(module.many)`: false, `[for m in module.many : m.id]`: false, `values(module.many)[*].id`: false,
		`module.one`: true, `keys(module.one)`: true, `module.many`: true, `module.many[0]`: true, `module.many[var.i]`: true, `module.many[*]`: true,
		`[for m in module.many : m]`: true, `values(module.many)`: true, `[for v in module.one : v.id]`: true, `module.one[*]`: true,
	} {
		module, err := new(config.Loader).Module(matchtest.Write(t, map[string]string{"main.tf": "module \"one\" {\n  source = \"a/b/c\"\n}\n" +
			"module \"many\" {\n  source = \"a/b/c\"\n  count = 2\n  depends_on = [module.one]\n}\noutput \"x\" {\n  value = " + use + "\n}\n"}))
		if err != nil {
			t.Fatal(err)
		}
		got := slices.ContainsFunc([]string{"one", "many"}, func(name string) bool { return bridge.ReadWhole(module, addr.Block{Mode: addr.Module, Name: name}) })
		if got != want {
			t.Errorf("%s: got %v", use, got)
		}
	}
}

func TestANameThatIsTakenIsNotReused(t *testing.T) {
	files := passing("module.a.ids")
	files["mounts/ssh.tf"] = "variable \"ids_keys\" {\n  default = [\"ssh-rsa a\", \"ssh-rsa b\"]\n}\n"
	if got := find(t, files).keys(t); got != "west east" {
		t.Errorf("the keys are %q", got)
	}
}

// Blocks may have their keys from the variable, so a later run may not give a call names that it did not pass.
func TestALaterRunReusesTheAdditionsAndPassesNothingNew(t *testing.T) {
	first := find(t, passing("module.a.ids"))
	files := map[string]string{"other.tf": "module \"other\" {\n  source = \"./mounts\"\n  ids    = module.b.ids\n}\n"}
	for path, src := range first.plan.Files {
		name, _ := filepath.Rel(first.dir, path)
		files[name] = string(src)
	}
	second := find(t, files)
	if got := second.keys(t); got != "west east" || len(second.plan.Files) > 0 {
		t.Errorf("the keys are %q, with changes to %v", got, slices.Collect(maps.Keys(second.plan.Files)))
	}
}

func TestKeysAreNamedAfterWhatTheyAreOf(t *testing.T) {
	const earlier = "variable \"zone_ids_keys\" {\n  description = \"A key for each item of zone_ids, in the same order. By default its position.\"\n}\n"
	want := map[string]string{
		"subnet_ids": "subnet_keys", "user_arns": "user_names", "user_login_names": "user_login_keys", "zone_ids": "zone_ids_keys",
		"role_ids": "role_ids_keys", "role_arns": "role_arns_keys", "disk_ids": "disk_ids_keys", "disk_keys": "disk_key_names",
	}
	files := passing("module.a.ids")
	files["mounts/main.tf"] += earlier
	for list := range want {
		files["mounts/main.tf"] += "variable \"" + list + "\" { default = [] }\n"
	}
	module := find(t, files).tree(t, nil).Children["mounts"].Module
	for list, name := range want {
		if got := bridge.KeysName(module, "variable", list); got != name {
			t.Errorf("%s has %s, want %s", list, got, name)
		}
	}
}

func TestAdditionsThatNothingReadsLeaveNoTrace(t *testing.T) {
	for name, encode := range map[string]func(string) string{
		"plain":            func(s string) string { return s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":              func(s string) string { return "\ufeff" + s },
		"no final newline": strings.TrimSpace,
		"no empty lines":   func(s string) string { return strings.ReplaceAll(s, "\n\n", "\n") },
	} {
		files := passing("module.a.ids")
		for path, text := range files {
			files[path] = encode(text)
		}
		r := find(t, files)
		changes, err := r.plan.Finish(r.loader, nil)
		if err != nil || len(r.plan.Files) != 3 || len(changes) > 0 {
			t.Errorf("%s: of %d files with additions, these stay changed: %d, %v", name, len(r.plan.Files), len(changes), err)
		}
	}
}

func TestAdditionsThatAreReadStay(t *testing.T) {
	r := find(t, passing("module.a.ids"))
	path := filepath.Join(r.dir, "mounts", "main.tf")
	reading := append(slices.Clone(r.plan.Files[path]), "\nlocals {\n  keys = var.keys\n}\n"...)
	changes, err := r.plan.Finish(r.loader, []edit.Change{{Path: path, Old: r.plan.Files[path], New: reading}})
	if err != nil || len(changes) != 3 {
		t.Fatalf("%d changes, %v", len(changes), err)
	}
	if string(changes[1].Old) != mounts || !bytes.Equal(changes[1].New, reading) {
		t.Errorf("the change is not from the file on disk: %q", changes[1].Old)
	}
	want := network + "\noutput \"keys\" {\n  description = \"A key for each item of ids, in the same order.\"\n  value       = var.names\n}\n"
	if string(changes[2].New) != want {
		t.Errorf("the network is\n%s", changes[2].New)
	}
}

func TestLocationsPointIntoTheFilesOnDisk(t *testing.T) {
	r := find(t, passing("module.a.ids"))
	at := func(files map[string][]byte) finding.Location {
		return r.tree(t, files).Children["mounts"].Module.Ordered[0].At()
	}
	shared := &finding.Reason{At: at(r.plan.Files)}
	result := struct{ Errors []*finding.Reason }{[]*finding.Reason{shared, shared}}
	if shared.At == at(nil) {
		t.Fatal("the additions moved nothing")
	}
	if bridge.Relocate(r.plan, &result); shared.At != at(nil) {
		t.Errorf("got %v, want %v", shared.At, at(nil))
	}
}
