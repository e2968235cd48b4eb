package funcs

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfmod/tfmod/internal/testenv"
)

// outcome is what an expression came to. It is zero if the expression failed.
type outcome struct {
	ty    string // As the console prints it, without white space.
	value string // JSON: the value, then which of its parts are sensitive.
}

var refused = outcome{value: "refused"}

// probe renders c.v as one plain line, on an engine and here alike.
const probe = `length(keys(c)) == 0 ? "" : nonsensitive(base64encode(format("%s %s",
	try(jsonencode(c.v), "infinite"),
	jsonencode([issensitive(c.v), try([for e in nonsensitive(c.v) :
		[issensitive(e), try([for part in nonsensitive(e) : issensitive(part)], null)]], null)]))))`

func runEngine(t *testing.T, engine, dir, input string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, testenv.Judge(t, engine), args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), testenv.Offline()...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", engine, args[0], err, &stderr)
	}
	return string(out)
}

// askConsole evaluates all expressions in two runs, one for the values and one for the types.
func askConsole(t *testing.T, engine, dir string, exprs []string) []outcome {
	t.Helper()
	var config strings.Builder
	fmt.Fprintf(&config, "locals {\nprobes = [for c in local.cases : %s]\ncases = [\n", probe)
	for _, expr := range exprs {
		fmt.Fprintf(&config, "try({ v = %s }, {}),\n", expr)
	}
	writeFiles(t, dir, map[string]string{"main.tf": config.String() + "]\n}\n"})

	values := strings.Split(strings.Trim(runEngine(t, engine, dir, `join(",", local.probes)`, "console", "-no-color"), "\"\r\n"), ",")
	types := strings.Split(runEngine(t, engine, dir, "type(local.cases)", "console", "-no-color"), "\n    object({")[1:]
	if len(values) != len(exprs) || len(types) != len(exprs) {
		t.Fatalf("%s gave %d values and %d types for %d expressions: %.200s", engine, len(values), len(types), len(exprs), values[0])
	}
	outcomes := make([]outcome, len(exprs))
	for i, value := range values {
		if value != "" {
			ty := strings.TrimSuffix(withoutSpace(types[i]), "])")
			ty = strings.TrimSuffix(strings.TrimPrefix(ty, "v:"), ",}),")
			outcomes[i] = outcome{strings.ReplaceAll(ty, ",)", ")"), decodeProbe(t, value)}
		}
	}
	return outcomes
}

// askTable is the counterpart of askConsole.
func askTable(t *testing.T, table *Table, exprs []string) []outcome {
	t.Helper()
	outcomes := make([]outcome, len(exprs))
	describe := parse(t, probe)
	ctx := contextFor(t, table, describe)
	for i, expr := range exprs {
		v, err := evaluate(t, table, expr)
		if errors.Is(err, ErrLimit) {
			outcomes[i] = refused
		}
		if err != nil {
			continue
		}
		if !v.IsWhollyKnown() {
			outcomes[i].value = "unknown"
			continue
		}
		ctx.Variables = map[string]cty.Value{"c": cty.ObjectVal(map[string]cty.Value{"v": v})}
		line, diags := describe.Value(ctx)
		if diags.HasErrors() {
			t.Fatalf("%s: %v", expr, diags)
		}
		outcomes[i] = outcome{withoutSpace(consoleType(v.Type())), decodeProbe(t, line.AsString())}
	}
	return outcomes
}

func decodeProbe(t *testing.T, line string) string {
	t.Helper()
	text, err := base64.StdEncoding.DecodeString(line)
	if err != nil {
		t.Fatalf("probe %q: %v", line, err)
	}
	return string(text)
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

func consoleType(ty cty.Type) string {
	var parts strings.Builder
	switch {
	case ty.IsTupleType():
		for _, element := range ty.TupleElementTypes() {
			parts.WriteString(consoleType(element) + ",")
		}
		return "tuple([" + parts.String() + "])"
	case ty.IsObjectType():
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			parts.WriteString(name + ":" + consoleType(ty.AttributeType(name)) + ",")
		}
		return "object({" + parts.String() + "})"
	case ty.IsCollectionType():
		kind, _, _ := strings.Cut(ty.FriendlyName(), " ")
		return kind + "(" + consoleType(ty.ElementType()) + ")"
	}
	return ty.FriendlyName()
}

func parse(t *testing.T, source string) hclsyntax.Expression {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(source), "test", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%s: %v", source, diags)
	}
	return expr
}

func calledNames(expr hclsyntax.Expression) []string {
	var s survey
	_ = hclsyntax.Walk(expr, &s)
	return s.calls
}

func contextFor(t *testing.T, table *Table, expr hclsyntax.Expression) *hcl.EvalContext {
	t.Helper()
	functions := map[string]function.Function{"try": tryfunc.TryFunc}
	for _, name := range calledNames(expr) {
		if f, ok := table.Lookup(name); ok {
			functions[name] = f
		} else if name != "try" {
			t.Fatalf("%s is not in the table", name)
		}
	}
	return &hcl.EvalContext{Functions: functions}
}

// evaluate returns the error of the failing function itself, if there is one.
func evaluate(t *testing.T, table *Table, source string) (cty.Value, error) {
	t.Helper()
	expr := parse(t, source)
	v, diags := expr.Value(contextFor(t, table, expr))
	if !diags.HasErrors() {
		return v, nil
	}
	if call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diags[0]); ok && call.FunctionCallError() != nil {
		return v, call.FunctionCallError()
	}
	return v, diags
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
