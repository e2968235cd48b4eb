package state

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
)

func rawState(resources string) string {
	return `{"version": 4, "serial": 7, "lineage": "abc", "resources": [` + resources + `]}`
}

func rawResource(kind, instances string) string {
	return `{"mode": "managed", "type": "` + kind + `", "name": "a", "instances": [` + instances + `]}`
}

func mustParse(tb testing.TB, text string) *State {
	tb.Helper()
	s, err := Parse("state", []byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

// addresses lists each object with its status.
func addresses(s *State) []string {
	var lines []string
	for _, r := range s.Resources {
		for _, o := range r.Objects {
			line := r.Module.Child(r.Block, o.Key).String()
			if o.Tainted {
				line += " tainted"
			}
			if o.Deposed != "" {
				line += " deposed"
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func describe(s *State) string {
	var text strings.Builder
	fmt.Fprintln(&text, s.Lineage, s.Serial, addresses(s))
	for _, r := range s.Resources {
		for _, o := range r.Objects {
			fmt.Fprintf(&text, "%#v\n", o.Attributes())
		}
	}
	return text.String()
}
