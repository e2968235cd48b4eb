package rule

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

const longName = 36

var (
	version  = regexp.MustCompile(`_v\d+$`)
	vagueEnd = regexp.MustCompile(`(^|_)(name|id|arn|item)$`)
)

// Names are what a local could be called.
type Names struct {
	// Role is the same for locals that hold the like for blocks of one type, and so should be named alike.
	Role string
	// Choices has a name by each scheme of the role, the best first, or "" where a scheme gives none.
	Choices []string
}

// NamesOf are those for what a local holds, such as "keys": the ones given, then those after its block.
func NamesOf(b *Block, what string, first ...string) Names {
	address := b.Block.Addr
	long := strings.ReplaceAll(strings.TrimPrefix(address.Type+"_"+address.Name, "_"), "-", "_")
	short := stem(address) + "_" + what
	if word, _, _ := strings.Cut(what, "_"); strings.HasSuffix("_"+stem(address), "_"+word) {
		short = stem(address) + what[len(word):]
	}
	return Names{address.Type + " " + what + strings.Repeat("+", len(first)), append(first, short, qualifier(b, what)+short, long+"_"+what)}
}

// qualifier sets a name apart from the author's.
func qualifier(b *Block, what string) string {
	switch {
	case what != "keys":
		return "ordered_"
	case b.Condition.Test != nil:
		return "enabled_"
	}
	return "all_"
}

// InstancesNames are those for all the instances of a block.
func InstancesNames(b *Block) Names {
	if b.Loop != nil {
		return NamesOf(b, "by_position")
	}
	all := stems(b.Block.Addr)
	return NamesOf(b, "instances", all, "ordered_"+all)
}

// ItemsNames are those for a block's source.
func ItemsNames(b *Block) Names {
	s := b.Source
	switch {
	case b.itemIsKey() && s.Written == nil:
		return KeysNames(b, b.SharedCondition)
	case s.Noun == "name" || s.Noun == "id" || s.Limit != nil && s.Noun != shape.Item:
		return NamesOf(b, s.Plural())
	case s.Fields == nil && syntax.Traversal(s.Items) == nil:
		return NamesOf(b, "items", stems(b.Block.Addr))
	case s.Fields == nil:
		return NamesOf(b, "items", byNoun(b, s.Plural()))
	}
	var factors []string
	for _, field := range s.Fields {
		factors = append(factors, field.Noun)
	}
	rows := hclgen.Plural(s.Variable)
	if vagueEnd.ReplaceAllString(factors[0], "") == "" {
		return NamesOf(b, rows, byNoun(b, s.Noun+"_"+rows))
	}
	return NamesOf(b, rows, byNoun(b, s.Plural()), byNoun(b, hclgen.Plural(strings.Join(factors, "_"))))
}

// KeysNames are those for the keys that a block has where a condition holds. Items that are their own keys keep their noun.
func KeysNames(b *Block, c Condition) Names {
	s := b.Source
	thing := vagueEnd.ReplaceAllString(s.Noun, "")
	switch own := b.itemIsKey() && s.Noun != shape.Item; {
	case own && s.Limit != nil:
		return NamesOf(b, s.Plural())
	case own && c.Test != nil && thing == "":
		return NamesOf(b, "keys", byNoun(b, cmp.Or(c.name(), "enabled")+"_"+s.Plural()))
	case c != b.SharedCondition:
		return NamesOf(b, "keys", "")
	case thing == "":
		return NamesOf(b, "keys")
	}
	return NamesOf(b, "keys", byNoun(b, thing+"_keys"), byNoun(b, qualifier(b, "keys")+thing+"_keys"))
}

// name says when a condition holds, such as "global" for var.is_global. It is "" unless that is one switch with a telling name.
func (c Condition) name() string {
	words := slices.DeleteFunc(strings.Split(config.ExactRef(c.Test).Name, "_"), func(word string) bool {
		return slices.Contains([]string{"", "is", "use", "create", "enable", "enabled"}, word)
	})
	if len(words) > 0 && c.Negated {
		words = slices.Insert(words, 0, "non")
	}
	return strings.Join(words, "_")
}

// forEachNames say by what the items are keyed, or that they come with their positions.
func forEachNames(b *Block) Names {
	items, by := b.Source.Plural(), "by_key"
	if steps := syntax.Traversal(b.Key); len(steps) == 2 && hclsyntax.ValidIdentifier(addr.StepName(steps, 1)) {
		by = "by_" + addr.StepName(steps, 1)
	}
	if lists, _ := syntax.Call(b.Source.Items, "concat", 2); len(lists) == 2 && config.ExactRef(lists[0]).Name != "" && config.ExactRef(lists[1]).Name != "" {
		return NamesOf(b, by, config.ExactRef(lists[0]).Name+"_and_"+config.ExactRef(lists[1]).Name+"_"+by)
	}
	blocks := stems(b.Block.Addr)
	if syntax.Is(b.Key, shape.Item) && b.reads("each", "value", "index") {
		return NamesOf(b, by, byNoun(b, "indexed_"+items), "indexed_"+blocks)
	}
	return NamesOf(b, by, byNoun(b, items+"_"+by), blocks+"_"+by)
}

// byNoun is a name that is made of the source's nouns, unless those say nothing or are long.
func byNoun(b *Block, name string) string {
	if b.Source.Noun == shape.Item || len(name) > longName || slices.ContainsFunc(b.Source.Fields, func(f shape.Field) bool { return f.Noun == shape.Item || f.Noun == "" }) {
		return ""
	}
	return name
}

// stem is a short name for one instance of a block, such as "public_subnet".
func stem(block addr.Block) string {
	name := hclgen.Singular(strings.ReplaceAll(block.Name, "-", "_"))
	words := typeWords(block)
	last := words[len(words)-1]
	kind := last
	for i := len(words) - 1; i > 1 && slices.Contains([]string{"association", "attachment", "block", "file", "gateway", "group", "member", "rule", "table"}, words[i]); i-- {
		kind = words[i-1] + "_" + kind
	}
	switch {
	case block.Mode == addr.Module || slices.Contains([]string{"terraform_data", "null_resource", "template_file"}, block.Type) || strings.Contains(name, last):
		return name
	case name == "this" || name == "main" || name == "default":
		return kind
	}
	return name + "_" + kind
}

func stems(block addr.Block) string {
	words := typeWords(block)
	return hclgen.PluralAt(stem(block), words[len(words)-1])
}

func typeWords(block addr.Block) []string {
	return strings.Split(version.ReplaceAllString(block.Type, ""), "_")
}
