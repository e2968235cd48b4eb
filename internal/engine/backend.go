package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/project/variables"
	"github.com/tfmod/tfmod/internal/syntax"
)

// traits say what a backend writes when it is only asked to read.
type traits struct {
	// createsDefault: it lists "default" with or without state, and creates that state when it is opened.
	// Every backend does so for a named workspace, but lists only those that exist.
	createsDefault bool
	// createsOnInit: init creates a workspace or a table that no listing could have shown to be missing.
	createsOnInit bool
}

var backends = map[string]traits{
	"local": {}, "http": {}, "s3": {}, "cos": {}, "oss": {}, "oci": {}, "consul": {},
	"gcs": {createsDefault: true}, "kubernetes": {createsDefault: true}, "azurerm": {createsDefault: true},
	"pg": {createsOnInit: true}, "cloud": {createsOnInit: true}, "remote": {createsOnInit: true},
}

// traitsOf expects the worst of a backend that it does not know.
func traitsOf(backend string) traits {
	if t, known := backends[backend]; known {
		return t
	}
	return traits{createsDefault: true, createsOnInit: true}
}

// InitMayCreate reports whether initialising a backend of this type can create something in it.
func InitMayCreate(backend string) bool {
	t := traitsOf(backend)
	return t.createsDefault || t.createsOnInit
}

// backendBlock is the backend that the files in a folder configure.
type backendBlock struct {
	kind string
	body *hclsyntax.Body
	// earlyVariables says that OpenTofu needs variables before it can read state.
	earlyVariables bool
}

// readBackendBlock goes by the disk, since that is what init will see.
func (w Workdir) readBackendBlock(ctx context.Context) (backendBlock, error) {
	module, err := new(config.Loader).Module(w.Dir)
	if err != nil {
		return backendBlock{}, err
	}
	block := blockIn(module, func(f *config.File) bool { return !f.Shadowed })
	if other := blockIn(module, func(f *config.File) bool { return !f.IsTofu() }); other.body.SrcRange != block.body.SrcRange {
		isTofu, _, err := w.version(ctx)
		if err != nil {
			return backendBlock{}, err
		}
		if !isTofu {
			block = other
		}
	}
	block.earlyVariables = module.HasEarlyVariables() || module.HasComputedSource()
	return block, nil
}

func blockIn(module *config.Module, loads func(*config.File) bool) backendBlock {
	found := backendBlock{kind: "local", body: &hclsyntax.Body{}}
	for _, block := range module.Settings(loads) {
		switch {
		case block.Type == "backend" && len(block.Labels) == 1:
			found = backendBlock{kind: block.Labels[0], body: block.Body}
		case block.Type == "cloud" || block.Type == "state_store":
			found = backendBlock{kind: block.Type, body: block.Body}
		}
	}
	return found
}

func (b backendBlock) isComputed() bool {
	return slices.ContainsFunc(syntax.Arguments(b.body), func(a syntax.Argument) bool {
		return len(a.Expr.Variables()) > 0 || syntax.Contains(a.Expr, func(e syntax.Expr) bool { _, calls := e.(*hclsyntax.FunctionCallExpr); return calls })
	})
}

// movesState reports whether the state belongs elsewhere than with no backend at all.
func (b backendBlock) movesState(backendConfig []string) bool {
	return b.kind != "local" || len(b.body.Attributes)+len(backendConfig) > 0
}

// cloudWorkspaces has the settings by which a cloud block finds its workspaces.
func (b backendBlock) cloudWorkspaces() map[string]setting {
	if b.kind != "cloud" {
		return nil
	}
	return workspacesIn(b.body)
}

// remotePrefix is that of a remote backend's workspaces, or "".
func (b backendBlock) remotePrefix(backendConfig []string) string {
	prefix := workspacesIn(b.body)["prefix"].text
	for _, file := range backendConfig {
		src, _ := config.ReadFile(file) // A KEY=VALUE pair cannot set it.
		if body, err := config.ParseBody(file, src); err == nil {
			prefix = cmp.Or(workspacesIn(body)["prefix"].text, prefix)
		}
	}
	return prefix
}

func workspacesIn(body *hclsyntax.Body) map[string]setting {
	for _, nested := range body.Blocks {
		if nested.Type == "workspaces" {
			return literals(nested.Body)
		}
	}
	return nil
}

// cloudWorkspace is the one that a cloud block names, or "".
func (b backendBlock) cloudWorkspace() string { return b.cloudWorkspaces()["name"].text }

// setting is one of a backend. Only a constant string, number or bool is known.
type setting struct {
	text  string
	known bool
}

// settings lays the files and KEY=VALUE pairs of -backend-config over the block.
func (b backendBlock) settings(backendConfig []string) (given, all map[string]setting, err error) {
	given, all = map[string]setting{}, literals(b.body)
	for _, item := range backendConfig {
		if name, value, isPair := strings.Cut(item, "="); isPair {
			given[name] = setting{value, true}
			continue
		}
		values, err := (&variables.Files{Read: config.ReadFile}).Values(item)
		if err != nil {
			return nil, nil, err
		}
		for name, value := range values {
			given[name] = settingOf(value)
		}
	}
	maps.Copy(all, given)
	return given, all, nil
}

func literals(body *hclsyntax.Body) map[string]setting {
	settings := map[string]setting{}
	for _, nested := range body.Blocks {
		settings[nested.Type] = setting{}
	}
	for name, attribute := range body.Attributes {
		settings[name] = setting{}
		if value, constant := syntax.Literal(attribute.Expr); constant {
			settings[name] = settingOf(value)
		}
	}
	return settings
}

func settingOf(value cty.Value) setting {
	text, err := convert.Convert(value, cty.String)
	if err != nil || text.IsNull() {
		return setting{}
	}
	return setting{text.AsString(), true}
}
