package state

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
)

const maxAddressLength = 64 << 10

func (d *document) readModuleAddress() (addr.Path, error) {
	quoted, err := d.in.field(`"`)
	if quoted == nil {
		return nil, err
	}
	if path, known := d.modules[string(quoted)]; known {
		return path, nil
	}
	if len(quoted) > maxAddressLength {
		return nil, overLimit("holds a module address longer than the limit of %d bytes", maxAddressLength)
	}
	path, ok := parseModule(string(unquote(quoted)))
	if !ok {
		return nil, invalid("a module address is malformed")
	}
	d.modules[string(quoted)] = path
	return path, nil
}

func parseModule(text string) (addr.Path, bool) {
	if path, ok := parsePlainModule(text); ok {
		return path, true
	}
	path, err := addr.Parse(text)
	return slices.Clip(path), err == nil && (len(path) == 0 || path.Last().Block.Mode == addr.Module)
}

// parsePlainModule reads an address without escapes. The HCL parser leaves kilobytes of garbage
// for each, which in a state of many module instances would outweigh the state.
func parsePlainModule(text string) (addr.Path, bool) {
	path := make(addr.Path, 0, strings.Count(text, "module."))
	for prefix := "module."; text != ""; prefix = ".module." {
		rest, ok := strings.CutPrefix(text, prefix)
		end := strings.IndexAny(rest, ".[")
		if end < 0 {
			end = len(rest)
		}
		if !ok || !isName(rest[:end]) {
			return nil, false
		}
		step := addr.Step{Block: addr.Call(rest[:end])}
		if text, ok = strings.CutPrefix(rest[end:], "["); ok {
			literal, after, closed := strings.Cut(text, "]")
			if step.Key, ok = parsePlainKey(literal); !ok || !closed {
				return nil, false
			}
			text = after
		}
		path = append(path, step)
	}
	return slices.Clip(path), len(path) > 0
}

func parsePlainKey(literal string) (addr.Key, bool) {
	if rest, quoted := strings.CutPrefix(literal, `"`); quoted {
		text, closed := strings.CutSuffix(rest, `"`)
		return addr.StringKey(text), closed && !strings.ContainsAny(text, "\"\\$%\n\r")
	}
	n, err := strconv.ParseUint(literal, 10, 31)
	return addr.IntKey(int(n)), err == nil
}

// isName keeps text that is no identifier out of the addresses that tfmod writes and prints.
func isName(text string) bool {
	for i, c := range []byte(text) {
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		if digit := c == '-' || '0' <= c && c <= '9'; !letter && (i == 0 || !digit) {
			return c >= utf8.RuneSelf && !strings.HasPrefix(text, utf8BOM) && hclsyntax.ValidIdentifier(text)
		}
	}
	return text != ""
}
