package match

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/secret"
)

// unifier collects what stored values say about the fields of an item.
type unifier struct {
	soft      bool
	parentKey func(probe, stored *eval.Value) (k, value *eval.Value)
	// fields is by path, with a separator before each name. Nil marks one with two different values.
	fields    map[string]*eval.Value
	templates []template
}

const separator = "\x00"

// itemPath is the field of the item that a symbol stands for.
func itemPath(v *eval.Value) (string, bool) {
	operands := v.Operands()
	switch v.Op() {
	case eval.OpInput:
		return "", isItem(v)
	case eval.OpGet, "lookup", "element":
		if len(operands) < 2 {
			break
		}
		name, named := operands[1].Text()
		path, ok := itemPath(operands[0])
		return path + separator + name, ok && named
	case "tostring", "tonumber", "try", "nonsensitive":
		if len(operands) > 0 {
			return itemPath(operands[0])
		}
	}
	return "", false
}

// pathsRead lists the fields of the item that a symbolic value reads.
func pathsRead(v *eval.Value) []string {
	var paths []string
	seen := map[*eval.Value]bool{}
	var walk func(v *eval.Value)
	walk = func(v *eval.Value) {
		if v.Known() || seen[v] {
			return
		}
		seen[v] = true
		if path, ok := itemPath(v); ok {
			paths = append(paths, path)
		} else {
			for _, part := range slices.Concat(v.Operands(), v.Items()) {
				walk(part)
			}
		}
	}
	walk(v)
	return paths
}

func (u *unifier) field(name string, probe, stored *eval.Value) {
	if !secret.Named(name) && (u.soft || !provider.Prose(name)) {
		u.unify(probe, stored)
	}
}

func (u *unifier) unify(probe, stored *eval.Value) {
	if probe.Known() || probe.Has(eval.Secret) && probe.Kind() != eval.Symbol || stored.Has(eval.Secret) || stored == absent || stored.Kind() == eval.Null {
		return
	}
	if path, ok := itemPath(probe); ok {
		u.bind(path, stored)
		return
	}
	if k, value := u.parentKey(probe, stored); k != nil {
		u.unify(k, value)
		return
	}
	operands := probe.Operands()
	switch op := probe.Op(); {
	case probe.IsMapping():
		u.mapping(probe, stored)
	case probe.IsSequence():
		u.sequence(probe, stored)
	case op == "merge":
		u.merged(operands, stored)
	case op == "zipmap" && len(operands) == 2 && operands[0].Len() == 1 && operands[1].Len() == 1 && stored.IsMapping() && stored.Len() == 1:
		u.unify(operands[0].At(0), eval.String(stored.Keys()[0]))
		u.unify(operands[1].At(0), stored.At(0))
	case op == "jsonencode" && len(operands) == 1 && stored.IsString():
		if decoded := decodeJSON(stored); decoded != nil {
			u.unify(operands[0], decoded)
		}
	case slices.Contains([]string{"tolist", "toset", "tomap"}, op) && len(operands) == 1:
		u.unify(operands[0], stored)
	case stored.Kind() == eval.Primitive:
		if parts := partsOf(probe); parts != nil {
			text, _ := stored.Text()
			u.templates = append(u.templates, template{parts, text})
		}
	}
}

func (u *unifier) mapping(probe, stored *eval.Value) {
	if stored.IsSequence() && stored.Len() == 1 {
		stored = stored.At(0)
	}
	for i, name := range probe.Keys() {
		if field, ok := stored.Field(name); ok && stored.IsMapping() {
			u.field(name, probe.At(i), field)
		}
	}
}

func (u *unifier) merged(operands []*eval.Value, stored *eval.Value) {
	var later []string
	for _, operand := range slices.Backward(operands) {
		if operand.IsMapping() {
			u.mapping(without(operand, later), stored)
			later = append(later, operand.Keys()...)
		}
	}
}

// sequence trusts the order only as far as the known elements confirm it: a provider may sort a set.
func (u *unifier) sequence(probe, stored *eval.Value) {
	if probe.Len() == 1 && stored.IsMapping() {
		u.unify(probe.At(0), stored)
	}
	if !stored.IsSequence() || stored.Len() != probe.Len() || stored.Kind() == eval.Set && stored.Len() > 1 {
		return
	}
	for i := range probe.Len() {
		want, known := probe.At(i).Text()
		if have, _ := stored.At(i).Text(); known && want != have && slices.ContainsFunc(stored.Items(), func(v *eval.Value) bool { return eval.Same(v, probe.At(i)) }) {
			return
		}
	}
	for i := range probe.Len() {
		u.unify(probe.At(i), stored.At(i))
	}
}

func (u *unifier) bind(path string, v *eval.Value) {
	text, primitive := v.Text()
	if v.Holds(eval.Secret) || !v.Known() || secret.Shaped(text) || slices.ContainsFunc(strings.Split(path, separator), secret.Named) {
		return
	}
	if u.fields == nil {
		u.fields = map[string]*eval.Value{}
	}
	earlier, bound := u.fields[path]
	if !bound {
		u.fields[path] = v
	} else if earlier != nil {
		if before, _ := earlier.Text(); before != text || !primitive && !eval.Same(earlier, v) {
			u.fields[path] = nil
		}
	}
}

// item is as much of the item as was found, or nil.
func (u *unifier) item() *eval.Value {
	// A field that one template gives can tell where the fields of another end.
	for range 2 {
		for _, t := range u.templates {
			for path, text := range t.solve(u.fields) {
				u.bind(path, eval.String(text))
			}
		}
	}
	return u.assemble("")
}

func (u *unifier) assemble(path string) *eval.Value {
	if v, bound := u.fields[path]; bound {
		return v
	}
	fields := map[string]*eval.Value{}
	for other := range u.fields {
		if rest, below := strings.CutPrefix(other, path+separator); below {
			name, _, _ := strings.Cut(rest, separator)
			if field := u.assemble(path + separator + name); field != nil {
				fields[name] = field
			}
		}
	}
	if len(fields) == 0 {
		return nil
	}
	items := make([]*eval.Value, len(fields))
	for i := range items {
		if items[i] = fields[strconv.Itoa(i)]; items[i] == nil {
			return eval.Mapping(eval.Object, fields)
		}
	}
	return eval.Sequence(eval.Tuple, items)
}
