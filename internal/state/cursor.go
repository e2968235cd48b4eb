package state

import (
	"bytes"
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// cursor walks JSON that the scanner has accepted, and so has no errors to report.
type cursor struct{ scanner }

func newCursor(text []byte) *cursor { return &cursor{scanner{text: text}} }

// raw passes the next value and returns its text.
func (c *cursor) raw() []byte {
	first := c.peek()
	start := c.at
	if first == '"' {
		c.passString()
	} else {
		_ = c.skip(0) // At worst a number ends the text, and then it is complete.
	}
	return c.text[start:c.at]
}

// passString looks only for the closing quote, which is far quicker than checking a long string again.
func (c *cursor) passString() {
	for c.at++; ; {
		quote := c.at + bytes.IndexByte(c.text[c.at:], '"')
		c.at = quote + 1
		backslashes := 0
		for c.text[quote-backslashes-1] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return
		}
	}
}

// next moves to the next item of the container that the cursor is in, or else out of it.
func (c *cursor) next() bool {
	switch c.peek() {
	case ']', '}':
		c.at++
		return false
	case ',':
		c.at++
	}
	return true
}

// enter steps into the array or object ahead.
func (c *cursor) enter() {
	c.peek()
	c.at++
}

// name passes the name of a member and its colon.
func (c *cursor) name() []byte {
	name := unquote(c.raw())
	c.peek()
	c.at++
	return name
}

// members yields the name and the text of each member, and nothing if text is no object.
func members(text []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		if c := newCursor(text); c.peek() == '{' {
			for c.enter(); c.next(); {
				if name := c.name(); !yield(name, c.raw()) {
					return
				}
			}
		}
	}
}

// elements yields the text of each element, and nothing if text is no array.
func elements(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if c := newCursor(text); c.peek() == '[' {
			for c.enter(); c.next(); {
				if !yield(c.raw()) {
					return
				}
			}
		}
	}
}

// member returns the text of one member, or nil. As in Terraform, the last of a name counts.
func member(text []byte, name string) (found []byte) {
	for candidate, value := range members(text) {
		if string(candidate) == name {
			found = value
		}
	}
	return found
}

// unquote returns the content of a valid JSON string, in place unless it has escapes.
func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	return unescape(quoted[1 : len(quoted)-1])
}

func unescape(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for {
		before, after, found := bytes.Cut(text, []byte{'\\'})
		if out = append(out, before...); !found {
			return out
		}
		if after[0] != 'u' {
			out, text = append(out, "\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, after[0])]), after[1:]
			continue
		}
		r := hexRune(after[1:5])
		if text = after[5:]; utf16.IsSurrogate(r) && bytes.HasPrefix(text, []byte(`\u`)) {
			if pair := utf16.DecodeRune(r, hexRune(text[2:6])); pair != utf8.RuneError {
				r, text = pair, text[6:]
			}
		}
		out = utf8.AppendRune(out, r)
	}
}

func hexRune(digits []byte) rune {
	n, _ := strconv.ParseUint(string(digits), 16, 16) // The scanner has checked the digits.
	return rune(n)
}
