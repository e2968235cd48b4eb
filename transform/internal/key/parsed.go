package key

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// parsing is the step that a call takes into a string that packs several fields, such as "name:version", and that string.
func parsing(e *hclsyntax.FunctionCallExpr) (step, syntax.Expr, bool) {
	if text, ok := syntax.Unary(e, "jsondecode", "yamldecode"); ok {
		return step{parser: e.Name}, text, true
	}
	if args, ok := syntax.Call(e, "split", 2); ok {
		if separator, ok := syntax.Literal(args[0]); ok && stepOf(separator).field != "" {
			return step{parser: e.Name, separator: stepOf(separator).field}, args[1], true
		}
	}
	return step{}, nil, false
}

// parsed is the flow of what a parser makes of the value.
func (f flow) parsed(parser step) flow {
	return f.with(func(s *strand) {
		if s.how == exact && len(s.at) == 0 && s.origin == theItem && s.from.parserAt() < 0 {
			s.from = slices.Concat(s.from, path{parser})
		} else {
			s.at, s.how = nil, max(s.how, spelled)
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

// wholeStrings takes each string whole, unless a piece of it makes the better key.
func (rs reads) wholeStrings() reads {
	whole := slices.Clone(rs)
	for i, r := range rs {
		if at := r.from.parserAt(); at >= 0 && !rs.needPieces(r.from[:at+1]) {
			whole[i].strand = r.unparsed()
		}
	}
	return whole
}

// needPieces reports whether a string is a document, or has both pieces that identify an object and pieces that do not.
func (rs reads) needPieces(parsed path) bool {
	text, parser := parsed[:len(parsed)-1], parsed[len(parsed)-1]
	if parser.separator == "" {
		return true
	}
	own := rs.where(func(r read) bool { return r.origin == theItem && (r.from.startsWith(text) || text.startsWith(r.from)) })
	isPiece := func(r read) bool {
		return len(r.from) > len(parsed) && r.from.startsWith(parsed) && r.from[len(parsed)] != anyElement
	}
	identifying := own.where(func(r read) bool { return r.identifies() || r.namesObject() })
	return len(identifying) > 0 && !identifying.any(func(r read) bool { return !isPiece(r) }) && own.any(func(r read) bool {
		return isPiece(r) && !identifying.any(func(other read) bool { return other.from[len(parsed)] == r.from[len(parsed)] })
	})
}
