package config

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/finding"
)

const maxModuleCalls = 10_000

// Tree is a module as one root reaches it, with the modules that it calls.
type Tree struct {
	Module *Module
	Parent *Tree
	Call   *Block    // In the parent; nil at the root.
	Path   addr.Path // Without keys.
	// Children is by call name. A remote module that is not installed has no entry.
	Children map[string]*Tree
	// ReadOnly marks an installed remote module and all below it.
	ReadOnly bool
	// Outdated names the calls for which another source or version is installed. They have no child.
	Outdated []string
}

// All visits t and every module below it, parents first, in source order.
func (t *Tree) All() iter.Seq[*Tree] {
	return func(yield func(*Tree) bool) { t.walk(yield) }
}

func (t *Tree) walk(yield func(*Tree) bool) bool {
	if !yield(t) {
		return false
	}
	for _, block := range t.Module.Ordered {
		if child := t.Child(block.Addr); child != nil && !child.walk(yield) {
			return false
		}
	}
	return true
}

// Child is the module that a block calls, or nil.
func (t *Tree) Child(call addr.Block) *Tree {
	if call.Mode != addr.Module {
		return nil
	}
	return t.Children[call.Name]
}

// Descend follows the module steps of a path, and returns nil if one is not loaded.
func (t *Tree) Descend(path addr.Path) *Tree {
	for _, step := range path {
		if t = t.Child(step.Block); t == nil {
			return nil
		}
	}
	return t
}

// LocalSource is the folder that a call with a local source names, or "".
func (m *Module) LocalSource(call *Block) string {
	source := strings.ReplaceAll(call.Source, `\`, "/")
	if strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") {
		return filepath.Join(m.Dir, filepath.FromSlash(source))
	}
	return ""
}

// Tree loads the root in dir with its local modules, and the remote ones that init has
// installed in dataDir (usually dir/.terraform). An error is a *finding.Reason.
func (l *Loader) Tree(dir, dataDir string) (*Tree, error) {
	return l.TreeWith(dir, InstalledModules(dir, dataDir))
}

// TreeWith is Tree for a root whose modules were installed from a copy of it.
func (l *Loader) TreeWith(dir string, installed map[string]Installed) (*Tree, error) {
	module, err := l.Module(dir)
	if err != nil {
		return nil, err
	}
	root := &Tree{Module: module}
	b := treeBuilder{loader: l, installed: installed}
	return root, b.expand(root, "")
}

// Retree is t with its modules as this loader sees them.
func (l *Loader) Retree(t, parent *Tree) (*Tree, error) {
	module, err := l.Module(t.Module.Dir)
	if err != nil {
		return nil, err
	}
	copied := &Tree{Module: module, Parent: parent, Path: t.Path, ReadOnly: t.ReadOnly, Outdated: t.Outdated, Children: map[string]*Tree{}}
	if parent != nil {
		copied.Call = parent.Module.Blocks[t.Call.Addr]
	}
	for name, child := range t.Children {
		if copied.Children[name], err = l.Retree(child, copied); err != nil {
			return nil, err
		}
	}
	return copied, nil
}

type treeBuilder struct {
	loader    *Loader
	installed map[string]Installed
	calls     int
}

func (b *treeBuilder) expand(t *Tree, key string) error {
	t.Children = map[string]*Tree{}
	for _, call := range t.Module.Ordered {
		if call.Addr.Mode != addr.Module {
			continue
		}
		if b.calls++; b.calls > maxModuleCalls {
			return &finding.Reason{Code: finding.CodeLimit, Cause: fmt.Sprintf("the root makes more than %d module calls", maxModuleCalls), Remedy: "split the root", At: call.At()}
		}
		childKey := strings.TrimPrefix(key+"."+call.Addr.Name, ".")
		dir, readOnly := t.Module.LocalSource(call), t.ReadOnly
		if dir == "" {
			installed, found := b.installed[childKey]
			if !found {
				continue
			}
			if !installed.fits(t.Module, call) {
				t.Outdated = append(t.Outdated, call.Addr.Name)
				continue
			}
			dir, readOnly = installed.Dir, true
		}
		module, err := b.callee(t, call, dir)
		if err != nil {
			return err
		}
		child := &Tree{Module: module, Parent: t, Call: call, Path: t.Path.Child(call.Addr, addr.Key{}), ReadOnly: readOnly}
		t.Children[call.Addr.Name] = child
		if err := b.expand(child, childKey); err != nil {
			return err
		}
	}
	return nil
}

func (b *treeBuilder) callee(t *Tree, call *Block, dir string) (*Module, error) {
	at := finding.At(call.Syntax.TypeRange)
	if _, err := os.Stat(dir); os.IsNotExist(err) {
		return nil, &finding.Reason{Code: finding.CodeMissingModule, Cause: fmt.Sprintf("the source of %s, %q, does not exist", call.Addr, call.Source), Remedy: "correct the source, or check out the missing folder", At: at}
	}
	module, err := b.loader.Module(dir)
	if err != nil {
		return nil, err
	}
	for above := t; above != nil; above = above.Parent {
		if above.Module == module {
			return nil, &finding.Reason{Code: finding.CodeModuleCycle, Cause: fmt.Sprintf("%s calls a module that leads back to it: a cycle", call.Addr), Remedy: "correct its source", At: at}
		}
	}
	return module, nil
}
