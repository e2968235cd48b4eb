package provider

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
)

// Addition is what a project says of one type. Each list holds paths.
type Addition struct {
	Replaces, InPlace, Sensitive, Sets []string
}

// Add records what a project says. An effect overrides that of the embedded table and of earlier additions.
// It may not be called while the table is being read.
func (t *Table) Add(mode addr.Mode, typeName string, addition Addition) error {
	if !hclsyntax.ValidIdentifier(typeName) {
		return fmt.Errorf("%q is not the name of a type", typeName)
	}
	for _, path := range slices.Concat(addition.Replaces, addition.InPlace, addition.Sensitive, addition.Sets) {
		for name := range strings.SplitSeq(path, ".") {
			if !hclsyntax.ValidIdentifier(name) {
				return fmt.Errorf("%q is not the name of an argument", path)
			}
		}
		if slices.Contains(addition.Replaces, path) && slices.Contains(addition.InPlace, path) {
			return fmt.Errorf("%q is said both to replace and to change in place", path)
		}
	}
	name := entryName(mode, typeName)
	if t.added == nil {
		t.added = map[string]attributes{}
	}
	if t.added[name] == nil {
		t.added[name] = attributes{}
	}
	record := func(paths []string, change func(*Attribute)) {
		for _, path := range paths {
			attribute := t.added[name][path]
			change(&attribute)
			t.added[name].put(path, attribute)
		}
	}
	record(addition.Replaces, func(a *Attribute) { a.Effect = Replaces })
	record(addition.InPlace, func(a *Attribute) { a.Effect = InPlace })
	record(addition.Sensitive, func(a *Attribute) { a.Sensitive = true })
	record(addition.Sets, func(a *Attribute) { a.Set = true })
	return nil
}
