package variables

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/project/paths"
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

// backendSuffix ends a name of the form that the engines recommend, NAME.TYPE.tfbackend. Elsewhere "local" may name an environment.
var backendSuffix = regexp.MustCompile(`(?i)(.)\.(?:local|remote|kubernetes|pg|cos|oss|oci)\.tfbackend$`)

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return strings.ContainsRune("./-_ ", c) })
}

// Label is the environment that a file is named for: "prod" for prod.tfvars,
// backend-prod.hcl and envs/prod/terraform.tfvars. It is "" if the name gives none.
func Label(root, file string) string {
	for _, path := range []string{file, filepath.Dir(file)} {
		if name := plainName(backendSuffix.ReplaceAllString(filepath.Base(path), "$1")); name != "" && !paths.Within(path, root) {
			return name
		}
	}
	return ""
}

// plainName is a name in the form in which labels are compared.
func plainName(name string) string {
	return strings.Join(slices.DeleteFunc(words(name), func(word string) bool { return slices.Contains(fillerWords, word) }), "-")
}

// NamedFor reports whether a file's name, or that of its folder, is that of an environment.
func NamedFor(root, file, environment string) bool {
	name := plainName(environment)
	return name != "" && (Label(root, file) == name || !paths.Within(filepath.Dir(file), root) && plainName(filepath.Base(filepath.Dir(file))) == name)
}

// IsSample reports whether a file is there to be copied, or for `terraform test`.
func IsSample(root, file string) bool {
	name := paths.Relative(root, file)
	return strings.HasPrefix(name, "tests/") || slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(sampleWords, word) })
}

// IsStageName reports whether a name holds a word such as "prod".
func IsStageName(name string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool { return slices.Contains(stageWords, word) })
}
