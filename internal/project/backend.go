package project

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// pointer is what init has recorded of the backend; Type is "" if it has recorded none.
type pointer struct {
	Type   string                     `json:"type"`
	Config map[string]json.RawMessage `json:"config"`
	// byTerraform is set by a form that OpenTofu does not write.
	byTerraform bool
}

func readPointer(dataDir string) pointer {
	var file struct {
		Lineage string  `json:"lineage"`
		Backend pointer `json:"backend"`
	}
	src, err := config.ReadFile(filepath.Join(dataDir, defaultStateFile))
	if err != nil || json.Unmarshal(src, &file) != nil {
		return pointer{}
	}
	file.Backend.byTerraform = file.Lineage == ""
	return file.Backend
}

// jsonText is a JSON string's content, and "" for anything else.
func jsonText(raw json.RawMessage) (text string) {
	_ = json.Unmarshal(raw, &text)
	return text
}

func (r *Root) pointer() pointer { return readPointer(r.project.dataDir(r.Dir)) }

func (r *Root) isInitialised() bool { return r.Terragrunt || r.pointer().Type != "" }

// backendType is the one that is configured, or else the one that a generated file has left a trace of.
func (r *Root) backendType() string {
	block := r.Tree.Module.Backend
	switch {
	case block == nil:
		return cmp.Or(r.pointer().Type, "local")
	case len(block.Labels) > 0:
		return block.Labels[0]
	}
	return block.Type
}

// localStates lists the state files by workspace, unless only the engine can find the state.
func (r *Root) localStates() (map[string]string, bool) {
	if r.unit != nil {
		return r.unitStates()
	}
	if r.backendType() != "local" {
		return nil, false
	}
	recorded, paths := r.pointer(), map[string]string{"path": defaultStateFile, "workspace_dir": defaultWorkspaceDir}
	for name := range paths {
		text := ""
		if recorded.Type == "local" { // It has -backend-config and variables applied.
			text = jsonText(recorded.Config[name])
		}
		if block := r.Tree.Module.Backend; text == "" && block != nil && block.Body.Attributes[name] != nil {
			var constant bool
			if text, constant = syntax.String(block.Body.Attributes[name].Expr); !constant {
				return nil, false
			}
		}
		if paths[name] = cmp.Or(text, paths[name]); !filepath.IsAbs(paths[name]) {
			paths[name] = filepath.Join(r.Dir, paths[name])
		}
	}
	if r.project.confine(paths["workspace_dir"]) != nil {
		return workspaceFiles(paths["workspace_dir"], ""), true // Reading it gives the refusal.
	}
	return workspaceFiles(paths["path"], paths["workspace_dir"]), true
}

// settingsBlocks lists the blocks inside the root's terraform blocks.
func (r *Root) settingsBlocks() []*hclsyntax.Block {
	var blocks []*hclsyntax.Block
	for _, file := range r.Tree.Module.Files {
		for _, block := range file.Body.Blocks {
			if block.Type == "terraform" && !file.Test {
				blocks = append(blocks, block.Body.Blocks...)
			}
		}
	}
	return blocks
}

func (r *Root) isEncrypted() bool {
	return r.project.options.getenv("TF_ENCRYPTION") != "" ||
		slices.ContainsFunc(r.settingsBlocks(), func(b *hclsyntax.Block) bool { return b.Type == "encryption" })
}

// hasEarlyVariables reports whether OpenTofu needs variables before it can read state.
func (r *Root) hasEarlyVariables() bool {
	return slices.ContainsFunc(r.settingsBlocks(), func(block *hclsyntax.Block) bool {
		return block.Type != "required_providers" && refersTo(block.Body, func(e syntax.Expr) bool { return syntax.Uses(e, "var") || syntax.Uses(e, "local") })
	})
}

func (r *Root) readsWorkspace() bool {
	isWorkspace := func(e syntax.Expr) bool {
		return syntax.Is(e, "terraform", "workspace") || syntax.Is(e, "tofu", "workspace")
	}
	for t := range r.Tree.All() {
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
