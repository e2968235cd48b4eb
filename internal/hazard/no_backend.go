package hazard

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
)

// NoBackend returns the rule no-backend for the repository at top: CI applies a root that keeps its
// state in a local file. The CI files are read once, on first need. The rule is safe for concurrent use.
func NoBackend(top string) func(root *config.Tree) []finding.Hazard {
	if resolved, err := filepath.EvalSymlinks(top); err == nil {
		top = resolved
	}
	pipelines := sync.OnceValue(func() []pipeline { return deployingPipelines(top) })
	return func(root *config.Tree) []finding.Hazard {
		m := root.Module
		folder, err := filepath.Rel(top, m.Dir)
		if err != nil || !filepath.IsLocal(folder) || m.Backend != nil || !needsState(m) || neverDeployed(folder) || isTerragruntUnit(m.Dir) {
			return nil
		}
		anchor := settingsBlock(m)
		at := slices.IndexFunc(pipelines(), func(p pipeline) bool { return p.applies(filepath.ToSlash(folder)) })
		if at < 0 || silenced(anchor) {
			return nil
		}
		return []finding.Hazard{{
			Rule:   "no-backend",
			Cause:  fmt.Sprintf("%q applies this root, which has no backend, so each run starts from an empty state and creates everything again", pipelines()[at].name),
			Remedy: "add a backend block, then move the state there with `init -migrate-state`, or import the objects that exist",
			At:     finding.At(anchor.Syntax.TypeRange),
		}}
	}
}

func needsState(m *config.Module) bool {
	return slices.ContainsFunc(m.Ordered, func(b *config.Block) bool { return b.Addr.Mode == addr.Managed || b.Addr.Mode == addr.Module })
}

// neverDeployed knows the folders of examples, tests and modules. A folder "test" is often an environment.
func neverDeployed(folder string) bool {
	names := strings.Split(strings.ToLower(filepath.ToSlash(folder)), "/")
	return names[0] == "test" && len(names) > 1 || slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains([]string{"example", "examples", "sample", "samples", "tests", "testdata", "fixtures", "e2e", "modules"}, name)
	})
}

func isTerragruntUnit(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "terragrunt.hcl"))
	return err == nil
}

// settingsBlock is where a backend belongs: the terraform block, or else the module's first block.
func settingsBlock(m *config.Module) *config.Block {
	for _, file := range m.Files {
		for _, block := range file.Body.Blocks {
			if block.Type == "terraform" && !file.Test && !file.Shadowed {
				return &config.Block{File: file, Syntax: block, Body: block.Body}
			}
		}
	}
	return m.Ordered[0]
}
