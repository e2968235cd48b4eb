package hclgen

import (
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// width is the longest line that is not broken.
const width = 120

// room is where an expression stands on its line.
type room struct {
	indent string
	// before and after count the columns that other text takes, the indent included.
	before, after int
	// alone is set if it starts a line inside brackets, where line breaks mean nothing.
	alone bool
}

func columns(text string) int { return utf8.RuneCountInString(text) }

func (r room) holds(text string) bool { return r.before+columns(text)+r.after <= width }

// inner is a line of its own, one level deeper.
func (r room) inner() room {
	return room{indent: r.indent + "  ", before: columns(r.indent) + 2, alone: true}
}

func (r room) between(prefix, suffix string) room {
	if at := strings.LastIndexByte(prefix, '\n'); at >= 0 {
		r.before, prefix = 0, prefix[at+1:]
	}
	return room{r.indent, r.before + columns(prefix), r.after + columns(suffix), r.alone && prefix == ""}
}

// bracket puts lines between two brackets.
func (r room) bracket(open string, lines []string, closing string) string {
	indent := "\n" + r.inner().indent
	return open + indent + strings.Join(lines, indent) + "\n" + r.indent + closing
}

// fitted prints an expression, on several lines if it is too long or holds a table.
func (p printer) fitted(e Expr, r room) string {
	e = Unwrap(e)
	text := p.flat(e)
	// Breaking up written text would lose its layout and its comments.
	keep := IsWritten(e) && (strings.Contains(text, "\n") || strings.Contains(text, "/*"))
	if keep || r.holds(text) && !strings.Contains(text, "\n") && !syntax.Contains(e, isTable) {
		return text
	}
	switch e := e.(type) {
	case *hclsyntax.ForExpr:
		return p.loopLines(e, r)
	case *hclsyntax.TupleConsExpr:
		if len(e.Exprs) > 0 {
			return r.bracket("[", p.listLines(e.Exprs, r, ","), "]")
		}
	case *hclsyntax.ObjectConsExpr:
		if len(e.Items) > 0 {
			return p.objectLines(e, r)
		}
	case *hclsyntax.FunctionCallExpr:
		if len(e.Args) > 0 && !e.ExpandFinal {
			return p.callLines(e, r)
		}
	case *hclsyntax.ConditionalExpr:
		return p.conditionalLines(e, r)
	case *hclsyntax.BinaryOpExpr:
		if e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr {
			return p.enclosed(r, func(r room) []string {
				return []string{p.child(e, 0, r, "", " "+syntax.Operator(e.Op)), p.child(e, 1, r, "", "")}
			})
		}
	case *hclsyntax.ParenthesesExpr:
		return r.bracket("(", []string{p.fitted(e.Expression, r.inner())}, ")")
	case *hclsyntax.RelativeTraversalExpr:
		return p.child(e, 0, r, "", steps(e.Traversal))
	case *hclsyntax.IndexExpr:
		// A key on a line of its own is harder to read than a line that is somewhat long.
		if columns(p.flat(e.Key)) > width*2/3 {
			return p.operand(e, 0, e.Collection) + r.bracket("[", []string{p.fitted(e.Key, r.inner())}, "]")
		}
		if columns(p.flat(e.Collection)) > columns(text)/2 {
			return p.child(e, 0, r, "", "["+p.flat(e.Key)+"]")
		}
	}
	return text
}

func isTable(e Expr) bool {
	_, object := e.(*hclsyntax.ObjectConsExpr)
	return object && !IsWritten(e) && e.Range().End.Line > e.Range().Start.Line
}

// child prints child i of a node between two texts.
func (p printer) child(parent Expr, i int, r room, prefix, suffix string) string {
	child := syntax.Children(parent)[i]
	if needsParentheses(parent, i, child) {
		child = &hclsyntax.ParenthesesExpr{Expression: child}
	}
	return prefix + p.fitted(child, r.between(prefix, suffix)) + suffix
}

// enclosed joins lines, in parentheses unless brackets are around them already.
func (p printer) enclosed(r room, lines func(room) []string) string {
	if r.alone {
		return strings.Join(lines(r), "\n"+r.indent)
	}
	return r.bracket("(", lines(r.inner()), ")")
}

func (p printer) listLines(items []Expr, r room, separator string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = p.fitted(item, r.inner().between("", separator)) + separator
	}
	return lines
}

func (p printer) objectLines(e *hclsyntax.ObjectConsExpr, r room) string {
	longest := 0
	for _, item := range e.Items {
		longest = max(longest, columns(p.flat(item.KeyExpr)))
	}
	var lines []string
	for _, item := range e.Items {
		key := p.flat(item.KeyExpr)
		key += strings.Repeat(" ", longest-columns(key)) + " = "
		lines = append(lines, key+p.fitted(item.ValueExpr, r.inner().between(key, "")))
	}
	return r.bracket("{", lines, "}")
}

// opensBracket reports whether an expression can break right after its start.
func opensBracket(e Expr) bool {
	switch e := Unwrap(e).(type) {
	case *hclsyntax.ForExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr:
		return !syntax.IsEmpty(e)
	case *hclsyntax.FunctionCallExpr:
		return len(e.Args) == 1 && opensBracket(e.Args[0])
	}
	return false
}

func (p printer) callLines(e *hclsyntax.FunctionCallExpr, r room) string {
	last, head := len(e.Args)-1, e.Name+"("
	for _, arg := range e.Args[:last] {
		head += p.flat(arg) + ", "
	}
	switch {
	case opensBracket(e.Args[last]) && columns(head) <= width/3 && r.before+columns(head) < width:
		return p.child(e, last, r, head, ")")
	case last == 0:
		return r.bracket(e.Name+"(", p.listLines(e.Args, r, ""), ")")
	}
	return r.bracket(e.Name+"(", p.listLines(e.Args, r, ","), ")")
}

func (p printer) conditionalLines(e *hclsyntax.ConditionalExpr, r room) string {
	head, then, otherwise := p.operand(e, 0, e.Condition)+" ? ", p.operand(e, 1, e.TrueResult), p.flat(e.FalseResult)
	open := room{before: r.before, after: len("flatten([")}
	switch {
	case opensBracket(e.TrueResult) && columns(otherwise) <= width/4 && open.holds(head):
		return p.child(e, 1, r, head, " : "+otherwise)
	case opensBracket(e.FalseResult) && columns(then) <= width/4 && open.holds(head+then+" : "):
		return p.child(e, 2, r, head+then+" : ", "")
	}
	return p.enclosed(r, func(r room) []string {
		if line := head + then + " : " + otherwise; r.holds(line) && !syntax.Contains(e, isTable) {
			return []string{line}
		}
		// A chain has one case on each line.
		var lines []string
		for link := e; ; {
			next, chained := Unwrap(link.FalseResult).(*hclsyntax.ConditionalExpr)
			if !chained && link == e {
				return []string{p.child(e, 0, r, "", ""), p.child(e, 1, r, "? ", ""), p.child(e, 2, r, ": ", "")}
			}
			if lines = append(lines, p.child(link, 1, r, p.child(link, 0, r, "", " ? "), " :")); !chained {
				return append(lines, p.child(link, 2, r, "", ""))
			}
			link = next
		}
	})
}

func (p printer) loopLines(e *hclsyntax.ForExpr, r room) string {
	children, in := syntax.Children(e), r.inner()
	parts := make([]string, len(children))
	for i, child := range children {
		parts[i] = p.operand(e, i, child)
	}
	lines := clauses(e, parts)
	if whole := strings.Join(lines, " "); in.holds(whole) && !syntax.Contains(e, isTable) {
		lines = []string{whole}
	} else if !e.Group {
		lines[0] = p.child(e, 0, in, "for "+variables(e)+" in ", " :")
		switch {
		case e.KeyExpr == nil:
			lines[1] = p.child(e, 1, in, "", "")
		case !in.holds(parts[1] + " => {"):
			lines[1] = p.child(e, 2, in, p.child(e, 1, in, "", " => "), "")
		default:
			lines[1] = p.child(e, 2, in, parts[1]+" => ", "")
		}
	}
	if e.KeyExpr == nil {
		return r.bracket("[", lines, "]")
	}
	return r.bracket("{", lines, "}")
}
