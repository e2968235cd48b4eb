package funcs

import (
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// errNotComputable stops a rendering that needs a function which is not in the table.
var errNotComputable = fault("the template cannot be computed offline")

// loader turns the first argument of a template function into the template's text.
type loader func(argument string) (string, error)

func inline(text string) (string, error) { return text, nil }

// rendering is one call of a template function, with all the templates that it calls in turn.
type rendering struct {
	meter
	table  *Table
	parsed map[string]*template
}

func (t *Table) templateFunc(load loader) function.Function {
	return defineTemplate(func(args []cty.Value) (cty.Value, error) {
		r := &rendering{table: t, parsed: map[string]*template{}}
		result, err := r.render(load, args)
		switch {
		case errors.Is(r.stopped, errNotComputable):
			_, marks := cty.TupleVal(args).UnmarkDeep()
			return cty.DynamicVal.WithMarks(marks), nil
		case r.stopped != nil:
			return cty.NilVal, r.stopped
		}
		return result, err
	})
}

func defineTemplate(render body) function.Function {
	return defineWith(anyType, render, []function.Parameter{
		{Name: "template", Type: cty.String},
		{Name: "vars", Type: anyType},
	}, nil)
}

func (r *rendering) render(load loader, args []cty.Value) (cty.Value, error) {
	text, err := load(args[0].AsString())
	if err != nil {
		return cty.NilVal, r.notice(err)
	}
	t, err := r.prepare(text)
	if err != nil {
		return cty.NilVal, r.notice(err)
	}
	variables, err := t.bind(args[1])
	if err != nil {
		return cty.NilVal, err
	}
	defer r.leave(t)
	if r.enter(t); r.stopped != nil {
		return cty.NilVal, r.stopped
	}
	result, diags := t.expr.Value(&hcl.EvalContext{Variables: variables, Functions: t.functions})
	if diags.HasErrors() {
		return cty.NilVal, diagnosticError(diags)
	}
	return result, nil
}

func (r *rendering) prepare(text string) (*template, error) {
	if t, ok := r.parsed[text]; ok {
		return t, nil
	}
	if r.spendSource(text); r.stopped != nil {
		return nil, r.stopped
	}
	t, err := parseTemplate(text)
	if err != nil {
		return nil, err
	}
	for _, name := range t.calls {
		f, ok := r.function(name)
		if !ok {
			r.stop(errNotComputable)
			return nil, r.stopped
		}
		t.functions[name] = f
	}
	r.instrument(t.expr)
	r.parsed[text] = t
	return t, nil
}

func (r *rendering) function(name string) (function.Function, bool) {
	nested := func(load loader) function.Function {
		return defineTemplate(func(args []cty.Value) (cty.Value, error) { return r.render(load, args) })
	}
	switch strings.TrimPrefix(name, "core::") {
	case "try":
		return tryfunc.TryFunc, true
	case "can":
		return tryfunc.CanFunc, true
	case "templatefile":
		return nested(r.table.dir.readText), true
	case "templatestring":
		return nested(inline), true
	}
	f, ok := r.table.Lookup(name)
	if !ok {
		return f, false
	}
	return r.watch(f), true
}

// diagnosticError leaves out the detail, which can quote values.
func diagnosticError(diags hcl.Diagnostics) error {
	first := diags[0]
	if first.Subject == nil {
		return faultf("in the template: %s", first.Summary)
	}
	return faultf("line %d of the template: %s", first.Subject.Start.Line, first.Summary)
}
