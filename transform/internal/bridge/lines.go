package bridge

import (
	"reflect"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
)

// Relocate makes every finding.Location in what a pointer leads to point into the files on disk.
// One in an addition gets the line above it.
func Relocate[Result any](p *Plan, result *Result) {
	lines := map[string][]int{}
	for path, original := range p.originals {
		lines[path] = originalLines(original, p.Files[path])
	}
	// Reasons are shared, and may be moved only once.
	done := map[*finding.Location]bool{}
	var walk func(v reflect.Value)
	walk = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Pointer:
			walk(v.Elem())
		case reflect.Slice:
			for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
				walk(v.Index(i))
			}
		case reflect.Struct:
			if at, ok := reflect.TypeAssert[*finding.Location](v.Addr()); ok {
				if !done[at] && at.Line < len(lines[at.File]) {
					done[at], at.Line = true, lines[at.File][at.Line]
				}
				return
			}
			for i := range v.NumField() {
				if v.Type().Field(i).IsExported() {
					walk(v.Field(i))
				}
			}
		default:
		}
	}
	walk(reflect.ValueOf(result))
}

// originalLines maps the line numbers of a text to those that it had before lines were inserted or replaced.
func originalLines(original, extended []byte) []int {
	split := func(text []byte) []string { return strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n") }
	old, lines := split(original), split(extended)
	at, count := map[string]int{}, map[string]int{}
	for i, line := range old {
		at[line] = i
	}
	for _, line := range lines {
		count[line]++
	}
	numbers, next := []int{0}, 0
	for _, line := range lines {
		if next < len(old) && line == old[next] {
			next++
		} else if count[line] == 1 && at[line] > next { // It follows lines that were replaced.
			next = at[line] + 1
		}
		numbers = append(numbers, next)
	}
	return numbers
}
