package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
)

// files maps a path to its content, or to "-> target" for a symbolic link.
type files map[string]string

func (f files) write(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range f {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, link := strings.CutPrefix(content, "-> "); link {
			err = errors.Join(err, os.Symlink(target, path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(content), 0o644))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (f files) load(t *testing.T, loader *Loader) (*Tree, error) {
	t.Helper()
	dir := f.write(t)
	return loader.Tree(dir, filepath.Join(dir, ".terraform"))
}

func (f files) tree(t *testing.T) *Tree {
	t.Helper()
	tree, err := f.load(t, new(Loader))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func (f files) module(t *testing.T) *Module {
	t.Helper()
	return f.tree(t).Module
}

// arguments lists those of a block as "nested.name = text".
func arguments(m *Module, block *Block) []string {
	var lines []string
	for _, argument := range syntax.Arguments(block.Body) {
		var path string
		for _, nested := range argument.Within {
			path += nested.Type + "."
		}
		lines = append(lines, path+argument.Name+" = "+m.Text(argument.Expr))
	}
	slices.Sort(lines)
	return lines
}

func reasonOf(t *testing.T, err error) *finding.Reason {
	t.Helper()
	reason, ok := errors.AsType[*finding.Reason](err)
	if !ok {
		t.Fatalf("got %v, want a reason", err)
	}
	return reason
}

func expect[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %#v\nwant %#v", got, want)
	}
}
