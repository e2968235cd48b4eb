package funcs

import (
	"errors"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// ErrLimit is wrapped by the error of a call that is refused: for its size, for reading something
// that is not a regular file, or for a result without meaning.
// The engine may well accept that call, so try must not hide it.
var ErrLimit = errors.New("past a limit of tfmod")

const (
	maxBytes    = 64 << 20
	maxElements = 1_000_000
	maxDepth    = 500

	// maxExponent is binary. Printing a number takes time that grows with the square of it.
	maxExponent = 1 << 14
)

// Their text never holds an argument, which could be a secret.
var (
	errBytes    = limitError("the result would be larger than %d MiB", maxBytes>>20)
	errElements = limitError("the result would have more than %d elements", maxElements)
	errDepth    = limitError("the text is nested more than %d levels deep", maxDepth)
	errExponent = limitError("a number has a binary exponent beyond ±%d", maxExponent)
)

func limitError(format string, args ...any) error {
	return limit(fmt.Sprintf(format, args...))
}

type limit string

func (l limit) Error() string { return ErrLimit.Error() + ": " + string(l) }

func (limit) Unwrap() error { return ErrLimit }

// LimitCause words an ErrLimit without the errors around it, which could quote an argument.
func LimitCause(err error) string {
	cause, _ := errors.AsType[limit](err)
	return string(cause)
}

// size counts in floating point, so that products cannot overflow.
type size struct {
	bytes, elements float64
	hugeNumber      bool
}

func (s *size) add(other size, times float64) {
	s.bytes += other.bytes * times
	s.elements += other.elements * times
	s.hugeNumber = s.hugeNumber || other.hugeNumber
}

func (s size) check() error {
	switch {
	case s.hugeNumber:
		return errExponent
	case s.bytes > maxBytes:
		return errBytes
	case s.elements > maxElements:
		return errElements
	}
	return nil
}

// surface is the size of a value without that of its elements.
func surface(v cty.Value) size {
	v = bare(v)
	switch {
	case !v.IsKnown() || v.IsNull():
		return size{}
	case v.Type() == cty.String:
		return size{bytes: float64(len(v.AsString()))}
	case v.Type() == cty.Number:
		exponent := v.AsBigFloat().MantExp(nil)
		exponent = max(exponent, -exponent)
		return size{bytes: float64(1 + exponent/3), hugeNumber: exponent > maxExponent}
	case v.CanIterateElements():
		return size{elements: float64(v.LengthInt())}
	}
	return size{}
}

// measure is the size of a whole value. It stops counting at the limits.
func measure(v cty.Value) size {
	var total size
	walk(v, 0, func(part cty.Value, _ int) bool {
		total.add(surface(part), 1)
		return total.check() == nil
	})
	return total
}

// measureEncoded is like measure, but allows for escapes and for indent spaces a level on each line.
func measureEncoded(v cty.Value, indent int) size {
	var total size
	walk(v, 0, func(part cty.Value, depth int) bool {
		total.add(surface(part), 1)
		lines := 1
		if part.Type() == cty.String && part.IsKnown() && !part.IsNull() {
			text := part.AsString()
			lines += strings.Count(text, "\n") + strings.Count(text, " ") // YAML folds at spaces.
			total.bytes += float64(escapeBytes(text))
		}
		total.bytes += float64(lines) * float64(depth*indent)
		return total.check() == nil
	})
	return total
}

func escapeBytes(text string) (extra int) {
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\' || c == '\n':
			extra++
		case c < ' ' || c == '<' || c == '>' || c == '&':
			extra += len(`u0000`)
		}
	}
	return extra
}

// walk visits v and every key and element in it, unmarked, until visit returns false.
func walk(v cty.Value, depth int, visit func(part cty.Value, depth int) bool) bool {
	v = bare(v)
	if !visit(v, depth) {
		return false
	}
	if !v.IsKnown() || v.IsNull() || !v.CanIterateElements() {
		return true
	}
	keyed := !isSequence(v.Type())
	for key, item := range v.Elements() {
		if keyed && !visit(key, depth+1) || !walk(item, depth+1, visit) {
			return false
		}
	}
	return true
}

// bare is v without its own marks. Its elements keep theirs.
func bare(v cty.Value) cty.Value {
	v, _ = v.Unmark()
	return v
}
