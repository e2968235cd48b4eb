package variables

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Files parses each var file once. It is safe for concurrent use.
type Files struct {
	Read func(path string) ([]byte, error)

	mu     sync.Mutex
	parsed map[string]parsedFile
}

type parsedFile struct {
	values map[string]cty.Value
	err    error
}

// Values gives what a file sets. The caller must not change the map.
func (f *Files) Values(path string) (map[string]cty.Value, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	file, known := f.parsed[path]
	if !known {
		var src []byte
		if src, file.err = f.Read(path); file.err == nil {
			file.values, file.err = parseVarFile(path, src)
		}
		if f.parsed == nil {
			f.parsed = map[string]parsedFile{}
		}
		f.parsed[path] = file
	}
	return file.values, file.err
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

// parseVarFile passes on no diagnostic's detail, which may quote a value.
func parseVarFile(path string, src []byte) (map[string]cty.Value, error) {
	if err := config.CheckText(path, src); err != nil {
		return nil, err
	}
	invalid := func(where finding.Location, cause, remedy string) error {
		return &finding.Reason{Code: finding.CodeVarFile, Cause: cause, Remedy: remedy, At: where}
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
		return nil, invalid(finding.Location{File: path}, "it starts with a byte order mark, which Terraform does not accept in JSON", "save it as plain UTF-8")
	default:
		file, diags = hcljson.Parse(src, path)
	}
	var attributes hcl.Attributes
	if !diags.HasErrors() {
		attributes, diags = file.Body.JustAttributes()
	}
	if diags.HasErrors() {
		where := finding.Location{File: path}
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
