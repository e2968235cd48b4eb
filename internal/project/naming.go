package project

import (
	"path/filepath"
	"slices"
	"strings"
)

var (
	// fillerWords say what a file is, not which environment it is for.
	fillerWords = []string{
		"tfvars", "json", "tfbackend", "backend", "backends", "hcl", "conf", "config", "configs", "cfg", "terraform", "tf", "vars", "variables",
		"env", "envs", "environment", "environments", "workspace", "workspaces", "s3", "gcs", "azurerm", "http", "consul",
	}
	sampleWords = []string{"example", "examples", "sample", "samples", "template", "tpl", "tmpl", "dist", "skeleton", "testdata", "fixtures"}
	stageWords  = []string{"prod", "production", "prd", "live", "preprod", "stage", "staging", "stg", "dev", "development", "test", "qa", "uat", "sandbox"}
)

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return strings.ContainsRune("./-_ ", c) })
}

// label is the environment that a file is named for: "prod" for prod.tfvars,
// backend-prod.hcl and envs/prod/terraform.tfvars. It is "" if the name gives none.
func label(root, file string) string {
	for _, path := range []string{file, filepath.Dir(file)} {
		if name := plainName(filepath.Base(path)); name != "" && !within(path, root) {
			return name
		}
	}
	return ""
}

// plainName is a name in the form in which labels are compared.
func plainName(name string) string {
	return strings.Join(slices.DeleteFunc(words(name), func(word string) bool { return slices.Contains(fillerWords, word) }), "-")
}

// namedFor reports whether a file's name, or that of its folder, is that of an environment.
func namedFor(root, file, environment string) bool {
	name := plainName(environment)
	return name != "" && (label(root, file) == name || !within(filepath.Dir(file), root) && plainName(filepath.Base(filepath.Dir(file))) == name)
}

// isSample reports whether a file is there to be copied, or for `terraform test`.
func isSample(root, file string) bool {
	name := relative(root, file)
	return strings.HasPrefix(name, "tests/") || slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(sampleWords, word) })
}

func isStageName(name string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(stageWords, word) })
}

// isAbsent reports whether the user has declared a workspace or environment not to be deployed.
func (r *Root) isAbsent(name string) bool {
	return slices.ContainsFunc(r.project.absent, func(a pattern) bool { return a.text == name && a.appliesTo(r) })
}

// isAbsentFile takes a file's path, its path from the root, its name, or the environment that it is named for.
func (r *Root) isAbsentFile(file string) bool {
	return slices.ContainsFunc(r.project.absent, func(a pattern) bool {
		return a.covers(file) || a.appliesTo(r) && (pattern{base: r.Dir, text: a.text}.covers(file) ||
			a.text == filepath.Base(file) || a.text == r.project.name(file) || !strings.ContainsAny(a.text, "./") && namedFor(r.Dir, file, a.text))
	})
}

// appliesTo keeps the bare names in a settings file to the roots at or below it.
func (p pattern) appliesTo(r *Root) bool { return !p.scoped || within(p.base, r.Dir) }
