package funcs

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/zclconf/go-cty/cty"
)

const (
	// maxAlternatives bounds the {a,b} groups of a pattern, each of which multiplies the work.
	maxAlternatives = 16
	// accessCost is what one call to the system counts for, in directory entries.
	accessCost = 20
)

var errSearch = limitError("the pattern takes too long a search; look for a cycle of symbolic links")

func (d directory) fileSet(args []cty.Value) (cty.Value, error) {
	top := filepath.Clean(args[0].AsString())
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(filepath.Join(top, args[1].AsString())))
	if strings.Count(pattern, "{") > maxAlternatives {
		return cty.NilVal, errSearch
	}
	tree := &boundedTree{root: d.locate(base)}
	matches, err := doublestar.Glob(tree, pattern, doublestar.WithFailOnIOErrors())
	if tree.work > maxElements {
		return cty.NilVal, errSearch
	}
	if err != nil {
		return cty.NilVal, err
	}
	var names []cty.Value
	for _, match := range matches {
		info, err := os.Stat(tree.path(match))
		if err != nil {
			return cty.NilVal, err
		}
		if !info.Mode().IsRegular() {
			continue
		}
		name, err := filepath.Rel(top, filepath.Join(base, match))
		if err != nil {
			return cty.NilVal, err
		}
		names = append(names, cty.StringVal(filepath.ToSlash(name)))
	}
	if len(names) == 0 {
		return cty.SetValEmpty(cty.String), nil
	}
	return cty.SetVal(names), nil
}

// boundedTree is a file system that fails once it has been searched too long. What it cannot read
// is absent, as it is for the engines.
type boundedTree struct {
	root string
	work int
}

func (t *boundedTree) path(name string) string {
	return t.root + string(filepath.Separator) + filepath.FromSlash(name)
}

// Open is never needed, as the search prefers Stat and ReadDir.
func (*boundedTree) Open(string) (fs.File, error) { return nil, fs.ErrInvalid }

func (t *boundedTree) Stat(name string) (fs.FileInfo, error) {
	info, err := os.Stat(t.path(name))
	return info, t.account(0, err)
}

func (t *boundedTree) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(t.path(name))
	return entries, t.account(len(entries), err)
}

func (t *boundedTree) account(entries int, err error) error {
	if t.work += accessCost + entries; t.work > maxElements {
		return errSearch
	}
	if err != nil {
		return fs.ErrNotExist
	}
	return nil
}
