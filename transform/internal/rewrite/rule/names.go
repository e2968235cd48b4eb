package rule

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

const longName, longStem = 30, 18

// NamesOf are what a local that serves one block could be called, given what it holds, such as "keys".
func NamesOf(b *Block, what string) []string {
	address := b.Block.Addr
	long := strings.ReplaceAll(strings.TrimPrefix(address.Type+"_"+address.Name, "_"), "-", "_")
	short := stem(address) + "_" + what
	switch {
	case b.Condition.Test == nil:
		return []string{short, long + "_" + what}
	case what == "keys":
		return []string{short, "active_" + short, long + "_" + what}
	}
	return []string{short, "all_" + short, long + "_" + what}
}

// InstancesNames are those for all the instances of a block.
func InstancesNames(b *Block) []string {
	if b.Loop != nil {
		return NamesOf(b, "by_position")
	}
	return append([]string{hclgen.Plural(stem(b.Block.Addr))}, NamesOf(b, "instances")...)
}

// ItemsNames are those for a block's source.
func ItemsNames(b *Block) []string {
	if b.itemIsKey() && b.Source.Written == nil {
		return KeysNames(b)
	}
	if b.Source.Noun == "name" || b.Source.Noun == "id" {
		return NamesOf(b, hclgen.Plural(b.Source.Noun))
	}
	if b.Source.Fields == nil && syntax.Traversal(b.Source.Items) == nil {
		return append([]string{hclgen.Plural(stem(b.Block.Addr))}, NamesOf(b, "items")...)
	}
	var factors []string
	for _, field := range b.Source.Fields {
		factors = append(factors, field.Noun)
	}
	names := byNoun(b, hclgen.Plural(b.Source.Noun))
	if len(factors) > 1 && !slices.Contains(factors, shape.Item) && !slices.Contains(factors, "") {
		names = append(names, byNoun(b, hclgen.Plural(strings.Join(factors, "_")))...)
	}
	return append(names, NamesOf(b, "items")...)
}

// KeysNames are those for the keys that a family shares.
func KeysNames(b *Block) []string {
	names := byNoun(b, b.Source.Noun+"_keys")
	if when := b.SharedCondition.name(); when != "" && b.itemIsKey() {
		if b.Source.Noun == "name" || b.Source.Noun == "id" {
			names = nil
		}
		names = append(names, byNoun(b, when+"_"+hclgen.Plural(b.Source.Noun))...)
	}
	return append(names, NamesOf(b, "keys")...)
}

// name says when a condition holds, such as "global" for var.is_global. It is "" unless that is one switch with a telling name.
func (c Condition) name() string {
	if c.Test == nil {
		return ""
	}
	words := slices.DeleteFunc(strings.Split(config.ExactRef(c.Test).Name, "_"), func(word string) bool {
		return slices.Contains([]string{"", "is", "use", "create", "enable", "enabled"}, word)
	})
	if len(words) > 0 && c.Negated {
		words = slices.Insert(words, 0, "non")
	}
	return strings.Join(words, "_")
}

func forEachNames(b *Block) []string {
	by := "by_key"
	if steps := syntax.Traversal(b.Key); len(steps) == 2 && hclsyntax.ValidIdentifier(addr.StepName(steps, 1)) {
		by = "by_" + addr.StepName(steps, 1)
	}
	if lists, _ := syntax.Call(b.Source.Items, "concat", 2); len(lists) == 2 && config.ExactRef(lists[0]).Name != "" && config.ExactRef(lists[1]).Name != "" {
		return []string{config.ExactRef(lists[0]).Name + "_and_" + config.ExactRef(lists[1]).Name + "_" + by}
	}
	return append(byNoun(b, hclgen.Plural(b.Source.Noun)+"_"+by), stem(b.Block.Addr)+"_"+by, stem(b.Block.Addr)+"_instances")
}

// byNoun is a name that is made of the source's noun, unless that says nothing or is long.
func byNoun(b *Block, name string) []string {
	if b.Source.Noun == shape.Item || len(name) > longName {
		return nil
	}
	return []string{name}
}

// stem is a short name for a block, such as "public_subnet".
func stem(block addr.Block) string {
	name := strings.ReplaceAll(block.Name, "-", "_")
	words := strings.Split(block.Type, "_")
	kind := words[len(words)-1]
	if len(words) > 2 && slices.Contains([]string{"association", "attachment", "block", "file", "group", "member", "rule", "table"}, kind) && !strings.Contains(name, kind) {
		if kind = words[len(words)-2] + "_" + kind; len(words) > 3 && words[len(words)-2] == "table" {
			kind = words[len(words)-3] + "_" + kind
		}
	}
	switch {
	case block.Mode == addr.Module || block.Type == "terraform_data" || block.Type == "null_resource" || strings.Contains(name, kind):
		return name
	case name == "this" || name == "main" || name == "default":
		return kind
	case len(name+kind) >= longStem && strings.Contains(name, "_"):
		return name
	}
	return name + "_" + kind
}
