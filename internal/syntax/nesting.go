package syntax

import (
	"bytes"
	"fmt"
)

// The parser recurses, and a Go stack overflow cannot be caught, so size is checked before it runs.
const (
	maxNesting = 500
	maxChain   = 10_000
	maxTokens  = 3_000_000
)

// frame is an open bracket, string or heredoc.
type frame struct {
	template  bool
	marker    []byte // Ends a heredoc.
	operators int    // In the expression being read.
	multiline bool   // A line end does not end an expression here.
}

// CheckNesting refuses HCL or JSON text that nests or chains too deeply to parse.
func CheckNesting(src []byte) error {
	stack := make([]frame, 1, 16)
	tokens, directives := 0, 0
	for i := 0; i < len(src); i++ {
		top, rest := &stack[len(stack)-1], src[i:]
		switch {
		case len(stack)+directives > maxNesting:
			return fmt.Errorf("brackets nest more than %d deep", maxNesting)
		case top.operators > maxChain:
			return fmt.Errorf("an expression chains more than %d operators", maxChain)
		case tokens > maxTokens:
			return fmt.Errorf("it holds more than %d tokens", maxTokens)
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
			stack = append(stack, frame{template: true})
		case '(', '[', '{':
			top.operators++
			stack = append(stack, frame{multiline: c != '{' || bytes.HasPrefix(bytes.TrimLeft(rest[1:min(len(rest), 80)], " \t\r\n"), []byte("for "))})
		case ')', ']', '}':
			stack = stack[:max(1, len(stack)-1)]
		case '\n', ',':
			if c == ',' || !top.multiline {
				top.operators = 0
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
		n := lineLength(rest)
		return append(stack, frame{template: true, marker: append([]byte{}, bytes.Trim(rest[2:n], "-\r ")...)}), n - 1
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
		return append(stack, frame{multiline: true}), 1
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
