package match

import (
	"hash/maphash"
	"strconv"
	"strings"
	"unicode"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/syntax"
)

var seed = maphash.MakeSeed()

func hash(text string) uint64 { return maphash.String(seed, text) }

// path is where a value stands among the arguments of an object.
type path struct {
	// Providers reorder lists and wrap blocks in them, so only the exact path has indexes.
	exact, loose uint64
	// soft marks tags and descriptions, which people change by hand.
	soft bool
	// protocol marks an argument whose names and numbers providers exchange.
	protocol bool
	// name marks an argument that is called so.
	name bool
}

func (p path) field(name string) path {
	h := hash(name)
	return path{eval.Mix(p.exact, h), eval.Mix(p.loose, h), p.soft || provider.Prose(name), strings.HasSuffix(name, "protocol"), isName(name)}
}

func (p path) element(i int) path {
	p.exact = eval.Mix(p.exact, uint64(i))
	return p
}

// keyed is the path of one instance of a block inside a module.
func (p path) keyed(key string) path {
	p.exact = eval.Mix(p.exact, hash(key))
	return p
}

// names is where the keys of a map stand, since they can be data too.
func (p path) names() path { return p.field("\x00keys") }

// features are the two hashes of a text at a path: as it is, and as a provider might store it.
func (p path) features(text string) (exact, loose uint64) {
	stored := normal(text)
	if number, named := protocolNumbers[stored]; p.protocol && named {
		stored = number
	}
	return eval.Mix(p.exact+1, hash(text)), eval.Mix(p.loose+2, hash(stored))
}

var protocolNumbers = map[string]string{"all": "-1", "icmp": "1", "tcp": "6", "udp": "17", "icmpv6": "58"}

// normal undoes what providers do to a value: case, outer space, and the last dot or slash of a name.
func normal(text string) string {
	return strings.ToLower(strings.TrimRight(strings.TrimSpace(text), "./"))
}

// leaf receives each part of a value that is not a collection, with the symbolic value that made it, if one is known.
type leaf func(at path, v, probe *eval.Value)

// flatten visits the parts of v. JSON text counts as the value that it spells.
func flatten(at path, v, probe *eval.Value, visit leaf) {
	switch {
	case v.IsSequence():
		for i := range v.Len() {
			flatten(at.element(i), v.At(i), elementOf(probe, i, v), visit)
		}
	case v.IsMapping():
		for i, name := range v.Keys() {
			if v.At(i).Kind() != eval.Null {
				visit(at.names(), eval.String(name), namesOf(probe))
				flatten(at.field(name), v.At(i), fieldOf(probe, name), visit)
			}
		}
	case v.IsString():
		if decoded := decodeJSON(v); decoded != nil {
			if probe != nil && probe.Op() == "jsonencode" {
				probe = probe.Operands()[0]
			}
			flatten(at, decoded, probe, visit)
			return
		}
		visit(at, v, probe)
	case v.Kind() != eval.Null:
		visit(at, v, probe)
	}
}

func elementOf(probe *eval.Value, i int, v *eval.Value) *eval.Value {
	if probe != nil && probe.IsSequence() && probe.Len() == v.Len() && v.Kind() != eval.Set {
		return probe.At(i)
	}
	return probe
}

func fieldOf(probe *eval.Value, name string) *eval.Value {
	switch {
	case probe == nil:
	case probe.IsMapping():
		if field, ok := probe.Field(name); ok {
			return field
		}
	case probe.Op() == "merge":
		operands := probe.Operands()
		for i := len(operands) - 1; i >= 0; i-- {
			if field, ok := operands[i].Field(name); ok && operands[i].IsMapping() {
				return field
			}
		}
	}
	return probe
}

var constant = eval.Bool(true)

func namesOf(probe *eval.Value) *eval.Value {
	if probe != nil && probe.IsMapping() {
		return constant
	}
	return probe
}

const maxJSON = 1 << 16

// decodeJSON is the object or array that a string spells, or nil.
func decodeJSON(v *eval.Value) *eval.Value {
	text, _ := v.Text()
	if text = strings.TrimSpace(text); text == "" || text[0] != '{' && text[0] != '[' || len(text) > maxJSON || syntax.CheckNesting([]byte(text)) != nil {
		return nil
	}
	var decoded ctyjson.SimpleJSONValue
	if decoded.UnmarshalJSON([]byte(text)) != nil || decoded.Type() == cty.NilType {
		return nil
	}
	result := eval.FromCty(decoded.Value)
	for _, flag := range []eval.Flags{eval.Secret, eval.Positional} {
		if v.Has(flag) {
			result = result.With(flag)
		}
	}
	return result
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isWordRune(r) })
}

// mentions reports whether text holds a part. A short part or a number must stand alone, or chance would find it.
func mentions(text, part string) bool {
	if text == part {
		return true
	}
	if _, err := strconv.Atoi(part); err != nil && len(part) >= 3 {
		return strings.Contains(text, part)
	}
	for from := 0; part != ""; {
		i := strings.Index(text[from:], part)
		if i < 0 {
			break
		}
		if from += i; isBoundary(text, from) && isBoundary(text, from+len(part)) {
			return true
		}
		from++
	}
	return false
}

func isBoundary(text string, i int) bool {
	inWord := func(c byte) bool { return c >= 0x80 || isWordRune(rune(c)) }
	return i == 0 || i == len(text) || !inWord(text[i-1]) || !inWord(text[i])
}
