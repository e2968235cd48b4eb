package pin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// varFile is a file of values that gets pins.
type varFile struct {
	path string
	// src is nil if it does not exist yet.
	src        []byte
	attributes hcl.Attributes
	// edits adds to its objects, and added holds new values. In JSON those replace the old ones.
	edits *hclgen.Edits
	added []hclgen.Attribute
	// names lists the variables that get pins.
	names []string
}

func isJSON(path string) bool { return strings.HasSuffix(path, ".json") }

func parseValues(path string, src []byte) (*hcl.File, hcl.Attributes, error) {
	file, diags := hclsyntax.ParseConfig(src, path, hcl.InitialPos)
	if isJSON(path) {
		file, diags = hcljson.Parse(src, path)
	}
	var attributes hcl.Attributes
	if !diags.HasErrors() {
		attributes, diags = file.Body.JustAttributes()
	}
	if diags.HasErrors() {
		return nil, nil, fmt.Errorf("%s does not parse as a var file", filepath.Base(path))
	}
	return file, attributes, nil
}

func (s *stores) varFile(path string) (*varFile, error) {
	if f := s.varFiles[path]; f != nil {
		return f, nil
	}
	f := &varFile{path: path}
	var err error
	if f.src, err = os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s cannot be read", filepath.Base(path))
	}
	parsed, attributes, err := parseValues(path, f.src)
	if err != nil {
		return nil, err
	}
	body, _ := parsed.Body.(*hclsyntax.Body)
	content := &config.Content{Path: path, Src: f.src, Text: f.src, Body: body}
	f.attributes, f.edits = attributes, hclgen.NewEdits(&config.Module{Files: []*config.File{{Content: content}}})
	s.varFiles[path] = f
	return f, nil
}

// intoVarFile delivers a pin to a variable of a root: into the file that sets it, or else the environment's own.
func (s *stores) intoVarFile(root *eval.Scope, name string, d delivery) error {
	environment := s.Environments[d.environment]
	path := environment.PinFile
	for _, read := range environment.VarFiles {
		if f, err := s.varFile(read); err == nil && f.attributes[name] != nil {
			path = read
		}
	}
	f, err := s.varFile(path)
	if err != nil {
		return err
	}
	if !edit.Within(s.Top, path) {
		return fmt.Errorf("its pins belong in %s, which lies outside the repository", filepath.Base(path))
	}
	if !slices.Contains(f.names, name) {
		f.names = append(f.names, name)
	}
	written := f.attributes[name]
	if _, given := environment.Inputs.Variables[name]; written == nil && given {
		return fmt.Errorf("var.%s does not come from a var file, so tfmod cannot add to it", name)
	}
	if declared := root.Tree.Module.Variables[name]; written == nil && declared != nil && declared.Default != nil && root.Eval(declared.Default).Kind() != eval.Null {
		return s.along(root.Env(), declared.Default, d)
	}
	if written == nil || isJSON(path) {
		return s.literal(owner{file: f, name: name}, d.table).set(d)
	}
	var into func(e syntax.Expr, d delivery) error
	into = func(e syntax.Expr, d delivery) error {
		if object, ok := e.(*hclsyntax.ObjectConsExpr); ok {
			return s.intoObject(object, owner{file: f}, d, into)
		}
		return errComputed
	}
	return into(written.Expr.(syntax.Expr), d)
}

// withVarFiles adds an environment's changed var files to a result, and gives the inputs that are read from those.
func (s *stores) withVarFiles(e Environment, result *Result) (eval.Options, error) {
	inputs := e.Inputs
	inputs.Variables = map[string]cty.Value{}
	maps.Copy(inputs.Variables, e.Inputs.Variables)
	for _, path := range append([]string{e.PinFile}, e.VarFiles...) {
		f := s.varFiles[path]
		if f == nil || len(f.names) == 0 {
			continue
		}
		src, err := f.content()
		if err != nil {
			return inputs, err
		}
		_, attributes, err := parseValues(path, src)
		if err != nil {
			return inputs, err
		}
		for _, name := range f.names {
			if attributes[name] != nil {
				inputs.Variables[name], _ = attributes[name].Expr.Value(nil) // A value that fails is unknown, which the proof refuses.
			}
		}
		if !bytes.Equal(src, f.src) {
			result.Files[path], result.VarFiles[path] = src, f.src
		}
	}
	return inputs, nil
}

func (f *varFile) content() ([]byte, error) {
	if isJSON(f.path) {
		return f.jsonContent()
	}
	files, err := f.edits.Files()
	if err != nil {
		return nil, err
	}
	src := slices.Clone(f.src)
	if edited := files[f.path]; edited != nil {
		if src = edited; bytes.Equal(hclwrite.Format(f.src), f.src) {
			src = hclwrite.Format(src)
		}
	}
	if len(f.added) == 0 {
		return src, nil
	}
	text := hclgen.NewFile(&config.Module{}, f.added)
	if len(src) > 0 {
		text = "\n" + text
	}
	if len(src) > 0 && !bytes.HasSuffix(src, []byte("\n")) {
		text = "\n" + text
	}
	return append(src, f.withLineEnds(text)...), nil
}

func (f *varFile) withLineEnds(text string) string {
	if bytes.Contains(f.src, []byte("\r\n")) {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// jsonContent writes each table anew, with the entries that it had.
func (f *varFile) jsonContent() ([]byte, error) {
	var splices []edit.Splice
	end := len(bytes.TrimRight(f.src[:bytes.LastIndexByte(f.src, '}')], " \t\r\n"))
	for i, added := range f.added {
		value, _ := added.Value.Value(nil) // It is a literal.
		written := f.attributes[added.Name]
		if written != nil {
			old, _ := written.Expr.Value(nil)
			value = mergeValues(old, value)
		}
		text, err := json.MarshalIndent(ctyjson.SimpleJSONValue{Value: value}, "  ", "  ")
		if err != nil {
			return nil, err
		}
		if written != nil {
			splices = append(splices, edit.Splice{Start: written.Expr.Range().Start.Byte, End: written.Expr.Range().End.Byte, Text: f.withLineEnds(string(text))})
			continue
		}
		separator := ","
		if i == 0 && len(f.attributes) == 0 {
			separator = ""
		}
		splices = append(splices, edit.Splice{Start: end, End: end, Text: f.withLineEnds(fmt.Sprintf("%s\n  %q: %s", separator, added.Name, text))})
	}
	return edit.Apply(f.src, splices)
}

func mergeValues(old, added cty.Value) cty.Value {
	if old.IsNull() || !old.Type().IsObjectType() || !added.Type().IsObjectType() {
		return added
	}
	fields := map[string]cty.Value{}
	maps.Copy(fields, old.AsValueMap())
	for key, v := range added.AsValueMap() {
		if earlier, both := fields[key]; both {
			v = mergeValues(earlier, v)
		}
		fields[key] = v
	}
	return cty.ObjectVal(fields)
}
