// Package addr holds typed addresses of blocks and their instances.
package addr

import (
	"cmp"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

type keyKind uint8

const (
	noKey keyKind = iota
	intKey
	stringKey
)

// Key names one instance of a block. [0] and ["0"] are different keys.
// The zero Key belongs to a block with neither count nor for_each.
type Key struct {
	text   string
	number int
	kind   keyKind
}

// IntKey is the key of a count instance.
func IntKey(n int) Key { return Key{kind: intKey, number: n} }

// StringKey is the key of a for_each instance, normalised as Terraform does.
func StringKey(s string) Key { return Key{kind: stringKey, text: cty.NormalizeString(s)} }

// IsZero reports whether there is no key.
func (k Key) IsZero() bool { return k.kind == noKey }

// Int returns the position of a count instance.
func (k Key) Int() (int, bool) { return k.number, k.kind == intKey }

// IsString reports whether k is a for_each key.
func (k Key) IsString() bool { return k.kind == stringKey }

// Text is the key without brackets or quotes.
func (k Key) Text() string {
	if k.kind == intKey {
		return strconv.Itoa(k.number)
	}
	return k.text
}

// Literal is the key as an HCL expression.
func (k Key) Literal() string {
	if k.kind == stringKey {
		return Quote(k.text)
	}
	return k.Text()
}

// String is the key as it stands in an address, brackets included.
func (k Key) String() string {
	if k.kind == noKey {
		return ""
	}
	return "[" + k.Literal() + "]"
}

// Compare orders keys for people: numerals by value, other text bytewise.
func (k Key) Compare(other Key) int {
	if k.kind != stringKey || other.kind != stringKey {
		return cmp.Or(cmp.Compare(k.kind, other.kind), cmp.Compare(k.number, other.number))
	}
	return cmp.Or(cmp.Compare(numeralWidth(k.text), numeralWidth(other.text)), cmp.Compare(k.text, other.text))
}

// numeralWidth sorts short numerals before long ones, and all of them before other text.
func numeralWidth(s string) int {
	for _, c := range []byte(s) {
		if c < '0' || c > '9' {
			return int(^uint(0) >> 1)
		}
	}
	return len(s)
}

// Quote writes s as an HCL string literal.
func Quote(s string) string {
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' || c == '$' || c == '%' {
			return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes())
		}
	}
	return `"` + s + `"`
}
