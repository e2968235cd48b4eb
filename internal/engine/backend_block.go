package engine

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
)

// backendBlock is a backend as init will see it: the block, under the files and pairs of -backend-config.
type backendBlock struct {
	kind          string
	declared      bool // A root need have no block.
	backendConfig []string
	// given holds those of the settings that come from backendConfig.
	settings, given map[string]setting
	workspaces      map[string]setting
	labels          syntax.Expr // Those of a kubernetes backend, or nil.
	// overridden is a setting that the user's own init has got and this one lacks, or "".
	overridden string
	// computed says that a variable or a function gives some setting.
	computed bool
	// readsWorkspace says that a setting depends on its name.
	readsWorkspace bool
	locals         map[string]*hclsyntax.Attribute // Those of the root.
	// earlyVariables says that OpenTofu needs variables before it can read state.
	earlyVariables bool
}

// setting is one of a backend. Only a constant string, number or bool is known.
type setting struct {
	text  string
	known bool
}

// readBackendBlock goes by the disk, since that is what init will see.
func (w Workdir) readBackendBlock(ctx context.Context, backendConfig ...string) (backendBlock, error) {
	module, err := new(config.Loader).Module(w.Dir)
	if err != nil {
		return backendBlock{}, err
	}
	blocks := backendsIn(module, func(f *config.File) bool { return !f.Shadowed })
	if others := backendsIn(module, func(f *config.File) bool { return !f.IsTofu() }); !slices.Equal(blocks, others) {
		reads, err := w.readsTofuFiles(ctx)
		if err != nil {
			return backendBlock{}, err
		}
		if !reads {
			blocks = others
		}
	}
	kind, body := "local", &hclsyntax.Body{}
	if len(blocks) > 1 { // OpenTofu opens the first before it says so.
		return backendBlock{}, &finding.Reason{Code: finding.CodeSyntax, Cause: "this is the root's second backend", Remedy: "keep one", At: finding.At(blocks[1].TypeRange)}
	}
	for _, found := range blocks {
		if kind, body = found.Type, found.Body; kind == "backend" {
			kind = found.Labels[0]
		}
	}
	block := backendBlock{kind: kind, declared: len(blocks) > 0, backendConfig: backendConfig, given: map[string]setting{}, locals: module.Locals}
	block.settings = block.read(body)
	for _, item := range backendConfig {
		if err := block.override(w.Dir, item); err != nil {
			return backendBlock{}, err
		}
	}
	maps.Copy(block.settings, block.given)
	block.earlyVariables = block.computed || module.HasEarlyVariables() || module.HasComputedSource() || module.HasConstVariable()
	return block, nil
}

// backendsIn lists those of the last override file that has any, or else those of the other files.
func backendsIn(module *config.Module, loads func(*config.File) bool) []*hclsyntax.Block {
	in := func(chosen func(*config.File) bool) []*hclsyntax.Block {
		return slices.DeleteFunc(module.Settings(func(f *config.File) bool { return loads(f) && chosen(f) }), func(b *hclsyntax.Block) bool {
			return (b.Type != "backend" || len(b.Labels) != 1) && b.Type != "cloud" && b.Type != "state_store"
		})
	}
	for _, file := range slices.Backward(module.Files) {
		if blocks := in(func(f *config.File) bool { return f == file && f.Override }); len(blocks) > 0 {
			return blocks
		}
	}
	return in(func(f *config.File) bool { return !f.Override })
}

// override applies a KEY=VALUE pair or a file, which init looks for in the folder where it runs.
func (b *backendBlock) override(dir, item string) error {
	if name, value, isPair := strings.Cut(item, "="); isPair {
		if b.given[name] = (setting{value, true}); name == "labels" {
			parsed, _ := syntax.Parse(value) // Init says what is wrong with it.
			b.labels = parsed.Expr
		}
		return nil
	}
	if item == "" { // It stands for no settings.
		return nil
	}
	if !filepath.IsAbs(item) {
		item = filepath.Join(dir, item)
	}
	src, err := config.ReadFile(item)
	if err != nil {
		return err
	}
	body, err := config.ParseBackendConfig(item, src)
	if err == nil {
		maps.Copy(b.given, b.read(body))
	}
	return err
}

// read takes what a body says besides its settings, and returns those.
func (b *backendBlock) read(body *hclsyntax.Body) map[string]setting {
	for _, nested := range body.Blocks {
		if nested.Type == "workspaces" {
			b.workspaces = literals(nested.Body)
			for name, attribute := range nested.Body.Attributes {
				if value, constant := syntax.Literal(attribute.Expr); constant && value.IsNull() {
					delete(b.workspaces, name)
				}
			}
		}
	}
	if labels := body.Attributes["labels"]; labels != nil {
		b.labels = labels.Expr
	}
	b.computed = b.computed || slices.ContainsFunc(syntax.Arguments(body), func(a syntax.Argument) bool {
		return len(a.Expr.Variables()) > 0 || syntax.Contains(a.Expr, func(e syntax.Expr) bool { _, calls := e.(*hclsyntax.FunctionCallExpr); return calls })
	})
	b.readsWorkspace = b.readsWorkspace || slices.ContainsFunc(syntax.Arguments(body), func(a syntax.Argument) bool {
		return dependsOnWorkspace(a.Expr, maps.Clone(b.locals))
	})
	return literals(body)
}

// dependsOnWorkspace follows each of the unread locals once.
func dependsOnWorkspace(e syntax.Expr, unread map[string]*hclsyntax.Attribute) bool {
	return slices.ContainsFunc(e.Variables(), func(t hcl.Traversal) bool {
		for name, local := range unread {
			if syntax.StartsWith(t, "local", name) {
				delete(unread, name)
				return dependsOnWorkspace(local.Expr, unread)
			}
		}
		return t.RootName() == "terraform" || t.RootName() == "tofu"
	})
}

func (b backendBlock) text(name string) string { return b.settings[name].text }

// movesState reports whether the state belongs elsewhere than with no backend at all.
func (b backendBlock) movesState() bool { return b.kind != "local" || len(b.settings) > 0 }

// cloudWorkspace is the one that a cloud block names, or "".
func (b backendBlock) cloudWorkspace() string {
	if b.kind != "cloud" {
		return ""
	}
	return b.workspaces["name"].text
}

// remoteName is that of a remote backend's one workspace.
func (b backendBlock) remoteName() (name setting, set bool) {
	name, set = b.workspaces["name"]
	return name, set && b.kind == "remote"
}

func literals(body *hclsyntax.Body) map[string]setting {
	settings := map[string]setting{}
	for _, nested := range body.Blocks {
		settings[nested.Type] = setting{}
	}
	for name, attribute := range body.Attributes {
		settings[name] = setting{}
		if value, constant := syntax.Literal(attribute.Expr); constant {
			if text, err := convert.Convert(value, cty.String); err == nil && !text.IsNull() {
				settings[name] = setting{text.AsString(), true}
			}
		}
	}
	return settings
}
