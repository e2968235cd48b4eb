package state

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// errCutOff means that the text ends inside a value. More may still come.
var errCutOff = errors.New("cut off")

func notJSON() error { return invalid("it is not JSON") }

// scanner checks JSON without allocating. encoding/json would copy the text, and its errors quote it.
type scanner struct {
	text   []byte
	at     int
	values int // How many it has passed.
}

// peek returns the next byte that is not white space, or 0 at the end.
func (s *scanner) peek() byte {
	for i := s.at; i < len(s.text); i++ {
		if c := s.text[i]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			s.at = i
			return c
		}
	}
	s.at = len(s.text)
	return 0
}

func (s *scanner) unexpected() error {
	if s.at >= len(s.text) {
		return errCutOff
	}
	return notJSON()
}

// skip passes one value that stands inside depth containers.
func (s *scanner) skip(depth int) error {
	s.values++
	switch c := s.peek(); c {
	case '{', '[':
		return s.skipContainer(c, depth+1)
	case '"':
		return s.skipString()
	case 't':
		return s.skipWord("true")
	case 'f':
		return s.skipWord("false")
	case 'n':
		return s.skipWord("null")
	default:
		return s.skipNumber()
	}
}

func closerOf(opener byte) byte {
	if opener == '{' {
		return '}'
	}
	return ']'
}

func (s *scanner) skipContainer(opener byte, depth int) error {
	if depth > maxDepth {
		return tooDeep()
	}
	closer := closerOf(opener)
	s.at++
	for first := true; s.peek() != closer; first = false {
		if !first && !s.accept(',') {
			return s.unexpected()
		}
		if opener == '{' {
			if s.peek() != '"' {
				return s.unexpected()
			}
			if err := s.skipString(); err != nil {
				return err
			}
			if s.peek(); !s.accept(':') {
				return s.unexpected()
			}
		}
		if err := s.skip(depth); err != nil {
			return err
		}
	}
	s.at++
	return nil
}

func (s *scanner) accept(c byte) bool {
	if s.at < len(s.text) && s.text[s.at] == c {
		s.at++
		return true
	}
	return false
}

func (s *scanner) skipWord(word string) error {
	for i := range len(word) {
		if !s.accept(word[i]) {
			return s.unexpected()
		}
	}
	return nil
}

// plain holds the bytes that stand for themselves in a string.
var plain = func() (table [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

func (s *scanner) skipString() error {
	s.at++
	for {
		text, i := s.text, s.at
		for i < len(text) && plain[text[i]] {
			i++
		}
		s.at = i
		switch {
		case s.accept('"'):
			return nil
		case s.accept('\\'):
			if !s.skipEscape() {
				return s.unexpected()
			}
		case i == len(text) || text[i] < utf8.RuneSelf:
			return s.unexpected()
		case !utf8.FullRune(text[i:]):
			return errCutOff
		default:
			// Replacing the byte, as JSON readers do, would change a key without a word.
			r, size := utf8.DecodeRune(text[i:])
			if r == utf8.RuneError && size == 1 {
				return invalid("it is neither UTF-8 nor UTF-16")
			}
			s.at += size
		}
	}
}

func (s *scanner) skipEscape() bool {
	if s.accept('u') {
		return s.acceptAny("0123456789abcdefABCDEF", 4) == 4
	}
	return s.acceptAny(`"\n/bfrt`, 1) == 1
}

// acceptAny passes up to most bytes from a set, and returns how many.
func (s *scanner) acceptAny(set string, most int) int {
	n := 0
	for n < most && s.at < len(s.text) && strings.IndexByte(set, s.text[s.at]) >= 0 {
		s.at++
		n++
	}
	return n
}

func (s *scanner) digits() int { return s.acceptAny("0123456789", maxNumberLength+1) }

func (s *scanner) skipNumber() error {
	start, exponent := s.at, 0
	s.accept('-')
	if !s.accept('0') && s.digits() == 0 || s.accept('.') && s.digits() == 0 {
		return s.unexpected()
	}
	if s.acceptAny("eE", 1) == 1 {
		s.acceptAny("+-", 1)
		if exponent = s.digits(); exponent == 0 {
			return s.unexpected()
		}
	}
	if s.at-start > maxNumberLength || exponent > maxExponentDigits {
		return overLimit("holds a number with more than %d digits, or with a huge exponent", maxNumberLength)
	}
	if s.at == len(s.text) {
		return errCutOff // A number never ends a state, and the next chunk may go on with it.
	}
	return nil
}
