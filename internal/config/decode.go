package config

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/terraform-config-inspect/tfconfig"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
)

var (
	blockModes  = map[string]addr.Mode{"resource": addr.Managed, "data": addr.Data, "ephemeral": addr.Ephemeral, "module": addr.Module}
	labelCounts = map[string]int{"resource": 2, "data": 2, "ephemeral": 2, "module": 1, "variable": 1, "output": 1}
)

// AddressOf names the resource, data source or module call that a top-level block declares.
func AddressOf(block *hclsyntax.Block) (addr.Block, bool) {
	mode, ok := blockModes[block.Type]
	switch {
	case !ok || len(block.Labels) != labelCounts[block.Type]:
		return addr.Block{}, false
	case mode == addr.Module:
		return addr.Call(block.Labels[0]), true
	}
	return addr.Block{Mode: mode, Type: block.Labels[0], Name: block.Labels[1]}, true
}

func decodeModule(dir string, files []*File) (*Module, error) {
	m := &Module{
		Dir: dir, Files: files, Variables: map[string]*Variable{}, Locals: map[string]*hclsyntax.Attribute{},
		Outputs: map[string]*Output{}, Blocks: map[addr.Block]*Block{},
	}
	inventory := &hclsyntax.Body{}
	for _, overrides := range []bool{false, true} {
		for _, file := range files {
			if file.Test || file.Shadowed || file.Override != overrides {
				continue
			}
			for _, block := range file.Body.Blocks {
				if err := m.declare(file, block); err != nil {
					return nil, err
				}
				if block.Type == "terraform" {
					// An override file replaces the constraints of the others.
					if file.Override && block.Body.Attributes["required_version"] != nil {
						inventory.Blocks = nil
					}
					inventory.Blocks = append(inventory.Blocks, withAttribute(block, block.Body, "required_version"))
				}
			}
		}
	}
	m.takeInventory(inventory)
	return m, nil
}

// takeInventory reads module sources and version constraints. The library is given only
// those arguments: it would evaluate and copy every variable's default too.
func (m *Module) takeInventory(body *hclsyntax.Body) {
	for _, block := range m.Ordered {
		block.Count, block.ForEach = block.Body.Attributes["count"], block.Body.Attributes["for_each"]
		if block.Addr.Mode == addr.Module {
			body.Blocks = append(body.Blocks, withAttribute(block.Syntax, block.Body, "source"))
		}
	}
	inventory := tfconfig.NewModule(m.Dir)
	_ = tfconfig.LoadModuleFromFile(&hcl.File{Body: body}, inventory) // What it cannot read stays empty.
	m.RequiredCore = inventory.RequiredCore
	for name, call := range inventory.ModuleCalls {
		m.Blocks[addr.Call(name)].Source = call.Source
	}
	for _, block := range m.Ordered {
		if block.Addr.Mode == addr.Module && block.Source == "" {
			if pieces := m.KnownText(block, "source"); len(pieces) == 1 { // OpenTofu allows locals.
				block.Source = pieces[0]
			}
		}
	}
}

// withAttribute is a block that holds nothing but one constant attribute of body.
func withAttribute(block *hclsyntax.Block, body *hclsyntax.Body, name string) *hclsyntax.Block {
	slim := *block
	slim.Body = &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	if attribute := body.Attributes[name]; attribute != nil {
		if _, constant := syntax.String(attribute.Expr); constant {
			slim.Body.Attributes[name] = attribute
		}
	}
	return &slim
}

func invalid(at hcl.Range, format string, args ...any) error {
	return &finding.Reason{Code: finding.CodeInvalidConfiguration, Cause: fmt.Sprintf(format, args...), Remedy: "fix it; `tofu validate` gives the details", At: finding.At(at)}
}

func (m *Module) declare(file *File, block *hclsyntax.Block) error {
	if want, ok := labelCounts[block.Type]; ok && len(block.Labels) != want {
		return invalid(block.TypeRange, "a %s block takes %d labels", block.Type, want)
	}
	if address, ok := AddressOf(block); ok {
		return m.declareBlock(address, file, block)
	}
	switch block.Type {
	case "variable":
		return m.declareVariable(file, block)
	case "output":
		body := block.Body
		if earlier := m.Outputs[block.Labels[0]]; earlier != nil {
			body = merge(earlier.Body, body)
		}
		m.Outputs[block.Labels[0]] = &Output{Body: body, Sensitive: flag(body, "sensitive", false), Ephemeral: flag(body, "ephemeral", false)}
	case "locals":
		for _, local := range syntax.Attributes(block.Body) {
			if m.Locals[local.Name] != nil && !file.Override {
				return invalid(local.NameRange, "local.%s is declared twice", local.Name)
			}
			m.Locals[local.Name] = local
		}
	case "check":
		for _, scoped := range block.Body.Blocks {
			if address, ok := AddressOf(scoped); ok && m.Blocks[address] == nil {
				m.Blocks[address] = &Block{Addr: address, File: file, Syntax: scoped, Body: scoped.Body}
			}
		}
	case "moved":
		return m.declareMoved(file, block)
	case "provider":
		m.HasProvider = m.HasProvider || len(block.Body.Attributes)+len(block.Body.Blocks) > 0 &&
			(len(block.Body.Attributes) != 1 || block.Body.Attributes["alias"] == nil)
	case "terraform":
		for _, setting := range block.Body.Blocks {
			if setting.Type == "backend" || setting.Type == "cloud" {
				m.Backend = setting
			}
		}
	}
	return nil
}

func (m *Module) declareBlock(address addr.Block, file *File, block *hclsyntax.Block) error {
	earlier := m.Blocks[address]
	switch {
	case earlier == nil:
		m.Blocks[address] = &Block{Addr: address, File: file, Syntax: block, Body: block.Body}
		m.Ordered = append(m.Ordered, m.Blocks[address])
	case file.Override:
		earlier.Body = merge(earlier.Body, block.Body)
	default:
		return invalid(block.TypeRange, "%s is declared twice", address)
	}
	return nil
}

func (m *Module) declareMoved(file *File, block *hclsyntax.Block) error {
	var ends [2]addr.Path
	for i, name := range []string{"from", "to"} {
		attribute := block.Body.Attributes[name]
		if attribute == nil {
			return invalid(block.TypeRange, "a moved block needs %s", name)
		}
		path, err := addr.FromTraversal(syntax.Traversal(attribute.Expr))
		if err != nil || len(path) == 0 {
			return invalid(attribute.SrcRange, "%s is not an address with literal keys", name)
		}
		ends[i] = path
	}
	m.Moved = append(m.Moved, Moved{From: ends[0], To: ends[1], File: file, Syntax: block})
	return nil
}

// NestedType is the type of the blocks that a nested block makes.
func NestedType(block *hclsyntax.Block) string {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		return block.Labels[0]
	}
	return block.Type
}

// merge applies an override: arguments replace arguments, and blocks all blocks of their type but lifecycle.
func merge(base, override *hclsyntax.Body) *hclsyntax.Body {
	merged := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: base.SrcRange}
	maps.Copy(merged.Attributes, base.Attributes)
	maps.Copy(merged.Attributes, override.Attributes)
	for _, block := range base.Blocks {
		replaced := slices.ContainsFunc(override.Blocks, func(b *hclsyntax.Block) bool { return NestedType(b) == NestedType(block) })
		if !replaced || block.Type == "lifecycle" {
			merged.Blocks = append(merged.Blocks, block)
		}
	}
	merged.Blocks = append(merged.Blocks, override.Blocks...)
	return merged
}

func flag(body *hclsyntax.Body, name string, otherwise bool) bool {
	if attribute := body.Attributes[name]; attribute != nil {
		if v, ok := syntax.Literal(attribute.Expr); ok {
			return v.RawEquals(cty.True) || v.RawEquals(cty.StringVal("true"))
		}
	}
	return otherwise
}
