package shape

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

var (
	unknownType     = cty.DynamicPseudoType
	textList        = cty.List(cty.String)
	stringFunctions = []string{
		"basename", "cidrhost", "cidrsubnet", "format", "join", "jsonencode", "lower", "md5", "replace", "sha1", "sha256", "substr", "title",
		"tostring", "trim", "trimprefix", "trimspace", "trimsuffix", "upper", "urlencode",
	}
	stringListFunctions = []string{"cidrsubnets", "compact", "formatlist", "keys", "sort", "split"}
)

// TypeOf is the type that an expression has for every input, given those of its loop variables.
// A collection type means that all elements have one type, even if that is not known.
func TypeOf(module *config.Module, e syntax.Expr, bound map[string]cty.Type) cty.Type {
	return (&typer{module: module}).of(e, bound)
}

// ElementType is that of every item, or cty.DynamicPseudoType.
func (s *Source) ElementType(module *config.Module) cty.Type {
	return elementOf(TypeOf(module, cmp.Or(s.AnyOrder, s.Items), nil))
}

func elementOf(t cty.Type) cty.Type {
	if t.IsCollectionType() {
		return t.ElementType()
	}
	return unknownType
}

func listOf(element cty.Type) cty.Type {
	if element.HasDynamicTypes() {
		return unknownType
	}
	return cty.List(element)
}

type typer struct {
	module *config.Module
	steps  int
}

func (t *typer) of(e syntax.Expr, bound map[string]cty.Type) cty.Type {
	if t.steps++; t.steps > 100_000 {
		return unknownType
	}
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.TemplateExpr:
		return cty.String
	case *hclsyntax.LiteralValueExpr:
		return e.Val.Type()
	case *hclsyntax.ScopeTraversalExpr:
		return t.reference(e.Traversal, bound)
	case *hclsyntax.RelativeTraversalExpr:
		return stepped(t.of(e.Source, bound), e.Traversal)
	case *hclsyntax.SplatExpr:
		if source := t.of(e.Source, bound); source.IsListType() || source.IsSetType() {
			return listOf(t.of(hclgen.Apply(e, hclgen.Name(Item)), with(bound, Item, source.ElementType())))
		}
	case *hclsyntax.ObjectConsExpr:
		fields := map[string]cty.Type{}
		for _, item := range e.Items {
			name, constant := syntax.FieldName(item.KeyExpr)
			if !constant {
				return unknownType
			}
			fields[name] = t.of(item.ValueExpr, bound)
		}
		return cty.Object(fields)
	case *hclsyntax.IndexExpr:
		return elementOf(t.of(e.Collection, bound))
	case *hclsyntax.TupleConsExpr:
		if element := t.common(e.Exprs, bound); element == cty.String {
			return cty.List(element)
		}
	case *hclsyntax.ConditionalExpr:
		return t.common(slices.DeleteFunc([]syntax.Expr{e.TrueResult, e.FalseResult}, syntax.IsEmpty), bound)
	case *hclsyntax.ForExpr:
		collection := t.of(e.CollExpr, bound)
		inner := with(with(bound, e.KeyVar, unknownType), e.ValVar, elementOf(collection))
		if collection.IsMapType() {
			inner[e.KeyVar] = cty.String
		}
		if e.KeyExpr == nil {
			return listOf(t.of(e.ValExpr, inner))
		}
	case *hclsyntax.FunctionCallExpr:
		return t.call(e, bound)
	}
	return unknownType
}

func with(bound map[string]cty.Type, name string, t cty.Type) map[string]cty.Type {
	inner := map[string]cty.Type{}
	maps.Copy(inner, bound)
	inner[name] = t
	return inner
}

func (t *typer) common(expressions []syntax.Expr, bound map[string]cty.Type) cty.Type {
	common := unknownType
	for i, e := range expressions {
		if next := t.of(e, bound); i == 0 {
			common = next
		} else if !next.Equals(common) || next.HasDynamicTypes() {
			return unknownType
		}
	}
	return common
}

func (t *typer) call(e *hclsyntax.FunctionCallExpr, bound map[string]cty.Type) cty.Type {
	switch {
	case slices.Contains(stringFunctions, e.Name):
		return cty.String
	case slices.Contains(stringListFunctions, e.Name):
		return cty.List(cty.String)
	case e.Name == "range":
		return cty.List(cty.Number)
	case e.Name == "fileset":
		return cty.Set(cty.String)
	case e.Name == "csvdecode":
		return cty.List(cty.Map(cty.String))
	case len(e.Args) == 0 || e.ExpandFinal:
		return unknownType
	}
	switch e.Name {
	case "concat", "try":
		return t.common(e.Args, bound)
	case "element":
		return elementOf(t.of(e.Args[0], bound))
	case "lookup":
		if mapping := t.of(e.Args[0], bound); mapping.IsMapType() {
			return mapping.ElementType()
		}
	case "nonsensitive":
		return t.of(e.Args[0], bound)
	case "toset":
		return cty.Set(elementOf(t.of(e.Args[0], bound)))
	case "distinct", "tolist":
		return cty.List(elementOf(t.of(e.Args[0], bound)))
	case "reverse", "slice", "values":
		if first := t.of(e.Args[0], bound); first.IsCollectionType() {
			return cty.List(first.ElementType())
		}
	case "flatten":
		element := t.of(e.Args[0], bound)
		for element.IsListType() || element.IsSetType() {
			element = element.ElementType()
		}
		return listOf(element)
	}
	return unknownType
}

func (t *typer) reference(steps hcl.Traversal, bound map[string]cty.Type) cty.Type {
	current, isBound := bound[steps.RootName()]
	ref, rest := config.RefOf(steps)
	switch {
	case isBound:
		rest = steps[1:]
	case ref.Kind == config.ToVariable && t.module.Variables[ref.Name] != nil:
		current, _ = t.module.Variables[ref.Name].Type()
	case ref.Kind == config.ToLocal && t.module.Locals[ref.Name] != nil:
		current = t.of(t.module.Locals[ref.Name].Expr, nil)
	case ref.Kind == config.ToBlock && ref.Block.Mode == addr.Data && provider.ListsNames(ownAttribute(rest)):
		return textList
	default:
		return unknownType
	}
	return stepped(current, rest)
}

// ownAttribute is the attribute that steps take of a block or of one of its instances, if they take no more.
func ownAttribute(steps hcl.Traversal) string {
	if len(steps) == 2 {
		if _, picks := steps[0].(hcl.TraverseIndex); picks {
			steps = steps[1:]
		}
	}
	if len(steps) != 1 {
		return ""
	}
	return addr.StepName(steps, 0)
}

func stepped(current cty.Type, steps hcl.Traversal) cty.Type {
	for _, step := range steps {
		if attr, ok := step.(hcl.TraverseAttr); ok && current.IsObjectType() && current.HasAttribute(attr.Name) {
			current = current.AttributeType(attr.Name)
		} else {
			current = elementOf(current)
		}
	}
	return current
}

// NeverNull reports whether a collection is a local, or a variable that is not meant to be null.
func NeverNull(module *config.Module, list syntax.Expr) bool {
	ref := config.ExactRef(list)
	if ref.Kind == config.ToVariable {
		return MeantNotNull(module, ref)
	}
	return ref.Kind == config.ToLocal && syntax.Traversal((&detector{module: module}).resolve(list)) == nil
}

// MeantNotNull reports whether a variable is required, or has a default other than null.
func MeantNotNull(module *config.Module, ref config.Ref) bool {
	variable := module.Variables[ref.Name]
	if variable == nil || variable.Default == nil {
		return true
	}
	v, literal := syntax.Literal(variable.Default)
	return !literal || !v.IsNull()
}
