package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// Context says what the engines allow where an expression stands.
type Context uint8

// The contexts.
const (
	// AnyExpression is the ordinary one.
	AnyExpression Context = iota
	// NoReference holds names or constants, and nothing that is read from the module.
	NoReference
	// DependsOn lists blocks. An instance's key must be a literal, and has no effect.
	DependsOn
	// OwnKey lists instances, each picked by a literal, count.index or each.key.
	OwnKey
	// ImportTarget names an instance. Terraform takes a literal, each.key or each.value as its key; OpenTofu any expression.
	ImportTarget
	// TestAddress names instances by literals. One that no longer exists may be ignored in silence.
	TestAddress
	// ProviderKey names providers. In OpenTofu any expression can pick an instance of one.
	ProviderKey
	// OnDestroy runs when the configuration may be gone, and so can read only self, count.index and each.key.
	OnDestroy
	// Unknown is in a block, or a part of lifecycle, that no engine had when this table was written.
	Unknown
)

// contexts is the table of all that is not ordinary. The first row that matches decides.
var contexts = []struct {
	// blocks has the types of top-level block, in the nested block right around the attribute, and names
	// the attribute. Nil matches any, and the nested block "" is the top-level block itself.
	blocks, in, names []string
	context           Context
}{
	{[]string{"locals", "variables"}, nil, nil, AnyExpression},
	{[]string{"moved", "removed", "terraform"}, nil, nil, NoReference},
	{[]string{"variable"}, []string{""}, nil, NoReference},
	{nil, []string{"", "data"}, []string{"depends_on"}, DependsOn},
	{[]string{"resource", "data", "ephemeral", "action", "import", "check"}, []string{"", "data"}, []string{"provider"}, ProviderKey},
	{[]string{"module", "run"}, []string{""}, []string{"providers"}, ProviderKey},
	{[]string{"import"}, []string{""}, []string{"to"}, ImportTarget},
	{testBlocks, []string{"variables"}, nil, AnyExpression},
	{testBlocks, nil, []string{"target", "replace", "expect_failures"}, TestAddress},
	{nil, []string{"lifecycle"}, []string{"ignore_changes"}, NoReference},
	{nil, []string{"lifecycle"}, []string{"replace_triggered_by"}, OwnKey},
	{nil, []string{"lifecycle"}, []string{"create_before_destroy", "prevent_destroy", "destroy", "enabled"}, AnyExpression},
	{[]string{"resource"}, []string{"action_trigger"}, []string{"actions"}, OwnKey},
	{[]string{"resource"}, []string{"action_trigger"}, []string{"events"}, NoReference},
}

var (
	testBlocks      = []string{"run", "test", "mock_provider", "mock_resource", "mock_data", "override_resource", "override_data", "override_module"}
	knownBlocks     = slices.Concat(testBlocks, []string{"resource", "data", "ephemeral", "action", "module", "output", "variable", "provider", "import", "check"})
	lifecycleBlocks = []string{"precondition", "postcondition", "action_trigger"}
)

// ContextOf is the context of an attribute within a top-level block.
func ContextOf(block *hclsyntax.Block, argument syntax.Argument) Context {
	in := ""
	if n := len(argument.Within); n > 0 {
		in = argument.Within[n-1].Type
	}
	matches := func(wanted []string, name string) bool { return wanted == nil || slices.Contains(wanted, name) }
	for _, row := range contexts {
		if matches(row.blocks, block.Type) && matches(row.in, in) && matches(row.names, argument.Name) {
			return row.context
		}
	}
	switch {
	case !slices.Contains(knownBlocks, block.Type):
		return Unknown
	case len(argument.Within) == 0:
		return AnyExpression
	case argument.Within[0].Type == "lifecycle" && !slices.Contains(lifecycleBlocks, in):
		return Unknown
	case runsOnDestroy(argument.Within[0]), argument.Within[0].Type == "connection" && slices.ContainsFunc(block.Body.Blocks, runsOnDestroy):
		return OnDestroy
	}
	return AnyExpression
}

func runsOnDestroy(b *hclsyntax.Block) bool {
	when := b.Body.Attributes["when"]
	if b.Type != "provisioner" || when == nil {
		return false
	}
	quoted, _ := syntax.String(when.Expr)
	return quoted == "destroy" || syntax.Is(when.Expr, "destroy")
}

// Values lists the parts of an attribute's expression from which the engines read references.
func (c Context) Values(e syntax.Expr) []syntax.Expr {
	if c == NoReference {
		return nil
	}
	if c != ProviderKey {
		return []syntax.Expr{e}
	}
	var keys []syntax.Expr
	syntax.Inspect(e, func(part syntax.Expr) bool {
		instance, picks := part.(*hclsyntax.IndexExpr)
		if picks {
			keys = append(keys, instance.Key)
		}
		return !picks
	})
	return keys
}

// Arguments lists the attributes of a block that hold references, each with only the parts that do.
func (b *Block) Arguments() []syntax.Argument {
	var arguments []syntax.Argument
	for _, argument := range syntax.Arguments(b.Body) {
		for _, value := range ContextOf(b.Syntax, argument).Values(argument.Expr) {
			if value != argument.Expr {
				part := *argument.Attribute
				part.Expr, argument.Attribute = value, &part
			}
			arguments = append(arguments, argument)
		}
	}
	return arguments
}
