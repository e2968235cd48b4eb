package config

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestTreeFollowsLocalAndInstalledModules(t *testing.T) {
	root := files{
		"main.tf": `
module "z" { source = "./link" }
module "a" { source = ".\\modules\\a" }
module "remote" { source = "org/name/aws" }
module "absent" { source = "org/other/aws" }
module "computed" { source = var.source }
module "overridden" { source = "./nowhere" }`,
		"override.tf":       `module "overridden" { source = "./modules/b" }`,
		"link":              "-> modules/a",
		"modules/a/main.tf": `module "b" { source = "../b" }`,
		"modules/b/main.tf": ``,
		".terraform/modules/modules.json": `{"Modules": [
			{"Key": "remote", "Dir": ".terraform/modules/remote"}, {"Key": "absent", "Dir": ".terraform/modules/absent"}]}`,
		".terraform/modules/remote/main.tf":     `module "sub" { source = "./sub" }`,
		".terraform/modules/remote/sub/main.tf": ``,
	}.tree(t)
	var got []string
	for tree := range root.All() {
		dir, _ := filepath.Rel(root.Module.Dir, tree.Module.Dir)
		got = append(got, fmt.Sprintf("%s %s %t", tree.Path, filepath.ToSlash(dir), tree.ReadOnly))
		if root.Descend(tree.Path) != tree {
			t.Errorf("Descend does not find %s", tree.Path)
		}
	}
	expect(t, got,
		" . false",
		"module.z modules/a false", "module.z.module.b modules/b false",
		"module.a modules/a false", "module.a.module.b modules/b false",
		"module.remote .terraform/modules/remote true", "module.remote.module.sub .terraform/modules/remote/sub true",
		"module.overridden modules/b false")
	if root.Children["a"].Module != root.Children["z"].Module {
		t.Error("one folder was loaded as two modules")
	}
}

func TestTreeRefusesCallsThatKeepDoubling(t *testing.T) {
	doubling := files{"main.tf": `module "a" { source = "./0" }`, "40/main.tf": ""}
	for i := range 40 {
		doubling[fmt.Sprint(i, "/main.tf")] = fmt.Sprintf("module \"a\" { source = \"../%d\" }\nmodule \"b\" { source = \"../%[1]d\" }", i+1)
	}
	_, err := doubling.load(t, new(Loader))
	expect(t, []string{reasonOf(t, err).Code}, "limit")
}
