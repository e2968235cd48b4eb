// Package variables works out the values that a plan of a root would get.
package variables

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Source is a Variable, or a value that no text gives: a null, or an unknown.
type Source struct {
	Variable
	Given cty.Value
}

// Sources turns lists of variables into one list of sources.
func Sources(lists ...[]Variable) []Source {
	var sources []Source
	for _, v := range slices.Concat(lists...) {
		sources = append(sources, Source{Variable: v})
	}
	return sources
}

// Automatic lists the var files that an engine loads unasked, lowest precedence first.
// The folders are laid over each other, so a file hides one of the same name in an earlier folder.
func Automatic(dirs ...string) []string {
	byName := map[string]string{}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // Loading the module has reported an unreadable folder.
		for _, entry := range entries {
			if name := entry.Name(); !entry.IsDir() && config.IsAutomaticVarFile(name) {
				byName[name] = filepath.Join(dir, name)
			}
		}
	}
	var first, rest []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if strings.Contains(name, ".auto.") {
			rest = append(rest, byName[name])
		} else {
			first = append(first, byName[name])
		}
	}
	return append(first, rest...)
}

// Resolve applies sources, of which a later one wins. It returns the values of the declared variables, and the files read.
func (f *Files) Resolve(declared map[string]*config.Variable, sources []Source) (values map[string]cty.Value, files []string, err error) {
	values, texts := map[string]cty.Value{}, map[string]string{}
	for _, source := range sources {
		set := map[string]cty.Value{source.Name: source.Given}
		switch {
		case source.File != "":
			if set, err = f.Values(source.File); err != nil {
				return nil, nil, err
			}
			files = append(files, source.File)
		case source.Given == cty.NilVal:
			texts[source.Name] = source.Value
			continue
		}
		for name, value := range set {
			values[name] = value
			delete(texts, name)
		}
	}
	// As in Terraform, text that something overrides is never parsed.
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if declared[name] != nil {
			if values[name], err = parseText(declared[name], texts[name]); err != nil {
				return nil, nil, err
			}
		}
	}
	maps.DeleteFunc(values, func(name string, _ cty.Value) bool { return declared[name] == nil })
	return values, files, nil
}

func parseText(variable *config.Variable, text string) (cty.Value, error) {
	if variable.TakesText() {
		return cty.StringVal(text), nil
	}
	if syntax.CheckNesting([]byte(text)) == nil {
		if e, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos); !diags.HasErrors() {
			if value, ok := constant(e); ok {
				return value, nil
			}
		}
	}
	return cty.NilVal, &finding.Reason{
		Code: finding.CodeVariable, Cause: fmt.Sprintf("the value that --var or TF_VAR_%s gives to var.%[1]s is not a constant in HCL", variable.Name),
		Remedy: `write it as in a var file, such as '["a", "b"]'`, At: finding.At(variable.Range),
	}
}
