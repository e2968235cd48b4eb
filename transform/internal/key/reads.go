package key

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
)

// read is a place where a block reads its item, or one field of it.
type read struct {
	field string // "" for the whole item.
	// fallback is the literal that stands in for a missing field, or "".
	fallback      string
	block         *config.Block
	top, argument string // The outermost and innermost argument that it feeds.
	// template is the string that it is a part of, or nil.
	template *hclsyntax.TemplateExpr
	// indexes is the list that the field is a position in, or nil.
	indexes syntax.Expr
	direct  bool // It is all of that argument.
}

type reads []read

// of lists the reads of a part such as ".name", or with "" of the whole item.
func (rs reads) of(part string) reads {
	return slices.DeleteFunc(slices.Clone(rs), func(r read) bool {
		return r.field == "" && part != "" || r.field != "" && syntax.Field(r.field) != part
	})
}

// spelledTogether reports whether a name goes into the object's identity only in strings that hold the other part too.
func (rs reads) spelledTogether(name, other string) bool {
	own := slices.DeleteFunc(rs.of(name), func(r read) bool { return !r.identifies() })
	return len(own) > 0 && !slices.ContainsFunc(own, func(r read) bool {
		return r.template == nil || !slices.ContainsFunc(rs.of(other), func(o read) bool { return o.template == r.template })
	})
}

// fields lists the fields that are read, in the order of their first use.
func (rs reads) fields() []string {
	var fields []string
	for _, r := range rs {
		if r.field != "" && !slices.Contains(fields, r.field) {
			fields = append(fields, r.field)
		}
	}
	return fields
}

func readsOf(r Request, source *detect.Source) reads {
	var found reads
	for _, m := range r.Family.Members {
		for _, site := range m.Sites() {
			reader := reader{Request: r, member: m, source: source, site: site}
			reader.walk(site.Expr, site.Bound, "")
			found = append(found, reader.found...)
		}
	}
	return found
}

type reader struct {
	Request
	member   *detect.Member
	source   *detect.Source
	site     syntax.Site
	template *hclsyntax.TemplateExpr
	tried    int // How many calls of try() are around.
	found    reads
}

func (r *reader) walk(e syntax.Expr, bound syntax.Names, objectKey string) {
	if field, fallback, ok := r.fieldRead(syntax.Bare(e), bound); ok {
		top, argument := r.site.Name, r.site.Name
		if len(r.site.Within) > 0 {
			top = config.NestedType(r.site.Within[0])
		}
		if objectKey != "" {
			argument = objectKey
		}
		if fallback == "" && r.tried > 0 {
			fallback = noValue
		}
		r.found = append(r.found, read{field, fallback, r.member.Block, top, argument, r.template, nil, e == r.site.Expr || objectKey != ""})
		if args, ok := syntax.Call(e, "lookup", 3); ok {
			r.walk(args[2], bound, "")
		}
		return
	}
	if list, index, _, ok := detect.Indexing(e); ok && config.ExactRef(list).Kind != config.ToOther && config.ExactRef(list).Kind != config.ToBlock {
		if field, _, ok := r.fieldRead(syntax.Bare(index), bound); ok && field != "" {
			r.walk(syntax.Bare(index), bound, "")
			r.found[len(r.found)-1].indexes = list
			return
		}
	}
	if call, ok := e.(*hclsyntax.FunctionCallExpr); ok && (call.Name == "try" || call.Name == "can") {
		r.tried++
		defer func() { r.tried-- }()
	}
	if template, ok := e.(*hclsyntax.TemplateExpr); ok && r.template == nil && template.Range().Start.Line == template.Range().End.Line {
		r.template = template
		defer func() { r.template = nil }()
	}
	if object, ok := e.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			name, _ := syntax.FieldName(item.KeyExpr)
			r.walk(item.KeyExpr, bound, "")
			r.walk(item.ValueExpr, bound, name)
		}
		return
	}
	for _, child := range syntax.Children(e) {
		r.walk(child, bound.Inside(e, child), "")
	}
}

// fieldRead matches ITEM, ITEM.f, lookup(ITEM, "f", d) and try(ITEM.f, d).
func (r *reader) fieldRead(e syntax.Expr, bound syntax.Names) (field, fallback string, ok bool) {
	if args, isTry := syntax.Call(e, "try", 2); isTry {
		if field, _, ok = r.fieldRead(syntax.Bare(args[0]), bound); ok && field != "" && r.literal(args[1]) != noValue {
			return field, r.literal(args[1]), true
		}
		return "", "", false
	}
	if args, isLookup := syntax.Call(e, "lookup", -1); isLookup && len(args) >= 2 {
		inner, _, isItem := r.fieldRead(syntax.Bare(args[0]), bound)
		name, constant := syntax.String(args[1])
		if len(args) == 3 {
			fallback = r.literal(args[2])
		}
		return name, fallback, isItem && inner == "" && constant
	}
	if t, isStep := e.(*hclsyntax.RelativeTraversalExpr); isStep {
		if inner, _, isItem := r.fieldRead(syntax.Bare(t.Source), bound); isItem && inner == "" {
			return firstField(t.Traversal), "", true
		}
	}
	if t, loop := syntax.Traversal(e), r.member.Loop; loop != nil && r.member.Leader == nil && loop.ValueIsItem() && syntax.StartsWith(t, "each", "value") {
		return firstField(t[2:]), "", true
	}
	use, ok := r.member.UseAt(e, bound, r.Family, r.source)
	if !ok || use.Kind != detect.ItemUse {
		return "", "", false
	}
	if use.Factor != nil {
		return use.Factor.Noun, "", true
	}
	if use.Splat != nil {
		if steps, isStep := use.Splat.Each.(*hclsyntax.RelativeTraversalExpr); isStep {
			return firstField(steps.Traversal), "", true
		}
	}
	return "", "", true
}

const noValue = "null"

// literal is the text of a fallback, or noValue if it is computed.
func (r *reader) literal(e syntax.Expr) string {
	if _, ok := syntax.Literal(e); !ok {
		return noValue
	}
	return strings.TrimSpace(r.Module.Text(syntax.Bare(e)))
}

func firstField(steps hcl.Traversal) string {
	if len(steps) == 0 {
		return ""
	}
	switch step := steps[0].(type) {
	case hcl.TraverseAttr:
		return step.Name
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String {
			return step.Key.AsString()
		}
	}
	return ""
}
