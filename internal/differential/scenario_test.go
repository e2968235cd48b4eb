package differential

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// scenario is one generated configuration with its inputs. In its texts, @ stands for a
// prefix that keeps its names apart from those of the other scenarios in the same root.
type scenario struct {
	*rand.Rand
	seed   int
	traits []string
	shape
	loop

	// applied made the state, today is what tfmod sees, and other is planned from nothing.
	applied, today, other data
	edited, resized       bool

	pin  bool
	skip string
	// members lists the blocks that have one instance for each item.
	members []string
	// shifts is set if a member needs its position, so that an edit may rightly change other objects.
	shifts bool
	// chained is set if a member reads the item before or after its own.
	chained bool
	// attribute is how the lead is read: by its id, or by argumentPath, which leads to its item.
	attribute, argumentPath string
	// downstream is a module that counts over what the lead gives it, or "".
	downstream string
	// readerSumsUp is set if the reader's value is about the whole list.
	readerSumsUp bool

	storage string
	// inModule puts the blocks in a child module, of which there are so many copies.
	inModule bool
	copies   int

	awkward, renamed, crlf, gaps      bool
	guarded, secretGuard, nullWhenOff bool
	needsItems                        bool

	root, body, arguments strings.Builder
	inputs                []input
}

type input struct {
	name, storage string
	value         func(data) cty.Value
}

func (in input) valueIn(d data) cty.Value {
	if value, ok := d.edited[in.name]; ok {
		return value
	}
	return in.value(d)
}

// relayModule hands a list back through an output.
const relayModule = `
variable "value" {}
output "value" { value = var.value }
`

func generate(seed int) *scenario {
	s := &scenario{Rand: rand.New(rand.NewPCG(uint64(seed), 0x7f4a7c15)), seed: seed, copies: 1}
	if s.pin = s.chance(5); s.pin {
		s.note("option: pin")
	}
	if s.awkward = s.chance(6); s.awkward {
		s.note("awkward names")
	}
	s.storage = s.choose("storage", "typed variable", "typed variable", "untyped variable", "literal", "file", "module output")
	place := s.choose("place", "root", "root", "root", "root", "root", "root", "module", "module", "switched module", "keyed modules", "counted modules")
	s.inModule = place != "root"
	call := s.drawCall(place)
	s.shape = shapes[s.choose("shape", sortedKeys(shapes)...)](s)
	s.drawLoop()
	s.drawFamily()
	s.drawReferences()
	s.drawData()
	if s.renamed = s.chance(12); s.renamed {
		s.note("renamed since the last apply")
	}
	if s.crlf = s.chance(12); s.crlf {
		s.note("CRLF")
	}
	if s.inModule {
		fmt.Fprintf(&s.root, "module \"@child\" {\nsource = \"./@child\"\n%s\n%s}\n\n%s\n", call, s.arguments.String(), s.outputBlock("child", "module.@child"))
	}
	return s
}

// drawCall gives the arguments that repeat the call of the child module.
func (s *scenario) drawCall(place string) string {
	switch place {
	case "switched module":
		return "count = 1\n"
	case "keyed modules", "counted modules":
		s.copies = 2
		s.write(`variable "@stage" {}`)
		stages := s.store("stages", "list(string)", "typed variable", func(data) cty.Value { return tuple([]string{"test", "live"}, cty.StringVal) })
		if place == "keyed modules" {
			return "for_each = toset(" + stages + ")\n@stage = each.key\n"
		}
		return "count = length(" + stages + ")\n@stage = " + stages + "[count.index]\n"
	}
	return ""
}

// input declares a value, stored in the scenario's own way, and returns how its blocks refer to it.
func (s *scenario) input(name, typ string, value func(data) cty.Value) string {
	return s.pass(name, typ, s.store(name, typ, s.storage, func(d data) cty.Value {
		if name == "items" && s.nullWhenOff && !d.on {
			return cty.NullVal(cty.DynamicPseudoType)
		}
		return value(d)
	}))
}

func (s *scenario) variable(name, typ string, sensitive bool, value func(data) cty.Value) string {
	if sensitive {
		return s.pass(name, typ, s.store(name, typ+"\nsensitive = true", "typed variable", value))
	}
	return s.pass(name, typ, s.store(name, typ, "typed variable", value))
}

func (s *scenario) store(name, typ, storage string, value func(data) cty.Value) string {
	s.inputs = append(s.inputs, input{s.prefixed("@" + name), storage, value})
	switch storage {
	case "literal":
		return "local.@" + name
	case "file":
		fmt.Fprintf(&s.root, "locals {\n@%[1]s = jsondecode(file(\"${path.module}/@%[1]s.json\"))\n}\n\n", name)
		return "local.@" + name
	case "untyped variable":
		fmt.Fprintf(&s.root, "variable \"@%s\" {}\n\n", name)
		return "var.@" + name
	}
	fmt.Fprintf(&s.root, "variable \"@%s\" {\ntype = %s\n}\n\n", name, typ)
	if storage == "module output" {
		fmt.Fprintf(&s.root, "module \"@%[1]s\" {\nsource = \"./relay\"\nvalue = var.@%[1]s\n}\n\n", name)
		return "module.@" + name + ".value"
	}
	return "var.@" + name
}

// pass hands a value of the root to the child module, if there is one.
func (s *scenario) pass(name, typ, ref string) string {
	if !s.inModule {
		return ref
	}
	fmt.Fprintf(&s.arguments, "@%s = %s\n", name, ref)
	s.write("variable \"@%s\" {\ntype = %s\n}", name, s.pick(typ, typ, "any"))
	return "var.@" + name
}

func (s *scenario) local(name, value string) string {
	s.write("locals {\n@%s = %s\n}", name, value)
	return "local.@" + name
}

func (s *scenario) write(format string, args ...any) { fmt.Fprintf(&s.body, format+"\n\n", args...) }

// source is the path to a module that all scenarios share.
func (s *scenario) source(module string) string {
	if s.inModule {
		return "../" + module
	}
	return "./" + module
}

func (s *scenario) prefixed(text string) string {
	return strings.ReplaceAll(text, "@", fmt.Sprintf("s%d_", s.seed))
}

func (s *scenario) owns(name string) bool { return strings.Contains(name, s.prefixed("@")) }

func (s *scenario) chance(oneIn int) bool { return s.IntN(oneIn) == 0 }

func (s *scenario) pick(options ...string) string { return options[s.IntN(len(options))] }

// choose picks, and records the choice for the messages.
func (s *scenario) choose(what string, options ...string) string {
	choice := s.pick(options...)
	s.note(what + ": " + choice)
	return choice
}

func (s *scenario) note(trait string) { s.traits = append(s.traits, trait) }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
