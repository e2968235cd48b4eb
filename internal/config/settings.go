package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Settings lists the blocks inside the terraform blocks of some files, with those of override files last.
func (m *Module) Settings(loads func(*File) bool) (blocks []*hclsyntax.Block) {
	for _, overrides := range []bool{false, true} {
		for _, file := range m.Files {
			for _, block := range file.Body.Blocks {
				if block.Type == "terraform" && !file.Test && file.Override == overrides && loads(file) {
					blocks = append(blocks, block.Body.Blocks...)
				}
			}
		}
	}
	return blocks
}

// AllSettings is Settings for the files of both engines.
func (m *Module) AllSettings() []*hclsyntax.Block {
	return m.Settings(func(*File) bool { return true })
}

// IsEncrypted reports whether the module has an encryption block.
func (m *Module) IsEncrypted() bool {
	return slices.ContainsFunc(m.AllSettings(), func(b *hclsyntax.Block) bool { return b.Type == "encryption" })
}

// HasComputedSource reports whether the engines need variables in order to find a module that it calls.
func (m *Module) HasComputedSource() bool {
	return slices.ContainsFunc(m.Ordered, func(b *Block) bool { return b.Addr.Mode == addr.Module && b.Source == "" })
}

// HasConstVariable reports whether Terraform needs variables in any command that loads the module.
func (m *Module) HasConstVariable() bool {
	for _, v := range m.Variables {
		if flag(v.body, "const", false) {
			return true
		}
	}
	return false
}

// HasEarlyVariables reports whether OpenTofu needs variables before it can read state.
func (m *Module) HasEarlyVariables() bool {
	return slices.ContainsFunc(m.AllSettings(), func(block *hclsyntax.Block) bool {
		return block.Type != "required_providers" && slices.ContainsFunc(syntax.Arguments(block.Body), func(a syntax.Argument) bool {
			return syntax.Uses(a.Expr, "var") || syntax.Uses(a.Expr, "local")
		})
	})
}
