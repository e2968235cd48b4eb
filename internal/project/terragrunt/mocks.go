package terragrunt

import (
	"bytes"
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/syntax"
)

// MockedInputs maps each input that may hold a mock output to the name of its dependency.
// The rendering does not tell a mock from an output, so this goes by what each input reads.
func (u *Unit) MockedInputs() map[string]string {
	mocked, rendered := map[string]string{}, u.rendered()
	for _, name := range slices.Sorted(maps.Keys(rendered.Dependencies)) {
		dependency := rendered.Dependencies[name]
		fellBack := slices.ContainsFunc(rendered.Mocked, func(file string) bool {
			return paths.Resolve(u.Dir, filepath.Dir(file)) == paths.Resolve(u.Dir, strings.TrimSuffix(dependency.ConfigPath, "terragrunt.hcl"))
		})
		unread := dependency.SkipOutputs || dependency.Enabled != nil && !*dependency.Enabled
		// A merge fills in each output that the state lacks, without a word.
		merges := dependency.Merge || dependency.MergeStrategy != "" && dependency.MergeStrategy != "no_merge"
		for input, value := range rendered.Inputs {
			if u.mayRead(input, name) && (fellBack || len(dependency.MockOutputs) > 0 && (unread || merges && sharesText(value, dependency.MockOutputs))) {
				mocked[input] = name
			}
		}
	}
	// A dependency that is declared in a file that the unit only reads is not rendered.
	if len(rendered.Mocked) > 0 {
		for input := range rendered.Inputs {
			if mocked[input] == "" && u.mayRead(input, "") {
				mocked[input] = filepath.Base(filepath.Dir(rendered.Mocked[0]))
			}
		}
	}
	return mocked
}

// mayRead reports whether an input may come from the unit's dependency of that name, or from one of another file.
func (u *Unit) mayRead(input, dependency string) bool {
	return len(u.bodies) == 0 || slices.ContainsFunc(u.bodies, func(body *hclsyntax.Body) bool {
		inputs := body.Attributes["inputs"]
		return inputs != nil && slices.ContainsFunc(definitions(inputs.Expr, input), func(e syntax.Expr) bool { return readsDependency(e, dependency) })
	})
}

// definitions lists the parts of an object expression that may give a field its value.
func definitions(object syntax.Expr, field string) (found []syntax.Expr) {
	switch e := syntax.Bare(object).(type) {
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			if name, constant := syntax.FieldName(item.KeyExpr); !constant || name == field {
				found = append(found, item.ValueExpr)
			}
		}
		return found
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "merge" && !e.ExpandFinal {
			for _, part := range e.Args {
				found = append(found, definitions(part, field)...)
			}
			return found
		}
	}
	return []syntax.Expr{object}
}

func readsDependency(e syntax.Expr, dependency string) bool {
	return slices.ContainsFunc(e.Variables(), func(t hcl.Traversal) bool {
		names := stepNames(t)
		if names[0] == "dependency" {
			return dependency != "" && (len(names) == 1 || names[1] == dependency)
		}
		return slices.Contains(names, "dependency") || slices.Contains(names, "inputs")
	})
}

var jsonString = regexp.MustCompile(`"((?:[^"\\]|\\.)*)"(\s*:)?`)

// sharesText reports whether a value holds one of the strings that the mocks have as values.
func sharesText(value json.RawMessage, mocks map[string]json.RawMessage) bool {
	for _, mock := range mocks {
		for _, match := range jsonString.FindAllSubmatch(mock, -1) {
			if len(match[1]) > 0 && len(match[2]) == 0 && bytes.Contains(bytes.ToLower(value), bytes.ToLower(match[1])) {
				return true
			}
		}
	}
	return false
}
