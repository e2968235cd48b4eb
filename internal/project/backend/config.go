// Package backend works out where a root keeps its state, as far as that takes no engine.
package backend

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Type is the backend that a root configures, or else the one that a generated file has left a trace of.
func Type(module *config.Module, recorded engine.Pointer) string {
	switch block := module.Backend; {
	case block == nil:
		return cmp.Or(recorded.Type, "local")
	case len(block.Labels) > 0:
		return block.Labels[0]
	default:
		return block.Type
	}
}

// Settings are the strings that -backend-config adds to a backend block. Those of its workspaces block are called workspaces.NAME.
type Settings map[string]string

// computed stands for an expression, which OpenTofu allows there. It equals no setting.
const computed = "\x00"

// ReadSettings takes files and KEY=VALUE pairs. A file with other blocks than a backend's has no settings.
func ReadSettings(read func(path string) ([]byte, error), items ...string) (Settings, error) {
	settings := Settings{}
	for _, item := range items {
		if name, value, ok := strings.Cut(item, "="); ok {
			settings[name] = value
			continue
		}
		src, err := read(item)
		if err != nil {
			return settings, err
		}
		body, err := config.ParseBackendConfig(item, src)
		if err != nil {
			return settings, err
		}
		if slices.ContainsFunc(body.Blocks, func(b *hclsyntax.Block) bool { return b.Type != "workspaces" }) {
			continue
		}
		settings.add("", body)
		for _, block := range body.Blocks {
			settings.add("workspaces.", block.Body)
		}
	}
	return settings, nil
}

func (s Settings) add(prefix string, body *hclsyntax.Body) {
	for name, attribute := range body.Attributes {
		switch syntax.Bare(attribute.Expr).(type) {
		case *hclsyntax.ObjectConsExpr, *hclsyntax.TupleConsExpr:
		default:
			if text, isString := syntax.String(attribute.Expr); isString {
				s[prefix+name] = text
			} else if _, constant := syntax.Literal(attribute.Expr); !constant {
				s[prefix+name] = computed
			}
		}
	}
}

// Recorded are the settings that init was given, with its variables applied.
func Recorded(pointer engine.Pointer) Settings {
	name, prefix := pointer.RemoteWorkspaces()
	settings := Settings{"workspaces.name": name, "workspaces.prefix": prefix}
	for name := range pointer.Config {
		settings[name] = pointer.Text(name)
	}
	return settings
}

// Within reports whether other has all of these settings, with the same values.
func (s Settings) Within(other Settings) bool {
	for name, value := range s {
		if other[name] != value {
			return false
		}
	}
	return true
}

// Secrets lists the values that an engine's error must not pass on.
func (s Settings) Secrets() []string {
	var secrets []string
	for name, value := range s {
		if secret.Named(name) || strings.HasSuffix(name, "credentials") || name == "conn_str" {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// WrittenSecrets lists those in the root's terraform blocks.
func WrittenSecrets(module *config.Module) []string {
	var secrets []string
	for _, block := range module.AllSettings() {
		for _, argument := range syntax.Arguments(block.Body) {
			text, _ := syntax.String(argument.Expr)
			secrets = append(secrets, Settings{argument.Name: text}.Secrets()...)
		}
	}
	return secrets
}

// ReadsWorkspace reports whether any module of a root mentions terraform.workspace.
func ReadsWorkspace(root *config.Tree) bool {
	isWorkspace := func(e syntax.Expr) bool {
		return syntax.Is(e, "terraform", "workspace") || syntax.Is(e, "tofu", "workspace")
	}
	for t := range root.All() {
		for _, file := range t.Module.Files {
			if refersTo(file.Body, func(e syntax.Expr) bool { return syntax.Contains(e, isWorkspace) }) {
				return true
			}
		}
	}
	return false
}

func refersTo(body *hclsyntax.Body, match func(syntax.Expr) bool) bool {
	for _, attribute := range body.Attributes {
		if match(attribute.Expr) {
			return true
		}
	}
	return slices.ContainsFunc(body.Blocks, func(b *hclsyntax.Block) bool { return refersTo(b.Body, match) })
}
