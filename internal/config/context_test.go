package config

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// The context of the attribute whose value is "here".
func TestContextOf(t *testing.T) {
	for source, want := range map[string]Context{
		"resource a b {\n input = here\n}":                                                            AnyExpression,
		"locals {\n depends_on = here\n}":                                                             AnyExpression,
		"resource a b {\n rule {\n provider = here\n}\n}":                                             AnyExpression,
		"variable a {\n validation {\n condition = here\n}\n}":                                        AnyExpression,
		"run a {\n variables {\n target = here\n}\n}":                                                 AnyExpression,
		"variable a {\n default = here\n}":                                                            NoReference,
		"moved {\n to = here\n}":                                                                      NoReference,
		"resource a b {\n lifecycle {\n ignore_changes = here\n}\n}":                                  NoReference,
		"check a {\n data b c {\n depends_on = here\n}\n}":                                            DependsOn,
		"module a {\n providers = here\n}":                                                            ProviderKey,
		"import {\n to = here\n}":                                                                     ImportTarget,
		"override_resource {\n target = here\n}":                                                      TestAddress,
		"resource a b {\n lifecycle {\n replace_triggered_by = here\n}\n}":                            OwnKey,
		"resource a b {\n lifecycle {\n action_trigger {\n actions = here\n}\n}\n}":                   OwnKey,
		"resource a b {\n provisioner c {\n when = destroy\n command = here\n}\n}":                    OnDestroy,
		"resource a b {\n connection {\n host = here\n}\n provisioner c {\n when = \"destroy\"\n}\n}": OnDestroy,
		"resource a b {\n lifecycle {\n novelty = here\n}\n}":                                         Unknown,
		"novelty a {\n input = here\n}":                                                               Unknown,
	} {
		file, diagnostics := hclsyntax.ParseConfig([]byte(source), "main.tf", hcl.InitialPos)
		if diagnostics.HasErrors() {
			t.Fatal(diagnostics)
		}
		block, got := file.Body.(*hclsyntax.Body).Blocks[0], Unknown+1
		for _, argument := range syntax.Arguments(block.Body) {
			if syntax.Is(argument.Expr, "here") {
				got = ContextOf(block, argument)
			}
		}
		if got != want {
			t.Errorf("got %d, want %d:\n%s", got, want, source)
		}
	}
}
