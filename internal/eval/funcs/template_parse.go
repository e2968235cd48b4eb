package funcs

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

type template struct {
	expr      hclsyntax.Expression
	bytes     int
	height    int // Of the syntax tree.
	reads     []hcl.Traversal
	calls     []string
	functions map[string]function.Function
}

func parseTemplate(text string) (*template, error) {
	// Errors are left to the parser, which does not stop at them either.
	tokens, _ := hclsyntax.LexTemplate([]byte(text), "", hcl.InitialPos)
	if nestsTooDeeply(tokens) {
		return nil, errDepth
	}
	expr, diags := hclsyntax.ParseTemplate([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diagnosticError(diags)
	}
	var s survey
	if _ = hclsyntax.Walk(expr, &s); s.err != nil {
		return nil, s.err
	}
	return &template{
		expr: expr, bytes: len(text), height: s.height, reads: expr.Variables(), calls: s.calls,
		functions: map[string]function.Function{},
	}, nil
}

// bind checks the variables, also those that only a branch not taken would read.
func (t *template) bind(vars cty.Value) (map[string]cty.Value, error) {
	if ty := vars.Type(); !ty.IsMapType() && !ty.IsObjectType() {
		return nil, fault("the variables must be a map or an object")
	}
	variables := vars.AsValueMap()
	for name := range variables {
		if !hclsyntax.ValidIdentifier(name) {
			return nil, fault("the name of a variable is not an identifier")
		}
	}
	for _, read := range t.reads {
		if _, ok := variables[read.RootName()]; !ok {
			return nil, faultf("line %d of the template reads a variable that is not given", read.SourceRange().Start.Line)
		}
	}
	return variables, nil
}

// survey collects what has to be known of a syntax tree before it is evaluated.
type survey struct {
	depth, height int
	calls         []string
	err           error
}

func (s *survey) Enter(node hclsyntax.Node) hcl.Diagnostics {
	s.depth++
	if s.height = max(s.height, s.depth); s.height > maxTemplateHeight {
		s.err = errDepth
	}
	switch node := node.(type) {
	case *hclsyntax.FunctionCallExpr:
		s.calls = append(s.calls, node.Name)
	case *hclsyntax.LiteralValueExpr:
		if surface(node.Val).hugeNumber {
			s.err = errExponent
		}
	}
	return nil
}

func (s *survey) Exit(hclsyntax.Node) hcl.Diagnostics {
	s.depth--
	return nil
}

var closerOf = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOParen:          hclsyntax.TokenCParen,
	hclsyntax.TokenOBrack:          hclsyntax.TokenCBrack,
	hclsyntax.TokenOBrace:          hclsyntax.TokenCBrace,
	hclsyntax.TokenTemplateInterp:  hclsyntax.TokenTemplateSeqEnd,
	hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

// nestsTooDeeply bounds the parser's recursion: on brackets, on directives, and on chains of
// prefix operators, conditionals and splats.
func nestsTooDeeply(tokens hclsyntax.Tokens) bool {
	type bracket struct {
		closer hclsyntax.TokenType
		inside int // The depth just after it opened.
	}
	open := []bracket{{closer: hclsyntax.TokenNil}}
	depth, directives := 0, 0
	var previous hclsyntax.TokenType
	for _, token := range tokens {
		innermost := open[len(open)-1]
		switch kind := token.Type; kind {
		case hclsyntax.TokenNewline, hclsyntax.TokenComment:
			continue
		case innermost.closer:
			open, depth = open[:len(open)-1], innermost.inside-1
			if previous == hclsyntax.TokenStar {
				depth++
			}
		case hclsyntax.TokenComma:
			depth = innermost.inside
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion:
			depth++
		case hclsyntax.TokenIdent:
			if previous == hclsyntax.TokenTemplateControl {
				directives = max(0, directives+directiveNesting[string(token.Bytes)])
			}
		default:
			if closer, opens := closerOf[kind]; opens {
				depth++
				open = append(open, bracket{closer, depth})
			}
		}
		if depth+directives > maxDepth {
			return true
		}
		previous = token.Type
	}
	return false
}

var directiveNesting = map[string]int{"if": 1, "for": 1, "endif": -1, "endfor": -1}
