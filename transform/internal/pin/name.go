package pin

import (
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// name gives each new table a name that says whose choices of what it holds, such as pinned_subnet_zones.
func (p *pinner) name(tables []*table) {
	for _, t := range tables {
		if t.written {
			continue
		}
		first := t.readers[0]
		wanted := joined(ownerOf(first.Use), first.noun(), first.Key != nil)
		if first.Block != nil && p.isTaken(t.module, flow.Prefix+wanted) {
			wanted = joined(kindOf(first.Block.Addr), first.noun(), first.Key != nil)
		}
		t.ref = p.freshTable(t.module, wanted)
	}
}

// joined names what an owner has one or several of, and says no word twice.
func joined(owner, noun []string, several bool) string {
	owner = slices.DeleteFunc(owner, func(word string) bool {
		return slices.Contains(noun, word) || slices.Contains(noun, hclgen.Singular(word))
	})
	if several {
		noun[len(noun)-1] = hclgen.Plural(noun[len(noun)-1])
	}
	return strings.Join(slices.Concat(owner, noun), "_")
}

func (p *pinner) isTaken(m *config.Module, name string) bool {
	return m.Locals[name] != nil || m.Variables[name] != nil || p.named[declaration{m, name}]
}

// freshTable names a new table in a module.
func (p *pinner) freshTable(m *config.Module, wanted string) config.Ref {
	name := syntax.FreshName(p.prefix+wanted, func(name string) bool { return p.isTaken(m, name) })
	p.named[declaration{m, name}] = true
	if p.servesOthers(m) {
		return config.Ref{Kind: config.ToVariable, Name: name}
	}
	return config.Ref{Kind: config.ToLocal, Name: name}
}

// servesOthers reports whether a module's code is not that of one root alone.
func (p *pinner) servesOthers(m *config.Module) bool {
	return slices.ContainsFunc(p.Environments, func(e Environment) bool {
		for tree := range e.Root.Tree.All() {
			if tree.Module == m && (tree.Parent != nil || e.Apart) {
				return true
			}
		}
		return false
	})
}

type declaration struct {
	module *config.Module
	name   string
}

// maxWords bounds each half of a name. The last words of a name say most.
const maxWords = 2

func words(name string) []string {
	all := strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return c == '_' || c == '-' || c == '.' })
	if len(all) == 0 {
		return []string{"item"}
	}
	return all
}

func last(all []string) []string { return all[max(0, len(all)-maxWords):] }

// ownerOf shortens a long name, unless its last words would not tell it from another block's.
func ownerOf(use *flow.Use) []string {
	if use.Block == nil {
		return last(words(use.Declaration.Name))
	}
	name := ownName(use.Block.Addr)
	if len(name) <= maxWords+1 || slices.ContainsFunc(use.Module.Ordered, func(other *config.Block) bool {
		return other != use.Block && other.Addr.Type == use.Block.Addr.Type && slices.Equal(last(ownName(other.Addr)), last(name))
	}) {
		return name
	}
	return last(name)
}

// ownName is a block's name, or its type where the name says nothing.
func ownName(block addr.Block) []string {
	if slices.Contains([]string{"this", "main", "default"}, block.Name) && block.Mode != addr.Module {
		return kindOf(block)
	}
	return words(block.Name)
}

// kindOf is a block's type without its provider, or its name where the type says nothing.
func kindOf(block addr.Block) []string {
	if all := words(block.Type); len(all) > 1 && block.Type != "terraform_data" && block.Type != "null_resource" {
		return last(all[1:])
	}
	return last(words(block.Name))
}

// noun says in the singular what the use chooses.
func (r *reader) noun() []string {
	if r.IsSize() {
		return []string{"newbits"}
	}
	if r.Route == flow.Number {
		return []string{"number"}
	}
	first := r.Choices[0].Env
	if block := r.Module.Blocks[config.ExactRef(r.KeyOf).Block]; block != nil {
		return kindOf(block.Addr)
	}
	if list := first.Eval(r.List); list.Len() > 0 && flow.Repeated(list.At(0), first.Scope) != nil {
		return kindOf(flow.Repeated(list.At(0), first.Scope).Block.Addr)
	}
	all := words(r.ListName())
	if all[0] == "data" && len(all) > 2 || all[0] == "a list" {
		all = words(r.Attribute.Name)
	}
	all = all[min(1, len(all)-1):]
	owner := ownerOf(r.Use)
	if telling := slices.DeleteFunc(slices.Clone(all), func(word string) bool { return word == "list" || slices.Contains(owner, word) }); len(telling) > 0 {
		all = telling
	}
	all = last(all)
	all[len(all)-1] = hclgen.Singular(all[len(all)-1])
	return all
}
