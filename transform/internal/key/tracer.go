package key

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// bindings has the flows of the variables that loops bind.
type bindings struct {
	names syntax.Names
	flows []flow
}

func (b bindings) with(name string, f flow) bindings {
	return bindings{b.names.With(name), append(slices.Clip(b.flows), f)}
}

// tracer follows values through the expressions of one module, whatever its inputs are.
type tracer struct {
	module *config.Module
	// start gives the flow of the expressions at which tracing ends.
	start func(e syntax.Expr, bound bindings) (flow, bool)
	// never reports whether a condition has the other truth for every input in sight. It may be nil.
	never  func(condition syntax.Expr, truth bool) bool
	locals map[string]flow
	splats map[*hclsyntax.AnonSymbolExpr]flow
}

func newTracer(module *config.Module, start func(syntax.Expr, bindings) (flow, bool)) *tracer {
	return &tracer{module: module, start: start, locals: map[string]flow{}, splats: map[*hclsyntax.AnonSymbolExpr]flow{}}
}

func (t *tracer) trace(e syntax.Expr, bound bindings) flow {
	e = syntax.Bare(e)
	if f, ok := t.start(e, bound); ok {
		return f
	}
	if list, index, _, ok := shape.Indexing(e); ok {
		return t.element(list, index, bound)
	}
	var parts []flow
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return t.reference(e, bound)
	case *hclsyntax.RelativeTraversalExpr:
		return t.trace(e.Source, bound).into(pathOf(e.Traversal)...)
	case *hclsyntax.AnonSymbolExpr:
		return t.splats[e]
	case *hclsyntax.SplatExpr:
		return t.splat(e, t.trace(e.Source, bound).into(anyElement), bound).under(anyElement)
	case *hclsyntax.ConditionalExpr:
		return t.conditional(e, bound)
	case *hclsyntax.ForExpr:
		over := t.trace(e.CollExpr, bound)
		inner := bound.with(e.KeyVar, nil).with(e.ValVar, over.into(anyElement))
		return merged(t.trace(e.ValExpr, inner).under(anyElement), t.trace(e.KeyExpr, inner).as(spelled), t.trace(e.CondExpr, inner).as(derived).own(), over.own().as(derived))
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			at := anyElement
			if name, ok := syntax.FieldName(item.KeyExpr); ok {
				at = step{field: name}
			}
			parts = append(parts, t.trace(item.KeyExpr, bound).as(spelled), t.trace(item.ValueExpr, bound).under(at))
		}
	case *hclsyntax.TupleConsExpr:
		for i, item := range e.Exprs {
			parts = append(parts, t.trace(item, bound).under(step{index: i}))
		}
	case *hclsyntax.FunctionCallExpr:
		return t.call(e, bound)
	case *hclsyntax.TemplateExpr:
		return t.all(e.Parts, bound).as(spelled).with(func(s *strand) { s.template = e })
	default:
		f := t.all(syntax.Children(e), bound)
		if slices.ContainsFunc(syntax.Children(e), isNull) {
			f = f.with(func(s *strand) { s.null = s.null || s.how == exact })
		}
		return f.as(spelled)
	}
	return merged(parts...)
}

func (t *tracer) all(expressions []syntax.Expr, bound bindings) flow {
	flows := make([]flow, len(expressions))
	for i, e := range expressions {
		flows[i] = t.trace(e, bound)
	}
	return merged(flows...)
}

func (t *tracer) reference(e *hclsyntax.ScopeTraversalExpr, bound bindings) flow {
	for i, name := range slices.Backward(bound.names) {
		if name == e.Traversal.RootName() {
			return bound.flows[i].into(pathOf(e.Traversal)...)
		}
	}
	ref, rest := config.RefOf(e.Traversal)
	local := t.module.Locals[ref.Name]
	if ref.Kind != config.ToLocal || local == nil {
		return nil
	}
	if _, done := t.locals[ref.Name]; !done {
		t.locals[ref.Name] = nil // Locals can form a cycle.
		t.locals[ref.Name] = t.trace(local.Expr, bindings{})
	}
	return t.locals[ref.Name].into(pathOf(rest)...)
}

// splat gives one element the steps of a splat, which may be nil.
func (t *tracer) splat(e *hclsyntax.SplatExpr, element flow, bound bindings) flow {
	if e == nil {
		return element
	}
	t.splats[e.Item] = element
	return t.trace(e.Each, bound)
}

func (t *tracer) element(list, index syntax.Expr, bound bindings) flow {
	if key, ok := syntax.Literal(index); ok {
		return t.trace(list, bound).into(stepOf(key))
	}
	position := t.trace(index, bound)
	if kind := config.ExactRef(list).Kind; kind != config.ToOther {
		position = position.with(func(s *strand) {
			if s.how == exact {
				s.indexes = list
			}
		})
	}
	return merged(t.trace(list, bound).shuffled().into(anyElement), position.as(derived))
}

func (t *tracer) conditional(e *hclsyntax.ConditionalExpr, bound bindings) flow {
	condition := t.trace(e.Condition, bound)
	ifTrue, ifFalse := t.trace(e.TrueResult, bound), t.trace(e.FalseResult, bound)
	branch := func(f, other flow, truth bool) flow {
		numbered := slices.ContainsFunc(other, func(s strand) bool { return s.origin == theNumber }) &&
			!slices.ContainsFunc(other, func(s strand) bool { return s.origin == theItem })
		off := len(f) > 0 && t.never != nil && len(condition) == 0 && t.never(e.Condition, truth)
		return f.with(func(s *strand) {
			s.dormant = s.dormant || off
			// As in item.name != "" ? item.name : "rule-${count.index}".
			s.numbered = s.numbered || numbered && slices.ContainsFunc(condition, func(c strand) bool {
				return c.origin == theItem && s.from.startsWith(c.from)
			})
			// As in contains(keys(item), "name") ? item.name : null.
			s.missing = s.missing || s.origin == anUnknown || slices.ContainsFunc(condition, func(c strand) bool {
				return c.origin == theItem && len(c.from) < len(s.from) && s.from.startsWith(c.from)
			})
		})
	}
	return merged(branch(ifTrue, ifFalse, true), branch(ifFalse, ifTrue, false), condition.as(derived))
}

func (t *tracer) call(e *hclsyntax.FunctionCallExpr, bound bindings) flow {
	switch {
	case e.Name == "lookup" && len(e.Args) == 3:
		return t.orElse(t.element(e.Args[0], e.Args[1], bound), e.Args[2], false, bound)
	case (e.Name == "try" || e.Name == "coalesce") && len(e.Args) > 1:
		last := len(e.Args) - 1
		return t.orElse(t.all(e.Args[:last], bound), e.Args[last], e.Name == "coalesce", bound)
	}
	if parser, text, ok := parsing(e); ok {
		return t.trace(text, bound).parsed(parser)
	}
	f := t.all(e.Args, bound)
	switch e.Name {
	case "can":
		return f.as(derived).with(func(s *strand) { s.missing = true })
	case "length", "keys", "contains":
		return f.as(derived)
	case "merge", "tomap", "tostring", "tonumber", "sensitive", "nonsensitive":
		if !e.ExpandFinal {
			return f
		}
		return f.into(anyElement)
	case "concat", "compact", "distinct", "flatten", "reverse", "slice", "sort", "tolist", "toset", "values":
		// The elements keep their content but not their index.
		return f.shuffled().with(func(s *strand) {
			for len(s.at) > 1 && s.at[1].field == "" && e.Name == "flatten" {
				s.at = s.at[1:]
			}
			if len(s.at) > 0 {
				s.at = slices.Concat(path{anyElement}, s.at[1:])
			}
		})
	}
	return f.as(spelled).with(func(s *strand) { s.blurred = s.blurred || selects(e.Name) })
}

// orElse is the flow of a value for which a fallback stands in where it is missing, or with onNull where it is null.
func (t *tracer) orElse(f flow, fallback syntax.Expr, onNull bool, bound bindings) flow {
	standIn := t.trace(fallback, bound)
	numbered := slices.ContainsFunc(standIn, func(s strand) bool { return s.origin == theNumber })
	return merged(f.with(func(s *strand) {
		if len(s.from) == 0 || len(s.at) > 0 || s.how == derived {
			return
		}
		s.missing, s.null, s.numbered = s.missing || !onNull, s.null || onNull || isNull(fallback), s.numbered || numbered
		if s.how == exact && len(standIn) == 0 && !isNull(fallback) {
			s.fallback = fallback
		}
	}), standIn.with(func(s *strand) { s.missing = s.missing || s.origin == anUnknown }))
}

func isNull(e syntax.Expr) bool {
	v, ok := syntax.Literal(e)
	return ok && v.IsNull()
}
