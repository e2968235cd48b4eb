package rewrite

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Pins are the positions of a family, written down by key.
type Pins struct {
	// Name is that of the local that holds them, and of the variable if they come from callers.
	Name string
	// Table maps each key to its position. It is nil if they come from callers.
	Table map[addr.Key]addr.Key
}

// Additions are the variables of a module that take pins, and the arguments of its calls that pass them.
type Additions struct {
	// Variables maps each name to its description.
	Variables map[string]string
	Arguments map[*config.Block][]Argument
}

// Argument is a new argument of a module call.
type Argument struct {
	Name, Value string
	Commented   bool // It holds a table, so it says how to add to it.
}

const howToPin = "# These positions are pinned, so that removing or inserting an item does not shift the others.\n" +
	"# A new item needs an entry here: give it a number that no other item has.\n"

// PinName is a name for the pins of a family that the module does not use yet, and that is not taken.
func PinName(module *config.Module, noun string, taken func(string) bool) string {
	return syntax.FreshName(noun+"_positions", func(name string) bool {
		return taken(name) || declaresLocal(module, name) || module.Variables[name] != nil
	})
}

// VariableName is the wanted name, or one like it if the module declares that.
func VariableName(module *config.Module, wanted string) string {
	return syntax.FreshName(wanted, func(name string) bool { return module.Variables[name] != nil })
}

// PinTable writes a map, in the order of its positions.
func PinTable(table map[addr.Key]addr.Key) string {
	var text strings.Builder
	for _, key := range slices.SortedFunc(maps.Keys(table), func(a, b addr.Key) int { return table[a].Compare(table[b]) }) {
		fmt.Fprintf(&text, "%s = %s\n", key.Literal(), table[key].Literal())
	}
	if text.Len() == 0 {
		return "{}"
	}
	return "{\n" + text.String() + "}"
}

// pins is the reference to the positions of t's family. Indexing it with a key that it lacks fails the plan.
func (r *rewriter) pins(t *target) string {
	reference := r.locals.get(localID{group: t.group, role: "pins"}, t.Pins.Name, t.group.members[0].Block, func() (string, string) {
		if t.Pins.Table != nil {
			return PinTable(t.Pins.Table), howToPin
		}
		given := "var." + t.Pins.Name
		return given + " != null ? " + given + " : " + r.livePositions(t), ""
	})
	r.Live[strings.TrimPrefix(reference, "local.")] = r.livePositions(t)
	return reference
}

// livePositions maps each key to where its item stands now, for every member that reads the pins.
func (r *rewriter) livePositions(t *target) string {
	var tables []string
	for _, member := range t.group.members {
		if !slices.ContainsFunc(member.Uses(member.Family, member.Key.Source), member.isPinned) && !member.pinsValue() {
			continue
		}
		var table string
		if head := r.head(member); member.Loop != nil {
			old := head.Loop.Index
			if !head.Loop.ByPosition() {
				old = r.asText(head, head.Loop.KeyText(r.text))
			}
			table = guarded(r.condition(head.Guards), head.Loop.Text(r.text, head.Key.With(head.Loop.Item), old), "{}")
		} else if base := r.base(member); r.hasKeys(member, base) {
			table = "{ for i, key in " + r.keysUnder(member, base) + " : key => i }"
		} else {
			table = guarded(r.condition(base.And(member.Key.Source.Guards)), r.spellMap(member, true, ""), "{}")
		}
		if !slices.Contains(tables, table) {
			tables = append(tables, table)
		}
	}
	if len(tables) == 1 {
		return syntax.Clause(tables[0])
	}
	return "merge(" + strings.Join(tables, ", ") + ")"
}

// pinArguments adds the arguments that pass pins to a module, at the end of its call.
func (r *rewriter) pinArguments(call *config.Block, written *hclsyntax.Block) []edit.Splice {
	if call == nil || call.Syntax != written || len(r.Additions.Arguments[call]) == 0 {
		return nil
	}
	var text strings.Builder
	for _, argument := range r.Additions.Arguments[call] {
		text.WriteString("\n")
		if argument.Commented {
			text.WriteString(howToPin)
		}
		text.WriteString(argument.Name + " = " + argument.Value + "\n")
	}
	formatted := insertion(r.file, 0, "x {"+text.String()+"}").Text
	end := written.CloseBraceRange.Start.Byte
	return []edit.Splice{{Start: end, End: end, Text: strings.TrimSuffix(strings.TrimPrefix(formatted, "x {"), "}")}}
}

// declarePinVariables appends the variables to variables.tf, or else puts them above the module's first block.
func (r *rewriter) declarePinVariables(splices map[*config.File][]edit.Splice) {
	var text []string
	for _, name := range slices.Sorted(maps.Keys(r.Additions.Variables)) {
		text = append(text, fmt.Sprintf("variable %q {\ndescription = %s\ntype = any\ndefault = null\n}\n", name, addr.Quote(r.Additions.Variables[name])))
	}
	if len(text) == 0 {
		return
	}
	for _, file := range r.Module.Files {
		if file.Name == "variables.tf" && !file.Twin && file.Path == filepath.Join(r.Module.Dir, file.Name) {
			separator := "\n"
			if len(file.Src) > 0 && file.Src[len(file.Src)-1] != '\n' {
				separator = "\n\n"
			}
			splices[file] = append(splices[file], insertion(file, len(file.Src), separator+strings.Join(text, "\n")))
			return
		}
	}
	first := r.Module.Ordered[max(0, slices.IndexFunc(r.Module.Ordered, func(b *config.Block) bool { return !b.File.JSON && !b.File.Twin }))]
	splices[first.File] = append([]edit.Splice{insertion(first.File, first.Start(), strings.Join(text, "\n")+"\n")}, splices[first.File]...)
}
