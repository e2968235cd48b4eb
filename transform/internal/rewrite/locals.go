package rewrite

import (
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/syntax"
)

// locals collects the new locals of a module.
type locals struct {
	module *config.Module
	all    []*local
}

type local struct {
	id            localID
	name, comment string
	value         string
	beside        *config.Block
}

// localID says what a local is for: a role, in a family, under some guards.
type localID struct {
	group        *group
	role, guards string
}

// get returns the reference to a local, and makes the local the first time.
func (l *locals) get(id localID, wanted string, beside *config.Block, define func() (value, comment string)) string {
	if at := slices.IndexFunc(l.all, func(other *local) bool { return other.id == id }); at >= 0 {
		return "local." + l.all[at].name
	}
	made := &local{id: id, beside: beside, name: syntax.FreshName(wanted, l.taken)}
	l.all = append(l.all, made)
	made.value, made.comment = define()
	// Those that it needs were made meanwhile, and should stand before it.
	l.all = append(slices.DeleteFunc(l.all, func(other *local) bool { return other == made }), made)
	return "local." + made.name
}

func (l *locals) taken(name string) bool {
	return slices.ContainsFunc(l.all, func(other *local) bool { return other.name == name }) || declaresLocal(l.module, name)
}

// declaresLocal looks in the files that only one engine reads, too.
func declaresLocal(module *config.Module, name string) bool {
	for _, file := range module.Files {
		for _, block := range file.Body.Blocks {
			if block.Type == "locals" && block.Body.Attributes[name] != nil {
				return true
			}
		}
	}
	return false
}

// place puts the locals in a block of their own, above the block that they serve.
func (l *locals) place(splices map[*config.File][]edit.Splice) {
	for _, block := range l.module.Ordered {
		var body strings.Builder
		for _, made := range l.all {
			if made.beside != block {
				continue
			}
			if body.Len() > 0 && (made.comment != "" || strings.Contains(made.value, "\n")) {
				body.WriteString("\n")
			}
			body.WriteString(made.comment + made.name + " = " + made.value + "\n")
		}
		if body.Len() > 0 {
			splices[block.File] = append(splices[block.File], insertion(block.File, block.Start(), "locals {\n"+body.String()+"}\n\n"))
		}
	}
}

// ownName is a stem for the locals of one block, such as "subnet_public".
func ownName(block addr.Block) string {
	name := strings.ReplaceAll(block.Name, "-", "_")
	kind := block.Type[strings.LastIndex(block.Type, "_")+1:]
	switch {
	case block.Mode == addr.Module || block.Type == "terraform_data" || block.Type == "null_resource" || strings.Contains(name, kind):
		return name
	case name == "this" || name == "main" || name == "default":
		return kind
	}
	return name + "_" + kind
}

func plural(noun string) string {
	switch {
	case strings.HasSuffix(noun, "y") && !strings.HasSuffix(noun, "ey") && !strings.HasSuffix(noun, "ay"):
		return strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "s") && !strings.HasSuffix(noun, "ss"):
		return noun
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "x"), strings.HasSuffix(noun, "ch"):
		return noun + "es"
	}
	return noun + "s"
}
