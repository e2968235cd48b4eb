package engine

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/syntax"
)

// A terraform_remote_state data source opens a state as init does, whatever -lock says, and only the plan knows which.
// So one that could create or lock a state is overridden: it reads a snapshot of the outputs that the last apply got
// with the same settings. The plan itself computes the snapshot's name.

const (
	remoteState  = "terraform_remote_state"
	snapshotDir  = "snapshots"
	snapshotFile = "~tfmod_snapshots_override.tf"
	override     = `data "terraform_remote_state" %s {
  backend   = "local"
  workspace = "default"
  config = {
    path = format("%%s/%%s", %s, sha256(jsonencode([
      %s,
      coalesce(%s, "default"),
      { for name, value in merge({}, %s) : name => value if !can(regex(%s, name)) },
    ])))
  }
}
`
	encryptionOverride = `terraform {
  encryption {
    method "unencrypted" "tfmod" {}
    remote_state_data_sources {
      %s
    }
  }
}
`
)

// withSnapshots overrides the data sources in the very files that the plan will load, while it runs.
func (w Workdir) withSnapshots(ctx context.Context, plan func() ([]byte, error)) ([]byte, error) {
	overrides, names, err := w.overrides(ctx)
	if err != nil {
		return nil, err
	}
	for dir, text := range overrides {
		file := filepath.Join(dir, snapshotFile)
		defer func() { _ = os.Remove(file) }() // The rewrite may need another.
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return nil, FileError(file, err)
		}
	}
	output, err := plan()
	if err != nil && len(names) > 0 && strings.Contains(err.Error(), "Unable to find remote state") {
		slices.Sort(names)
		return nil, w.noPlan(fmt.Sprintf("no apply has read %s with these settings, and a plan would create its state if that is missing", strings.Join(slices.Compact(names), " or ")))
	}
	return output, err
}

// overrides gives the text of an override file by folder, and the names of the data sources in them.
func (w Workdir) overrides(ctx context.Context) (texts map[string]string, names []string, err error) {
	// The engine's own record tells which folders it loads, whatever links and expressions lead there.
	dirs := []string{w.Dir}
	for _, installed := range config.InstalledModules(w.Dir, w.DataDir) {
		dirs = append(dirs, paths.Resolve("", installed.Dir))
	}
	slices.Sort(dirs)
	loader, texts := new(config.Loader), map[string]string{}
	for _, dir := range slices.Compact(dirs) {
		module, err := loader.Module(dir)
		if err != nil {
			return nil, nil, err
		}
		blocks, err := w.toOverride(ctx, module)
		if err != nil {
			return nil, nil, err
		}
		if len(blocks) > 0 && !paths.Within(w.Scratch, dir) {
			return nil, nil, w.noPlan(fmt.Sprintf("a %s in %s, which is outside tfmod's copy, might create a state", remoteState, dir))
		}
		for _, block := range blocks {
			names = append(names, block.Addr.String())
			texts[dir] += fmt.Sprintf(override, addr.Quote(block.Addr.Name), addr.Quote(filepath.Join(w.Scratch, snapshotDir)),
				argument(module, block.Body, "backend"), argument(module, block.Body, "workspace"), argument(module, block.Body, "config"), addr.Quote(credential.String()))
		}
	}
	root, _ := loader.Module(w.Dir) // It has loaded above.
	if fallbacks := unencryptedFallbacks(root, w.getenv("TF_ENCRYPTION")); len(names) > 0 && fallbacks != "" {
		texts[w.Dir] += fmt.Sprintf(encryptionOverride, fallbacks)
	}
	return texts, names, nil
}

func argument(module *config.Module, body *hclsyntax.Body, name string) string {
	if attribute := body.Attributes[name]; attribute != nil {
		return "(" + module.Text(attribute.Expr) + "\n)"
	}
	return "null"
}

// unencryptedFallbacks lets the data sources for which OpenTofu decrypts a state read a snapshot too.
func unencryptedFallbacks(root *config.Module, fromEnvironment string) string {
	fallbacks := map[string]string{}
	add := func(encryption *hclsyntax.Body, textOf func(syntax.Expr) string) {
		for _, sources := range encryption.Blocks {
			for _, target := range sources.Body.Blocks {
				if method := target.Body.Attributes["method"]; sources.Type == "remote_state_data_sources" && method != nil {
					header := target.Type
					for _, label := range target.Labels {
						header += " " + addr.Quote(label)
					}
					fallbacks[header] = fmt.Sprintf("%s {\nmethod = %s\nfallback { method = method.unencrypted.tfmod }\n}\n", header, textOf(method.Expr))
				}
			}
		}
	}
	for _, encryption := range root.AllSettings() {
		add(encryption.Body, root.Text)
	}
	if body, err := config.ParseBody("", []byte(fromEnvironment)); err == nil {
		add(body, func(e syntax.Expr) string { return string(e.Range().SliceBytes([]byte(fromEnvironment))) })
	}
	return strings.Join(slices.Sorted(maps.Values(fallbacks)), "")
}

// toOverride lists a module's data sources whose backend or workspace is not plainly harmless.
func (w Workdir) toOverride(ctx context.Context, module *config.Module) (blocks []*config.Block, err error) {
	readsTofuFiles := func() bool { reads, _ := w.readsTofuFiles(ctx); return reads } // If that is not known, no plan is made.
	for _, file := range module.Files {
		switch {
		case !bytes.Contains(file.Src, []byte(remoteState)):
		case (file.Shadowed || file.IsTofu()) && !readsTofuFiles():
			return nil, w.noPlan(fmt.Sprintf("only one of the engines reads %s, and a %s there might create a state", file.Name, remoteState))
		case file.Override && file.Name > snapshotFile:
			return nil, w.noPlan(fmt.Sprintf("%s would override tfmod's own file, and a %s there might create a state", file.Name, remoteState))
		}
	}
	for _, address := range slices.SortedFunc(maps.Keys(module.Blocks), addr.Block.Compare) {
		switch block := module.Blocks[address]; {
		case !isRemoteState(address):
		case block.Body.Attributes["_"] != nil || len(syntax.Blocks(block.Body, "_")) > 0: // The engines merge it into the arguments.
			return nil, w.noPlan(fmt.Sprintf("%s has a block named _, by which it might create a state", address))
		case isHarmless(block):
		case !slices.Contains(module.Ordered, block):
			return nil, w.noPlan(fmt.Sprintf("%s in a check block might create a state", address))
		default:
			blocks = append(blocks, block)
		}
	}
	return blocks, nil
}

func isHarmless(block *config.Block) bool {
	text := func(name, otherwise string) string {
		if attribute := block.Body.Attributes[name]; attribute != nil {
			otherwise, _ = syntax.String(attribute.Expr)
		}
		return otherwise
	}
	return !InitMayCreate(text("backend", "")) && text("workspace", DefaultWorkspace) == DefaultWorkspace
}

func (w Workdir) noPlan(why string) error {
	return &finding.Reason{Code: finding.CodeWouldWrite, Cause: "no plan was made: " + why, Remedy: "leave out --verify, and plan the rewrite yourself", At: finding.Location{File: w.Dir}}
}
