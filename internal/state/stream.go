package state

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
)

const (
	firstChunk = 64 << 10
	nextChunk  = 4 << 20
)

// stream walks a JSON document that arrives in chunks. A value is a slice of its chunk and chunks
// are never reused, so the text is held once, even if its size was not known beforehand.
type stream struct {
	text   []byte
	at     int
	source io.Reader // Nil once text holds the end.
	read   int
	lines  int // In the chunks before text.
	depth  int
}

// fill starts a new chunk with what is left of the current one.
func (s *stream) fill(size int) error {
	rest := s.text[s.at:]
	chunk := make([]byte, min(size, len(rest)+maxSize-s.read+1))
	n := copy(chunk, rest)
	for n < len(chunk) && s.source != nil {
		got, err := s.source.Read(chunk[n:])
		n += got
		if errors.Is(err, io.EOF) {
			s.source = nil
		} else if err != nil {
			return err
		}
	}
	s.read += n - len(rest)
	s.lines = s.line() - 1
	s.text, s.at = chunk[:n], 0
	if s.read > maxSize {
		return tooLarge()
	}
	return nil
}

func (s *stream) more() error {
	if s.source == nil {
		return errCutOff
	}
	// A value that outgrows its chunk is copied, so grow fast to copy it seldom.
	return s.fill(max(min(s.read, nextChunk), 4*(len(s.text)-s.at)))
}

func (s *stream) line() int { return 1 + s.lines + bytes.Count(s.text[:s.at], []byte{'\n'}) }

// peek returns the next byte that is not white space.
func (s *stream) peek() (byte, error) {
	for {
		scan := scanner{text: s.text, at: s.at}
		c := scan.peek()
		if s.at = scan.at; s.at < len(s.text) {
			return c, nil
		}
		if err := s.more(); err != nil {
			return 0, err
		}
	}
}

// value checks the next value and returns its text.
func (s *stream) value() ([]byte, error) {
	if _, err := s.peek(); err != nil {
		return nil, err
	}
	for {
		scan := scanner{text: s.text, at: s.at}
		err := scan.skip(s.depth)
		if errors.Is(err, errCutOff) && s.source != nil {
			if err := s.more(); err != nil {
				return nil, err
			}
			continue
		}
		value := s.text[s.at:scan.at:scan.at]
		s.at = scan.at
		return value, err
	}
}

func (s *stream) skip() error {
	_, err := s.value()
	return err
}

func (s *stream) expect(want byte) error {
	c, err := s.peek()
	if err != nil {
		return err
	}
	if c != want {
		return notJSON()
	}
	s.at++
	return nil
}

// each calls visit at every item of an array or object, for which null may stand. visit consumes the item.
func (s *stream) each(opener byte, visit func() error) error {
	c, err := s.peek()
	if err != nil {
		return err
	}
	if c != opener {
		if err := s.skip(); err != nil || c == 'n' {
			return err
		}
		return wrongType()
	}
	if s.depth++; s.depth > maxDepth {
		return tooDeep()
	}
	s.at++
	for first := true; ; first = false {
		if c, err = s.peek(); err != nil {
			return err
		}
		if c == closerOf(opener) {
			s.at++
			s.depth--
			return nil
		}
		if !first {
			if err := s.expect(','); err != nil {
				return err
			}
		}
		if err := visit(); err != nil {
			return err
		}
	}
}

func (s *stream) elements(visit func() error) error { return s.each('[', visit) }

func (s *stream) members(visit func(name []byte) error) error {
	return s.each('{', func() error {
		name, err := s.value()
		if err != nil {
			return err
		}
		if name[0] != '"' {
			return notJSON()
		}
		if err := s.expect(':'); err != nil {
			return err
		}
		return visit(unquote(name))
	})
}

// field returns the text of a value that starts with one of the given bytes, or nil for null.
func (s *stream) field(starts string) ([]byte, error) {
	value, err := s.value()
	switch {
	case err != nil || value[0] == 'n':
		return nil, err
	case strings.IndexByte(starts, value[0]) < 0:
		return nil, wrongType()
	}
	return value, nil
}

// word returns the content of a string, or nil for null.
func (s *stream) word() ([]byte, error) {
	value, err := s.field(`"`)
	if value == nil {
		return nil, err
	}
	return unquote(value), nil
}

func (s *stream) wholeNumber() (uint64, error) {
	value, err := s.field("0123456789")
	if value == nil {
		return 0, err
	}
	n, err := strconv.ParseUint(string(value), 10, 64)
	if err != nil {
		return 0, wrongType()
	}
	return n, nil
}

func wrongType() error { return invalid("a field has the wrong type") }
