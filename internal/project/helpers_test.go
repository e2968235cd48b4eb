package project

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfmod/tfmod/internal/engine/enginetest"
	"github.com/tfmod/tfmod/internal/finding"
)

type files = map[string]string

const (
	item = `
variable "names" {
  type    = list(string)
  default = ["a"]
}
variable "size" { default = 1 }
resource "terraform_data" "item" {
  count            = length(var.names)
  triggers_replace = var.names[count.index]
}
`
	httpBackend = "terraform {\n  backend \"http\" {}\n}\n"
)

func call(source string) string { return fmt.Sprintf("module \"m\" {\n  source = %q\n}\n", source) }

// stateOf holds one object of each named resource.
func stateOf(names ...string) string {
	var resources []string
	for _, name := range names {
		resources = append(resources, fmt.Sprintf(`{"mode":"managed","type":"terraform_data","name":%q,"instances":[{"index_key":0,"attributes":{"id":"x"}}]}`, name))
	}
	return `{"version":4,"resources":[` + strings.Join(resources, ",") + `]}`
}

// enter makes a repository the working directory.
func enter(t *testing.T, content files) string {
	t.Helper()
	top := enginetest.Repository(t, content)
	t.Chdir(top)
	return top
}

func tryOpen(t *testing.T, options Options) (*Project, error) {
	options.Environ = enginetest.Environ(options.Environ...)
	return Open(t.Context(), options)
}

func open(t *testing.T, options Options) *Project {
	t.Helper()
	p, err := tryOpen(t, options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func environments(t *testing.T, root *Root) []*Environment {
	t.Helper()
	found, err := root.Environments(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// describe gives each environment as "NAME VARIABLE=VALUE… STATE", where STATE is a count of objects or an error code.
func describe(t *testing.T, root *Root) []string {
	t.Helper()
	var lines []string
	for _, env := range environments(t, root) {
		lines = append(lines, line(env))
	}
	return lines
}

func line(env *Environment) string {
	var parts []string
	for name, value := range env.Variables {
		text, _ := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
		parts = append(parts, name+"="+strings.ReplaceAll(string(text), `"`, ""))
	}
	slices.Sort(parts)
	switch {
	case env.StateErr != nil:
		parts = append(parts, env.StateErr.Code)
	case env.State != nil:
		parts = append(parts, fmt.Sprint(len(env.State.Resources[0].Objects)))
	}
	return strings.Join(append([]string{env.Name}, parts...), " ")
}

func rootNames(p *Project) []string {
	var names []string
	for _, root := range p.Roots {
		name := filepath.ToSlash(p.name(root.Dir))
		for i, set := range []bool{root.Outside, root.Err != nil, root.Undeployed, root.Terragrunt} {
			if set {
				name += []string{" outside", " broken", " undeployed", " unit"}[i]
			}
		}
		names = append(names, name)
	}
	return names
}

func equal(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func wantReason(t *testing.T, err error, code, text string) {
	t.Helper()
	reason, ok := errors.AsType[*finding.Reason](err)
	if !ok || reason == nil || reason.Code != code || !strings.Contains(reason.Error(), text) || reason.Remedy == "" {
		t.Errorf("got %v (%+v); want a reason with the code %q, a remedy, and %q", err, reason, code, text)
	}
}
