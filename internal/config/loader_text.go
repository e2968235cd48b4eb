package config

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// ParseBody parses HCL that is no part of a module, such as settings or a Terragrunt file.
func ParseBody(path string, src []byte) (*hclsyntax.Body, error) {
	if err := CheckText(path, src); err != nil {
		return nil, err
	}
	file, diags := hclsyntax.ParseConfig(src, path, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, cmp.Or(CheckLineEnds(path, src), SyntaxError(path, diags))
	}
	return file.Body.(*hclsyntax.Body), nil
}

// ParseBackendConfig parses a file for -backend-config, which has the syntax of a backend block's body.
func ParseBackendConfig(path string, src []byte) (*hclsyntax.Body, error) {
	if !strings.HasSuffix(path, ".json") {
		return ParseBody(path, src)
	}
	if err := checkText(path, src, true); err != nil {
		return nil, err
	}
	content := &Content{Path: path, Src: src, JSON: true}
	err := content.parseJSON("backend")
	return content.Body, err
}

// IsAutomaticVarFile reports whether an engine loads a var file of this name unasked.
func IsAutomaticVarFile(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	return name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
}
