package syntax

import (
	"bytes"
	"fmt"
	"regexp"
)

// The parser recurses, and a Go stack overflow cannot be caught, so size is checked before it runs.
const (
	maxNesting = 500
	maxChain   = 10_000
	maxTokens  = 3_000_000
)

var (
	errNesting = fmt.Errorf("brackets nest more than %d deep", maxNesting)
	errChain   = fmt.Errorf("an expression chains more than %d operators", maxChain)
	errTokens  = fmt.Errorf("it holds more than %d tokens", maxTokens)

	heredocStart = regexp.MustCompile(`^<<-?([\w\-\x{80}-\x{10FFFF}]+)\r?\n`)
)

// frame is an open bracket, string or heredoc.
type frame struct {
	template  bool
	marker    []byte // Ends a heredoc.
	operators int    // In the expression being read, and in those around it.
	outer     int    // The part of operators that is from those around it.
	multiline bool   // A line end does not end an expression here.
}

func push(stack []frame, inner frame) []frame {
	inner.outer = stack[len(stack)-1].operators
	inner.operators = inner.outer
	return append(stack, inner)
}

// CheckNesting refuses HCL text that nests or chains too deeply to parse.
func CheckNesting(src []byte) error {
	if tooShortToNest(src) {
		return nil
	}
	return checkNesting(src, make([]frame, 1, 16))
}

// tooShortToNest clears most files by counting what could open a level. A brace opens two in a directive.
func tooShortToNest(src []byte) bool {
	if len(src) > maxChain {
		return false
	}
	levels := 1
	for _, opener := range []byte(`(["<{{`) {
		levels += bytes.Count(src, []byte{opener})
	}
	return levels <= maxNesting
}

// CheckTemplateNesting is CheckNesting for a template that has no quotes around it.
func CheckTemplateNesting(src []byte) error {
	// No line equals this marker.
	return checkNesting(src, []frame{{}, {template: true, marker: []byte("\n")}})
}

// CheckJSONNesting is CheckNesting for JSON. It does not look into strings.
func CheckJSONNesting(src []byte) error {
	depth, tokens, quoted := 0, 0, false
	for i := 0; i < len(src); i++ {
		switch c := src[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
			quoted = c != '\n' // There the scanner gives a string up.
		case c == '[' || c == '{':
			if depth++; depth > maxNesting {
				return errNesting
			}
		case c == ']' || c == '}':
			depth = max(0, depth-1)
		case c == ',':
			if tokens++; tokens > maxTokens {
				return errTokens
			}
		}
	}
	return nil
}

func checkNesting(src []byte, stack []frame) error {
	tokens, directives := 0, 0
	for i := 0; i < len(src); i++ {
		top, rest := &stack[len(stack)-1], src[i:]
		switch {
		case len(stack)+directives > maxNesting:
			return errNesting
		case top.operators > maxChain:
			return errChain
		case tokens > maxTokens:
			return errTokens
		case top.template:
			var skip int
			directives = max(0, directives+directiveDepth(rest))
			stack, skip = templateStep(stack, rest)
			i += skip
			continue
		}
		switch c := rest[0]; c {
		case '#':
			i += lineLength(rest) - 1
		case '"':
			stack = push(stack, frame{template: true})
		case '(', '[', '{':
			top.operators++
			stack = push(stack, frame{multiline: c != '{'})
		case 'f':
			top.multiline = top.multiline || len(stack) > 1 && isFor(src, i)
			continue
		case ')', ']', '}':
			stack = stack[:max(1, len(stack)-1)]
		case '\n', ',':
			if c == ',' || !top.multiline {
				top.operators = top.outer
			}
		case '/', '<', '?', '!', '+', '-', '*', '%', '&', '|', '>', '=', '.':
			var skip int
			top.operators++
			stack, skip = operatorStep(stack, rest)
			i += skip
		default:
			continue
		}
		tokens++
	}
	return nil
}

// isFor reports whether the keyword stands at i, which makes braces a loop and not a block or an object.
func isFor(src []byte, i int) bool {
	return bytes.HasPrefix(src[i:], []byte("for")) && i+3 < len(src) &&
		bytes.IndexByte([]byte("{/ \t\r\n"), src[i-1]) >= 0 && bytes.IndexByte([]byte("#/ \t\r\n"), src[i+3]) >= 0
}

func lineLength(src []byte) int {
	if n := bytes.IndexByte(src, '\n'); n >= 0 {
		return n
	}
	return len(src)
}

// operatorStep skips a comment, or opens a heredoc.
func operatorStep(stack []frame, rest []byte) ([]frame, int) {
	switch {
	case bytes.HasPrefix(rest, []byte("//")):
		return stack, lineLength(rest) - 1
	case bytes.HasPrefix(rest, []byte("/*")):
		if end := bytes.Index(rest[2:], []byte("*/")); end >= 0 {
			return stack, end + 3
		}
		return stack, len(rest)
	case bytes.HasPrefix(rest, []byte("<<")):
		if start := heredocStart.FindSubmatch(rest); start != nil {
			return push(stack, frame{template: true, marker: start[1]}), len(start[0]) - 2
		}
	}
	return stack, 0
}

func templateStep(stack []frame, rest []byte) ([]frame, int) {
	marker, outer := stack[len(stack)-1].marker, stack[:len(stack)-1]
	switch c := rest[0]; {
	case c == '\\' && marker == nil:
		return stack, 1
	case (c == '"' || c == '\n') && marker == nil:
		return outer, 0
	case c == '\n':
		if n := lineLength(rest[1:]); bytes.Equal(bytes.TrimSpace(rest[1:1+n]), marker) {
			return outer, n
		}
	case (c == '$' || c == '%') && len(rest) > 2 && rest[1] == c && rest[2] == '{':
		return stack, 2
	case (c == '$' || c == '%') && len(rest) > 1 && rest[1] == '{':
		return push(stack, frame{multiline: true}), 1
	}
	return stack, 0
}

// directiveDepth is 1 at %{if} or %{for}, and -1 at their ends.
func directiveDepth(rest []byte) int {
	if rest[0] != '%' || len(rest) < 2 || rest[1] != '{' {
		return 0
	}
	switch word := bytes.TrimLeft(rest[2:], "~ \t"); {
	case bytes.HasPrefix(word, []byte("if")), bytes.HasPrefix(word, []byte("for")):
		return 1
	case bytes.HasPrefix(word, []byte("end")):
		return -1
	}
	return 0
}
