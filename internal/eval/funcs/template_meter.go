package funcs

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

const (
	// maxTemplateBytes is lower than maxBytes, because a token takes a hundred bytes to parse.
	maxTemplateBytes = 2 << 20
	// maxTemplateHeight bounds the stack: it is for the syntax trees of all templates in progress.
	maxTemplateHeight = 5000
	// workFactor times the limits may pass through a template, as text is counted at each level.
	workFactor = 4
	// renderCost is what one template counts for, in elements.
	renderCost = 100
)

var (
	errTemplateSize = limitError("the template is larger than %d MiB", maxTemplateBytes>>20)
	errRecursion    = limitError("templates call each other too deeply")
	errWork         = limitError("the template takes too much work to render")
)

// meter bounds the work of a rendering. The reason to stop is kept here, out of the reach of try.
type meter struct {
	work    size
	source  int
	height  int
	stopped error
}

func (m *meter) stop(reason error) {
	if m.stopped == nil {
		m.stopped = reason
	}
}

// notice stops the rendering if err is a refusal, and returns it.
func (m *meter) notice(err error) error {
	if errors.Is(err, ErrLimit) {
		m.stop(err)
	}
	return err
}

func (m *meter) spend(s size) {
	m.stop(s.check())
	s.elements++
	if m.work.add(s, 1.0/workFactor); m.work.check() != nil {
		m.stop(errWork)
	}
}

func (m *meter) spendSource(text string) {
	if m.source += len(text); m.source > maxTemplateBytes {
		m.stop(errTemplateSize)
	}
}

func (m *meter) enter(t *template) {
	m.spend(size{bytes: float64(t.bytes), elements: renderCost})
	if m.height += t.height; m.height > maxTemplateHeight {
		m.stop(errRecursion)
	}
}

func (m *meter) leave(t *template) { m.height -= t.height }

// watch counts the results of f, and notices its refusals.
func (m *meter) watch(f function.Function) function.Function {
	return around(f, func(args []cty.Value) (cty.Value, error) {
		if m.stopped != nil {
			return cty.NilVal, m.stopped
		}
		result, err := f.Call(args)
		if err != nil {
			return cty.NilVal, m.notice(err)
		}
		m.spend(measure(result))
		return result, m.stopped
	})
}

// instrument puts the meter wherever a template repeats work or builds a value.
func (m *meter) instrument(expr hclsyntax.Expression) {
	var children []*hclsyntax.Expression
	each := func(exprs []hclsyntax.Expression) {
		for i := range exprs {
			children = append(children, &exprs[i])
		}
	}
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch node := node.(type) {
		case *hclsyntax.ForExpr:
			children = append(children, &node.CollExpr, &node.KeyExpr, &node.ValExpr, &node.CondExpr)
		case *hclsyntax.TemplateExpr:
			each(node.Parts)
		case *hclsyntax.TupleConsExpr:
			each(node.Exprs)
		case *hclsyntax.FunctionCallExpr:
			each(node.Args)
		case *hclsyntax.BinaryOpExpr:
			children = append(children, &node.LHS, &node.RHS)
		case *hclsyntax.ObjectConsExpr:
			for i := range node.Items {
				children = append(children, &node.Items[i].ValueExpr)
			}
		}
		return nil
	})
	for _, child := range children {
		if *child != nil {
			*child = metered{*child, m}
		}
	}
}

// metered counts an expression's value. After a stop it is unknown, which ends every loop.
type metered struct {
	hclsyntax.Expression
	meter *meter
}

func (e metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	if e.meter.stopped != nil {
		return cty.DynamicVal, nil
	}
	v, diags := e.Expression.Value(ctx)
	if e.meter.spend(measure(v)); e.meter.stopped != nil {
		return cty.DynamicVal, nil
	}
	if diags.HasErrors() {
		e.meter.spend(size{elements: renderCost})
	}
	return v, diags[:min(1, len(diags))]
}
