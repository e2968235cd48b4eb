package key

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// made is a field of the object that nested loops build.
type made struct {
	name string
	expr syntax.Expr
}

// byConstruction finds, for each loop that builds the list, the fields that say what the loop is at.
func (all *items) byConstruction(item part) []part {
	loops, body := all.loops(all.source.Written)
	fields, merged := fieldsMade(body)
	if len(loops) == 0 || len(fields) == 0 {
		return nil
	}
	// The author's own key serves, if every loop has a say in it.
	for _, f := range fields {
		own := all.child(item, step{field: f.name})
		if (f.name == "key" || f.name == "id") && own.isSingle() && all.objection(own) == nil && !slices.ContainsFunc(loops, func(loop *hclsyntax.ForExpr) bool { return !varies(f.expr, loop) }) {
			return []part{own}
		}
	}
	var parts []part
	for i, loop := range loops {
		level := all.level(item, loop, fields, slices.Contains(merged, loop.ValVar), i == len(loops)-1)
		if level == nil {
			return nil
		}
		for _, p := range level {
			if !slices.ContainsFunc(parts, func(other part) bool { return other.base == p.base && slices.Equal(other.path, p.path) }) {
				parts = append(parts, p)
			}
		}
	}
	return parts
}

func varies(e syntax.Expr, loop *hclsyntax.ForExpr) bool {
	return syntax.Uses(e, loop.ValVar) || loop.KeyVar != "" && syntax.Uses(e, loop.KeyVar)
}

// loops unwraps flatten([for … : [for … : BODY]]) and its like with merge(), outermost loop first.
func (all *items) loops(e syntax.Expr) (loops []*hclsyntax.ForExpr, body syntax.Expr) {
	for range 64 {
		e = syntax.Bare(e)
		ref := config.ExactRef(e)
		inner, wrapped := syntax.Unary(e, "flatten", "distinct", "tolist")
		conditional, _ := e.(*hclsyntax.ConditionalExpr)
		loop, _ := e.(*hclsyntax.ForExpr)
		merged, _ := e.(*hclsyntax.FunctionCallExpr)
		switch {
		case ref.Kind == config.ToLocal && all.Module.Locals[ref.Name] != nil:
			e = all.Module.Locals[ref.Name].Expr
		case wrapped:
			e = inner
		case conditional != nil && syntax.IsEmpty(conditional.FalseResult):
			e = conditional.TrueResult
		case conditional != nil && syntax.IsEmpty(conditional.TrueResult):
			e = conditional.FalseResult
		case merged != nil && merged.Name == "merge" && merged.ExpandFinal && len(merged.Args) == 1:
			e = merged.Args[0]
		case loop != nil && !loop.Group:
			loops, e = append(loops, loop), loop.ValExpr
		default:
			return loops, e
		}
	}
	return nil, nil
}

// fieldsMade lists the fields of an object or of a merge(), and the variables that are merged in whole.
func fieldsMade(body syntax.Expr) (fields []made, merged []string) {
	args, ok := syntax.Call(body, "merge", -1)
	if !ok {
		args = []syntax.Expr{body}
	}
	for _, arg := range args {
		if t := syntax.Traversal(arg); len(t) == 1 {
			merged = append(merged, t.RootName())
		}
		if object, ok := syntax.Bare(arg).(*hclsyntax.ObjectConsExpr); ok {
			for _, item := range object.Items {
				if name, ok := syntax.FieldName(item.KeyExpr); ok {
					fields = append(fields, made{name, item.ValueExpr})
				}
			}
		}
	}
	return fields, merged
}

// level finds what tells the rounds of one loop apart: its map key, its value, or what names or identifies its value.
func (all *items) level(item part, loop *hclsyntax.ForExpr, fields []made, merged, innermost bool) []part {
	var own []part
	for _, f := range fields {
		p := all.child(item, step{field: f.name})
		parent, pointsBack := all.parent(p)
		switch {
		case syntax.Is(f.expr, loop.KeyVar) && !p.isPositional():
			return []part{p}
		case syntax.Is(f.expr, loop.KeyVar) && pointsBack:
			own = append(own, parent)
		case syntax.Is(f.expr, loop.ValVar):
			own = append(own, p)
		}
	}
	for _, p := range own {
		if found, _ := all.identify(p); len(found) > 0 {
			return found[0].parts
		}
	}
	if innermost {
		found, _ := all.identify(item)
		if len(found) == 0 || len(own) > 0 {
			return nil
		}
		return found[0].parts
	}
	for _, name := range slices.Concat(names, []string{loop.ValVar + "_name", loop.ValVar + "_id", loop.ValVar}) {
		at := slices.IndexFunc(fields, func(f made) bool { return syntax.Is(f.expr, loop.ValVar, name) })
		if at >= 0 {
			name = fields[at].name
		}
		if p := all.child(item, step{field: name}); (at >= 0 || merged) && !p.missing && !p.null && all.objection(p) == nil {
			return []part{p}
		}
	}
	return nil
}

// isInherited reports whether a part is the same for all the items that the innermost loop makes, such as the name of their parent.
func (all *items) isInherited(p part) bool {
	loops, body := all.loops(all.source.Written)
	fields, _ := fieldsMade(body)
	return len(loops) > 1 && len(p.path) == 1 && slices.ContainsFunc(fields, func(f made) bool { return f.name == p.name && !varies(f.expr, loops[len(loops)-1]) })
}

// isProduct reports whether the list is a setproduct().
func (all *items) isProduct() bool {
	loops, body := all.loops(all.source.Written)
	_, ok := syntax.Call(body, "setproduct", -1)
	return ok && len(loops) == 0
}

// isTableOfNumbers reports whether each item of a list is computed from its position alone.
func (all *items) isTableOfNumbers(source *shape.Source) bool {
	loops, _ := all.loops(source.Written)
	if len(loops) != 1 {
		return false
	}
	_, ok := syntax.Call(loops[0].CollExpr, "range", -1)
	return ok
}

// repeatsItems reports whether an inner loop only repeats an item, so that there are duplicates as soon as it has two rounds.
func (all *items) repeatsItems() bool {
	list := all.source.Written
	for range 8 {
		if _, deduplicated := syntax.Unary(all.resolve(list), "distinct"); deduplicated {
			break
		}
		loops, body := all.loops(list)
		if len(loops) != 1 {
			return len(loops) > 1 && !varies(body, loops[len(loops)-1])
		}
		list = loops[0].CollExpr
	}
	return false
}

func (all *items) resolve(e syntax.Expr) syntax.Expr {
	if ref := config.ExactRef(e); ref.Kind == config.ToLocal && all.Module.Locals[ref.Name] != nil {
		return all.Module.Locals[ref.Name].Expr
	}
	return e
}
