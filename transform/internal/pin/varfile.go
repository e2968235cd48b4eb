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
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// varFile is a file of values that gets pins.
type varFile struct {
	path string
	// src is nil if it does not exist yet.
	src        []byte
	attributes hcl.Attributes
	// module has it as its only file, to be edited as configuration is.
	module *config.Module
	// extended holds new items of its objects, and added new values. In JSON all are added, and merged with the old ones.
	extended []extension
	added    []hclgen.Attribute
	// secrets holds the lines that no diff may show, and end is the last offset that is clear of them, or -1.
	secrets map[int]bool
	end     int
	// names lists the variables that get pins.
	names []string
}

type extension struct {
	object *hclsyntax.ObjectConsExpr
	fields []hclgen.Field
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

func (w *writer) varFile(path string) (*varFile, error) {
	if f := w.varFiles[path]; f != nil {
		return f, nil
	}
	f := &varFile{path: path}
	var err error
	if f.src, err = os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s cannot be read", filepath.Base(path))
	}
	if edited, ok := w.Edited[path]; ok {
		f.src = edited
	}
	parsed, attributes, err := parseValues(path, f.src)
	if err != nil {
		return nil, err
	}
	body, _ := parsed.Body.(*hclsyntax.Body)
	content := &config.Content{Path: path, Src: f.src, Text: f.src, Body: body}
	f.attributes, f.module = attributes, &config.Module{Files: []*config.File{{Content: content}}}
	w.varFiles[path] = f
	return f, nil
}

// intoVarFile delivers a pin to a variable of a root: into the file that sets it, or else the environment's own.
func (w *writer) intoVarFile(root *eval.Scope, name string, d delivery) error {
	environment := w.Environments[d.environment]
	path := environment.PinFile
	for _, read := range environment.VarFiles {
		if f, err := w.varFile(read); err == nil && f.attributes[name] != nil {
			path = read
		}
	}
	f, err := w.varFile(path)
	if err != nil {
		return err
	}
	if !edit.Within(w.Top, path) {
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
		return w.along(root.Env(), declared.Default, d)
	}
	if !f.hasRoom(root.Tree.Module, written) {
		return fmt.Errorf("the diff of %s would show a secret that stands near its pins: set them apart by four lines", filepath.Base(path))
	}
	if written == nil || isJSON(path) {
		return w.literal(owner{file: f, name: name}, d.table).set(d)
	}
	var into func(e syntax.Expr, d delivery) error
	into = func(e syntax.Expr, d delivery) error {
		if object, ok := e.(*hclsyntax.ObjectConsExpr); ok {
			return w.intoObject(object, owner{file: f}, d, into)
		}
		return errComputed
	}
	return into(written.Expr.(syntax.Expr), d)
}

// diffContext is the number of unchanged lines that a diff shows on each side of a change,
// with one for the empty line that it may take for the added one.
const diffContext = 4

// hasRoom reports whether a value can be changed, or with nil added, and no secret be shown. It notes where to add one.
func (f *varFile) hasRoom(root *config.Module, written *hcl.Attribute) bool {
	if f.secrets == nil {
		f.secrets, f.end = map[int]bool{}, -1
		lines := bytes.SplitAfter(f.src, []byte("\n"))
		for name, attribute := range f.attributes {
			variable := root.Variables[name]
			value, _ := attribute.Expr.Value(nil) // The file has been read as a var file.
			if secret.Named(name) || variable != nil && variable.Sensitive || holdsSecret(eval.FromCty(value)) {
				for line := attribute.Range.Start.Line; line <= attribute.Range.End.Line; line++ {
					f.secrets[line] = true
				}
			}
		}
		last := len(lines)
		if len(lines[last-1]) == 0 {
			last--
		}
		if isJSON(f.path) {
			last--
		}
		if !isJSON(f.path) && f.isClear(1, 0) && !bytes.HasPrefix(f.src, []byte("\ufeff")) {
			f.end = 0
		}
		if f.isClear(last, last) {
			f.end = len(f.src)
		}
		for _, attribute := range f.attributes {
			if line := attribute.Range.End.Line; !isJSON(f.path) && line < last && f.isClear(line+1, line) {
				f.end = max(f.end, len(bytes.Join(lines[:line], nil)))
			}
		}
	}
	if written == nil {
		return f.end >= 0
	}
	return f.isClear(written.Range.Start.Line, written.Range.End.Line)
}

func (f *varFile) isClear(first, last int) bool {
	for line := first - diffContext; line <= last+diffContext; line++ {
		if f.secrets[line] {
			return false
		}
	}
	return true
}

func holdsSecret(v *eval.Value) bool {
	text, _ := v.Text()
	return secret.Shaped(text) || slices.ContainsFunc(v.Keys(), secret.Named) || slices.ContainsFunc(v.Items(), holdsSecret)
}

// withVarFiles adds an environment's changed var files to a result, and gives the inputs that are read from those.
func (w *writer) withVarFiles(e Environment, result *Result) (eval.Options, error) {
	inputs := e.Inputs
	inputs.Variables = map[string]cty.Value{}
	maps.Copy(inputs.Variables, e.Inputs.Variables)
	for _, path := range append([]string{e.PinFile}, e.VarFiles...) {
		f := w.varFiles[path]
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
	edits := hclgen.NewEdits(f.module)
	for _, extension := range f.extended {
		edits.AddItems(extension.object, extension.fields...)
	}
	if len(f.added) > 0 {
		edits.AddValues(f.module.Files[0], f.end, f.added...)
	}
	files, err := edits.Files()
	if err != nil || files[f.path] == nil {
		return f.src, err
	}
	if len(f.src) > 0 && bytes.Equal(hclwrite.Format(f.src), f.src) {
		return hclwrite.Format(files[f.path]), nil
	}
	return files[f.path], nil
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
