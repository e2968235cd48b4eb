package key

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// yield is what a function makes of a string.
type yield uint8

const (
	aRespelling yield = iota // All of it, in another form.
	aPiece
	thePieces
	aDocument
)

// parsers are the functions that a key can repeat, with the place of the string among their arguments.
var parsers = map[string]struct {
	yield
	text, arity int
}{
	"jsondecode": {aDocument, 0, 1}, "yamldecode": {aDocument, 0, 1},
	"split": {thePieces, 1, 2}, "regexall": {thePieces, 1, 2},
	"regex": {aPiece, 1, 2}, "substr": {aPiece, 0, 3}, "basename": {aPiece, 0, 1}, "dirname": {aPiece, 0, 1},
	"replace": {aRespelling, 0, 3}, "lower": {aRespelling, 0, 1}, "upper": {aRespelling, 0, 1}, "chomp": {aRespelling, 0, 1},
	"trimspace": {aRespelling, 0, 1}, "trim": {aRespelling, 0, 2}, "trimprefix": {aRespelling, 0, 2}, "trimsuffix": {aRespelling, 0, 2},
}

func (s step) yield() yield {
	if pattern := s.operands[0]; s.parser == "replace" && len(pattern) > 2 && strings.HasPrefix(pattern, "/") && strings.HasSuffix(pattern, "/") {
		return aPiece
	}
	return parsers[s.parser].yield
}

// parsing is the step that a call takes into a string that packs several fields, such as "name:version", and that string.
func parsing(e *hclsyntax.FunctionCallExpr) (step, syntax.Expr, bool) {
	parser, known := parsers[e.Name]
	args, ok := syntax.Call(e, e.Name, parser.arity)
	if !known || !ok {
		return step{}, nil, false
	}
	s := step{parser: e.Name}
	for i, arg := range slices.Concat(args[:parser.text], args[parser.text+1:]) {
		v, ok := syntax.Literal(arg)
		if ok {
			s.operands[i], ok = eval.FromCty(v).Text()
		}
		if !ok {
			return step{}, nil, false
		}
	}
	return s, args[parser.text], true
}

// call is the reverse of parsing.
func (s step) call(text hclgen.Expr) hclgen.Expr {
	parser := parsers[s.parser]
	var args []hclgen.Expr
	for _, operand := range s.operands[:parser.arity-1] {
		if n, err := strconv.Atoi(operand); err == nil && s.parser == "substr" {
			args = append(args, hclgen.Int(n))
		} else {
			args = append(args, hclgen.String(operand))
		}
	}
	return hclgen.Call(s.parser, slices.Insert(args, parser.text, text)...)
}

// parsed is the flow of what a parser makes of the value.
func (f flow) parsed(parser step) flow {
	return f.with(func(s *strand) {
		followed := (s.how == exact || len(s.respelled) > 0) && len(s.at) == 0 && s.origin == theItem
		switch steps := slices.Concat(s.respelled, path{parser}); {
		case !followed:
			s.at, s.how, s.respelled, s.blurred = nil, max(s.how, spelled), nil, s.blurred || selects(parser.parser)
		case parser.yield() == aRespelling:
			s.how, s.respelled = spelled, steps
		default:
			s.from, s.how, s.respelled = slices.Concat(s.from, steps), exact, nil
		}
	})
}

// selects reports whether a function serves to take a string apart, and not also to tidy or shorten a name.
func selects(function string) bool {
	return function == "regex" || parsers[function].yield == thePieces
}

// shuffled is the flow of a list whose elements are no longer at their indexes.
func (f flow) shuffled() flow {
	return f.with(func(s *strand) {
		if s.how == exact && len(s.at) == 0 && len(s.from) > 0 && s.from[len(s.from)-1].yield() == thePieces {
			s.how, s.blurred = spelled, true
		}
	})
}

// unparsed is the strand as one of the whole string.
func (s strand) unparsed() strand {
	if at := s.from.parserAt(); at >= 0 {
		s.from, s.how = s.from[:at], max(s.how, spelled)
	}
	return s
}
