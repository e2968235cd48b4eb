package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// ArgumentNames lists the arguments and the types of nested blocks that go to the provider or module, sorted.
func (i *Instance) ArgumentNames() []string {
	return slices.DeleteFunc(namesIn(i.Block.Body), i.Block.IsMeta)
}

// Argument computes one of the ArgumentNames, each time it is called.
func (i *Instance) Argument(name string) *Value { return i.Env().Argument(i.Block.Body, name) }

func namesIn(body *hclsyntax.Body) []string {
	names := make([]string, 0, len(body.Attributes)+len(body.Blocks))
	for name := range body.Attributes {
		names = append(names, name)
	}
	for _, block := range body.Blocks {
		names = append(names, config.NestedType(block))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Argument computes an attribute of a body, or its nested blocks of one type as a tuple of objects.
// Within those, an attribute that fails is a symbol.
func (env Env) Argument(body *hclsyntax.Body, name string) *Value {
	if attribute := body.Attributes[name]; attribute != nil {
		return env.Eval(attribute.Expr)
	}
	var items []*Value
	for _, block := range body.Blocks {
		if config.NestedType(block) != name {
			continue
		}
		if syntax.Iterator(block) == "" {
			items = append(items, env.body(block.Body))
			continue
		}
		inner, unknown := env.Iterate(block)
		made := make([]*Value, 0, len(inner))
		for _, each := range inner {
			for _, content := range block.Body.Blocks {
				made = append(made, each.body(content.Body))
			}
		}
		if unknown != nil {
			return symbol(opLoop, append(append(items, unknown), made...)...)
		}
		items = append(items, made...)
	}
	return Sequence(Tuple, items)
}

func (env Env) body(body *hclsyntax.Body) *Value {
	names := namesIn(body)
	items := make([]*Value, len(names))
	for i, name := range names {
		if items[i] = env.Argument(body, name); items[i].Failed() {
			items[i] = Input("an invalid argument")
		}
	}
	return collection(Object, names, items)
}

// Iterate gives the place of each round of a dynamic block. If the rounds cannot
// be computed, unknown says why, and there is one whose iterator is a symbol.
func (env Env) Iterate(dynamic *hclsyntax.Block) (rounds []Env, unknown *Value) {
	iterator := syntax.Iterator(dynamic)
	source := fail("a dynamic block lacks for_each")
	if forEach := dynamic.Body.Attributes["for_each"]; forEach != nil {
		source = env.Eval(forEach.Expr).spread()
	}
	if !source.IsSequence() && !source.IsMapping() {
		return []Env{env.With(iterator, Input(iterator))}, source
	}
	for i := range source.Len() {
		key, element := source.Entry(i)
		rounds = append(rounds, env.With(iterator, collection(Object, []string{"key", "value"}, []*Value{key, element})))
	}
	return rounds, nil
}
