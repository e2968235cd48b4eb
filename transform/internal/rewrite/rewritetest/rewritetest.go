// Package rewritetest takes a module through shapes, keys and the rewrite, for tests.
package rewritetest

import (
	"path/filepath"
	"testing"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/key"
	"github.com/tfmod/tfmod/transform/internal/prove"
	"github.com/tfmod/tfmod/transform/internal/rewrite"
	"github.com/tfmod/tfmod/transform/internal/shape"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// Module is a root of one file, with the defaults of its variables.
type Module struct {
	*config.Module
	Families []*shape.Family
	Loose    []shape.Loose

	loader    *config.Loader
	instances trial.ModuleInstances
}

// Load finds the positional blocks in the text of a main.tf.
func Load(t *testing.T, text string) *Module {
	t.Helper()
	dir := matchtest.Write(t, map[string]string{"main.tf": text})
	m := &Module{loader: new(config.Loader)}
	tree, err := m.loader.Tree(dir, filepath.Join(dir, ".terraform"))
	if err != nil {
		t.Fatal(err)
	}
	m.Module, m.instances = tree.Module, trial.ModuleInstances{{Scope: eval.New(tree, eval.Options{}).Root}}
	m.Families, m.Loose = shape.Module(m.Module, &trial.Oracle{Instances: m.instances}, func(f *shape.Family) (*shape.Source, hclgen.Expr) {
		if choice := m.Choose(f); choice != nil {
			return choice.Source, choice.Expr()
		}
		return nil, nil
	})
	return m
}

// Choose is the key of a family, or nil.
func (m *Module) Choose(f *shape.Family) *key.Choice {
	choice, reason := key.Choose(key.Request{
		Module: m.Module, Family: f, Members: f.Members, Instances: m.instances, Sensitive: func(*config.Block, string) bool { return false },
	})
	if reason != nil {
		return nil
	}
	return choice
}

// Rewrite migrates each family that has a key.
func (m *Module) Rewrite(t *testing.T, style rewrite.Style) (*rewrite.Result, []prove.Claim) {
	t.Helper()
	request := rewrite.Request{
		Module:    m.Module,
		Secret:    func(syntax.Expr) (some, all bool) { return false, false },
		Linked:    func(*config.File) bool { return false },
		Unsure:    func(syntax.Expr) bool { return false },
		Ephemeral: func(syntax.Expr) bool { return false },
		Retarget:  func(path addr.Path) (addr.Path, *config.Block) { return path, nil },
		Callee:    func(addr.Block) *config.Module { return nil },
	}
	var claims []prove.Claim
	for _, f := range m.Families {
		choice := m.Choose(f)
		if choice == nil {
			continue
		}
		for _, member := range f.Members {
			request.Targets = append(request.Targets, &rewrite.Target{Member: member, Family: f, Source: choice.Source, Key: choice.Expr(), Style: style})
			claims = append(claims, prove.Claim{Member: member, Key: choice})
		}
	}
	if len(claims) == 0 {
		t.Fatal("no block has a key")
	}
	result, err := rewrite.Module(request)
	if err != nil {
		t.Fatal(err)
	}
	return result, claims
}

// Proven is the text after Rewrite. It fails the test unless the proof accepts it.
func (m *Module) Proven(t *testing.T, style rewrite.Style) string {
	t.Helper()
	result, claims := m.Rewrite(t, style)
	for block, reason := range result.Obstacles {
		t.Fatalf("%s is left: %s", block.Addr, reason.Cause)
	}
	text := string(result.Files[filepath.Join(m.Dir, "main.tf")])
	edited, err := m.loader.Edited(result.Files).Module(m.Dir)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	proof := prove.Module(prove.Request{Old: m.Module, New: edited, Instances: m.instances, Claims: claims, Rekeyed: result.Rekeyed})
	for block, reason := range proof.Refuted {
		t.Fatalf("%s is refuted: %s, in\n%s", block.Addr, reason.Cause, text)
	}
	return text
}
