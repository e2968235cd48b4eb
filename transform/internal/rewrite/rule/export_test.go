package rule

import (
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func fileOf[Rule func(*Draft) | func(choice) bool](rule Rule) string {
	function := runtime.FuncForPC(reflect.ValueOf(rule).Pointer())
	file, _ := function.FileLine(function.Entry())
	return strings.TrimSuffix(filepath.Base(file), ".go")
}

// Files lists the rules by their files.
func Files() (names []string) {
	for _, rule := range rules {
		names = append(names, fileOf(rule))
	}
	for _, rule := range slices.Concat(forCounted, forLooped) {
		names = append(names, fileOf(rule))
	}
	// The general form needs these steps too.
	return slices.DeleteFunc(names, func(name string) bool { return name == "rule" || name == "draft" })
}

// Drop takes a rule out of its table for the rest of a test.
func Drop(t *testing.T, name string) {
	drop(t, &rules, name)
	drop(t, &forCounted, name)
	drop(t, &forLooped, name)
}

func drop[Rule func(*Draft) | func(choice) bool](t *testing.T, table *[]Rule, name string) {
	whole := *table
	*table = slices.DeleteFunc(slices.Clone(whole), func(rule Rule) bool { return fileOf(rule) == name })
	t.Cleanup(func() { *table = whole })
}
