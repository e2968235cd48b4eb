package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/edit"
)

func TestFileRoles(t *testing.T) {
	m := files{
		"a.tf": `locals { a = "tf" }`, "a.tofu": `locals { a = "tofu" }`, "a.tf.json": `{}`,
		"b.tf.json": `{}`, "b.tofu.json": `{}`, "c.tftest.hcl": ``, "c.tofutest.hcl": ``,
		"override.tf": ``, "x_override.tofu": ``, "nooverride.tf": ``,
		"tests/d.tftest.hcl": `mock_provider "a" { source = "./tests/mocks" }`, "tests/setup.tf": `{`,
		"tests/mocks/e.tfmock.hcl": ``, "tests/unused/f.tfmock.hcl": `{`,
		".hidden.tf": `{`, "a.tf~": `{`, "a.tfvars": `{`, "folder.tf/a.tf": `{`, edit.MarkerName: `{`,
	}.module(t)
	var got []string
	for _, f := range m.Files {
		line := filepath.ToSlash(f.Name)
		for i, has := range []bool{f.JSON, f.Twin, f.Shadowed, f.Override, f.Test} {
			if has {
				line += []string{" json", " twin", " shadowed", " override", " test"}[i]
			}
		}
		got = append(got, line)
	}
	expect(t, got,
		"a.tf twin shadowed", "a.tf.json json", "a.tofu twin", "b.tf.json json twin shadowed", "b.tofu.json json twin",
		"c.tftest.hcl twin shadowed test", "c.tofutest.hcl twin test", "nooverride.tf", "override.tf override",
		"x_override.tofu override", "tests/d.tftest.hcl test", "tests/mocks/e.tfmock.hcl test")
	expect(t, []string{m.Text(m.Locals["a"].Expr)}, `"tofu"`)
}

func TestBadInputNamesCauseAndLine(t *testing.T) {
	const call = "\nmodule \"m\" { source = %q }"
	for name, c := range map[string]struct {
		files      files
		code, line string
	}{
		"syntax":           {files{"a.tf": "\nlocals { a = \"hunter2\" hunter2 }"}, "syntax", "a.tf:2"},
		"JSON syntax":      {files{"a.tf.json": "{\n\"a\": hunter2}"}, "syntax", "a.tf.json:2"},
		"JSON template":    {files{"a.tf.json": "{\"locals\":\n{\"a\": \"${hunter2 +}\"}}"}, "syntax", "a.tf.json:2"},
		"JSON scalar":      {files{"a.tf.json": `{"resource": 1}`}, "syntax", "a.tf.json:1"},
		"empty JSON":       {files{"a.tf.json": ``}, "syntax", "a.tf.json:1"},
		"UTF-16":           {files{"a.tf": "\xff\xfea\x00"}, "syntax", "a.tf:0"},
		"CR line ends":     {files{"a.tf": "locals {\ra = 1\r}\r"}, "syntax", "a.tf:0"},
		"nesting":          {files{"a.tf": "a = " + strings.Repeat("[", 100_000)}, "limit", "a.tf:0"},
		"JSON nesting":     {files{"a.tf.json": `["${",` + strings.Repeat("[", 100_000)}, "limit", "a.tf.json:0"},
		"nested template":  {files{"a.tf.json": `{"locals": {"a": "${` + strings.Repeat(`\u005b`, 100_000) + `"}}`}, "syntax", "a.tf.json:1"},
		"nested address":   {files{"a.tf.json": `{"moved": {"to": "` + strings.Repeat(`[`, 2_000_000) + `"}}`}, "syntax", "a.tf.json:1"},
		"device":           {files{"a.tf": "-> " + os.DevNull}, "limit", "a.tf:0"},
		"dangling link":    {files{"a.tf": "-> nowhere"}, "unreadable", "a.tf:0"},
		"link cycle":       {files{"a.tf": "-> b.tf", "b.tf": "-> a.tf"}, "unreadable", "a.tf:0"},
		"labels":           {files{"a.tf": `resource "t" {}`}, "invalid-configuration", "a.tf:1"},
		"block twice":      {files{"a.tf": `data "t" "a" {}`, "b.tf": `data "t" "a" {}`}, "invalid-configuration", "b.tf:1"},
		"local twice":      {files{"a.tf": "locals { a = 1 }\nlocals { a = 2 }"}, "invalid-configuration", "a.tf:2"},
		"variable twice":   {files{"a.tf": "variable \"a\" {}\nvariable \"a\" {}"}, "invalid-configuration", "a.tf:2"},
		"half a move":      {files{"a.tf": "moved { from = t.a }"}, "invalid-configuration", "a.tf:1"},
		"computed move":    {files{"a.tf": "moved {\nfrom = t.a\nto = t.a[local.k]\n}"}, "invalid-configuration", "a.tf:3"},
		"missing module":   {files{"a.tf": fmt.Sprintf(call, "./m")}, "missing-module", "a.tf:2"},
		"module is a file": {files{"a.tf": fmt.Sprintf(call, "./m"), "m": ""}, "unreadable", "m:0"},
		"calls itself":     {files{"a.tf": fmt.Sprintf(call, "./")}, "module-cycle", "a.tf:2"},
		"module cycle":     {files{"a.tf": fmt.Sprintf(call, "./m"), "m/b.tf": fmt.Sprintf(call, "../")}, "module-cycle", "b.tf:2"},
		"cycle by a link":  {files{"a.tf": fmt.Sprintf(call, "./m"), "m": "-> ."}, "module-cycle", "a.tf:2"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := c.files.load(t, new(Loader))
			reason := reasonOf(t, err)
			expect(t, []string{reason.Code, fmt.Sprintf("%s:%d", filepath.Base(reason.At.File), reason.At.Line)}, c.code, c.line)
			if reason.Remedy == "" || strings.Contains(reason.Error(), "hunter2") {
				t.Errorf("it lacks a remedy, or quotes the file: %v", reason)
			}
		})
	}
}

func TestReadFileRefusesAHugeOne(t *testing.T) {
	path := filepath.Join(files{"a.tf": ""}.write(t), "a.tf")
	if err := os.Truncate(path, maxFileSize+1); err != nil {
		t.Fatal(err)
	}
	_, err := ReadFile(path)
	expect(t, []string{reasonOf(t, err).Code}, "limit")
}

func TestModuleDirIsAbsolute(t *testing.T) {
	dir := files{"m/a.tf": "", "link": "-> m"}.write(t)
	t.Chdir(filepath.Join(dir, "link"))
	m, err := new(Loader).Module("../m")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, []string{m.Dir, m.Files[0].Path}, filepath.Join(dir, "m"), filepath.Join(dir, "m", "a.tf"))
}

func TestEditReachesEveryModuleThatLinksTheFile(t *testing.T) {
	var loader Loader
	before, err := files{
		"main.tf":          "module \"a\" { source = \"./a\" }\nmodule \"b\" { source = \"./b\" }",
		"common/shared.tf": `locals { v = 1 }`, "a/one.tf": "-> ../common/shared.tf", "b/other.tf": "-> ../a/one.tf",
	}.load(t, &loader)
	if err != nil {
		t.Fatal(err)
	}
	shared := filepath.Join(before.Module.Dir, "common", "shared.tf")
	after, err := loader.Edited(map[string][]byte{shared: []byte(`locals { v = 22 }`)}).Retree(before, nil)
	if err != nil {
		t.Fatal(err)
	}
	for tree, want := range map[*Tree]string{before: "1", after: "22"} {
		a, b := tree.Children["a"].Module, tree.Children["b"].Module
		expect(t, []string{a.Text(a.Locals["v"].Expr), b.Text(b.Locals["v"].Expr), b.Files[0].Name, b.Files[0].Path}, want, want, "other.tf", shared)
		if a.Files[0].Content != b.Files[0].Content {
			t.Error("the file was parsed twice")
		}
	}
	if after.Module != before.Module || after.Children["a"].Parent != after {
		t.Error("the unedited root was loaded again, or its children point to the old tree")
	}
	_, err = loader.Edited(map[string][]byte{shared: []byte(`{`)}).Retree(before, nil)
	expect(t, []string{reasonOf(t, err).Code}, "syntax")
}
