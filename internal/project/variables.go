package project

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
)

type varFile struct {
	values map[string]cty.Value
	err    error
}

func isAutomatic(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	return name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
}

// automaticVarFiles lists the files that Terraform loads unasked, lowest precedence first.
func automaticVarFiles(dir string) []string {
	entries, _ := os.ReadDir(dir) // Loading the module has reported an unreadable folder.
	var first, rest []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() || !isAutomatic(name):
		case strings.Contains(name, ".auto."):
			rest = append(rest, filepath.Join(dir, name))
		default:
			first = append(first, filepath.Join(dir, name))
		}
	}
	return append(first, rest...)
}

// variables applies Terraform's precedence. It returns the values of declared variables, and the files read.
func (r *Root) variables(arguments []Variable) (map[string]cty.Value, []string, error) {
	var sources []Variable
	for _, entry := range r.project.options.environ() {
		if rest, ok := strings.CutPrefix(entry, "TF_VAR_"); ok {
			name, value, _ := strings.Cut(rest, "=")
			sources = append(sources, Variable{Name: name, Value: value})
		}
	}
	sources = append(r.unitInputs(), sources...)
	for _, file := range r.automaticVarFiles() {
		if err := r.project.confine(file); err != nil {
			return nil, nil, err
		}
		sources = append(sources, Variable{File: resolve("", file)})
	}
	declared, values, texts := r.Tree.Module.Variables, map[string]cty.Value{}, map[string]string{}
	var files []string
	for _, source := range slices.Concat(sources, r.implicitArguments(), arguments) {
		if source.File == "" {
			texts[source.Name] = source.Value
			continue
		}
		set, err := r.project.readVarFile(source.File)
		if err != nil {
			return nil, nil, err
		}
		files = append(files, source.File)
		for name, value := range set {
			values[name] = value
			delete(texts, name)
		}
	}
	// As in Terraform, text that something overrides is never parsed.
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if declared[name] != nil {
			var err error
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
		Code: "variable", Cause: fmt.Sprintf("the value that --var or TF_VAR_%s gives to var.%[1]s is not a constant in HCL", variable.Name),
		Remedy: `write it as in a var file, such as '["a", "b"]'`, At: finding.At(variable.Range),
	}
}

// Var files may hold for expressions, whose work grows as a power of their nesting.
const maxLoopWork = 10_000_000

func constant(e hcl.Expression) (cty.Value, bool) {
	if native, ok := e.(hclsyntax.Expression); ok && loopWork(native) > maxLoopWork {
		return cty.NilVal, false
	}
	value, diags := e.Value(nil)
	return value, !diags.HasErrors()
}

// loopWork estimates the steps that an expression of literals takes.
func loopWork(e syntax.Expr) float64 {
	work := 1.0
	for _, child := range syntax.Children(e) {
		work += loopWork(child)
	}
	if loop, ok := e.(*hclsyntax.ForExpr); ok {
		items := loopWork(loop.CollExpr)
		return max(items, 2) * (work - items)
	}
	return work
}

func (p *Project) readVarFile(path string) (map[string]cty.Value, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	file := p.varFiles[path]
	if file == nil {
		file = &varFile{}
		file.values, file.err = parseVarFile(path)
		p.varFiles[path] = file
	}
	return file.values, file.err
}

// parseVarFile passes on no diagnostic's detail, which may quote a value.
func parseVarFile(path string) (map[string]cty.Value, error) {
	src, err := readText(path)
	if err != nil {
		return nil, err
	}
	invalid := func(where finding.Location, cause, remedy string) error {
		return &finding.Reason{Code: "var-file", Cause: cause, Remedy: remedy, At: where}
	}
	var file *hcl.File
	var diags hcl.Diagnostics
	switch {
	case !strings.HasSuffix(path, ".json"):
		if file, diags = hclsyntax.ParseConfig(src, path, hcl.InitialPos); diags.HasErrors() {
			if err := config.CheckLineEnds(path, src); err != nil {
				return nil, err
			}
		}
	case bytes.HasPrefix(src, []byte("\ufeff")):
		return nil, invalid(at(path), "it starts with a byte order mark, which Terraform does not accept in JSON", "save it as plain UTF-8")
	default:
		file, diags = hcljson.Parse(src, path)
	}
	var attributes hcl.Attributes
	if !diags.HasErrors() {
		attributes, diags = file.Body.JustAttributes()
	}
	if diags.HasErrors() {
		where := at(path)
		if diags[0].Subject != nil {
			where = finding.At(*diags[0].Subject)
		}
		cause := "it does not parse as a var file"
		if !strings.Contains(diags[0].Summary, `"`) { // Some summaries quote the file.
			cause += ": " + diags[0].Summary
		}
		return nil, invalid(where, cause, "write each setting as NAME = VALUE; `tofu plan` gives the details")
	}
	values := make(map[string]cty.Value, len(attributes))
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		var ok bool
		if values[name], ok = constant(attributes[name].Expr); !ok {
			return nil, invalid(finding.At(attributes[name].Range), fmt.Sprintf("the value of %q is not a constant", name), "use no references, functions or deeply nested loops in a var file")
		}
	}
	return values, nil
}
