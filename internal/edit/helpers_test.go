package edit

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfmod/tfmod/internal/finding"
)

// files maps names to contents. A folder that holds nothing has a name that ends in a slash.
type files map[string]string

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func makeTree(tb testing.TB, content files) string {
	tb.Helper()
	top, err := filepath.EvalSymlinks(tb.TempDir())
	must(tb, err)
	put(tb, top, content)
	return top
}

func put(tb testing.TB, top string, content files) {
	tb.Helper()
	for name, text := range content {
		path := filepath.Join(top, name)
		must(tb, os.MkdirAll(filepath.Dir(path), 0o755))
		must(tb, os.WriteFile(path, []byte(text), 0o644))
	}
}

func snapshot(tb testing.TB, top string) files {
	tb.Helper()
	found := files{}
	tree := os.DirFS(top)
	must(tb, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			if inside, _ := fs.ReadDir(tree, name); len(inside) == 0 && name != "." {
				found[name+"/"] = ""
			}
		case entry.Type().IsRegular():
			text, err := fs.ReadFile(tree, name)
			found[name] = string(text)
			return err
		}
		return nil
	}))
	return found
}

func wantTree(tb testing.TB, top string, want files) {
	tb.Helper()
	if diff := cmp.Diff(want, snapshot(tb, top)); diff != "" {
		tb.Fatalf("the tree differs (-want +got):\n%s", diff)
	}
}

func wantCode(tb testing.TB, err error, code string) finding.Reason {
	tb.Helper()
	reason, ok := errors.AsType[*finding.Reason](err)
	if !ok || reason.Code != code || reason.Remedy == "" || reason.At.File == "" {
		tb.Fatalf("got %#v, want a reason %q with a file and a remedy", err, code)
	}
	return *reason
}

// changesBetween lists the changes in the order of their paths.
func changesBetween(top string, before, after files) []Change {
	content := func(tree files, name string) []byte {
		if text, found := tree[name]; found {
			return []byte(text)
		}
		return nil
	}
	names := maps.Clone(before)
	maps.Copy(names, after)
	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(names)) {
		changes = append(changes, Change{Path: filepath.Join(top, name), Old: content(before, name), New: content(after, name), Executable: strings.HasSuffix(name, ".sh")})
	}
	return changes
}

func with(base, more files) files {
	both := maps.Clone(base)
	maps.Copy(both, more)
	return both
}

// The migration of a shared module. Between its files, a plan of a root would destroy objects.
var (
	callsModule = "module \"m\" {\n  source = \"../modules/m\"\n}\n"
	moves       = "moved {\n  from = module.m.terraform_data.a[0]\n  to   = module.m.terraform_data.a[\"x\"]\n}\n"
	oldTree     = files{
		"modules/m/main.tf": "resource \"terraform_data\" \"a\" {\n  count = 1\n}\n",
		"prod/main.tf":      callsModule,
		"prod/notes.txt":    "to be deleted\n",
		"quiet/main.tf":     callsModule,
	}
	newTree = files{
		"modules/m/main.tf":   "resource \"terraform_data\" \"a\" {\n  for_each = toset([\"x\"])\n}\n",
		"prod/main.tf":        callsModule,
		"prod/moved.tf":       moves,
		"quiet/main.tf":       callsModule,
		"scripts/new/move.sh": "#!/bin/sh\n",
	}
	guardedRoots = []string{"prod", "quiet"}
)

func migrate(top string, before func(operation, name string) error) error {
	var guarded []string
	for _, root := range guardedRoots {
		guarded = append(guarded, filepath.Join(top, root))
	}
	return write(top, guarded, changesBetween(top, oldTree, newTree), before)
}

// configuration is a tree without what a write keeps in it for a while.
func configuration(tree files) files {
	tree = maps.Clone(tree)
	maps.DeleteFunc(tree, func(name, _ string) bool { return isReserved(name) || strings.HasSuffix(name, "/") })
	return tree
}

// wantSafe demands a tree that is whole, or in which every plan is blocked.
func wantSafe(tb testing.TB, top string) {
	tb.Helper()
	tree := snapshot(tb, top)
	if now := configuration(tree); maps.Equal(now, oldTree) || maps.Equal(now, newTree) {
		return
	}
	for _, folder := range append([]string{"modules/m"}, guardedRoots...) {
		if !strings.HasPrefix(tree[folder+"/"+MarkerName], markerText) {
			tb.Fatalf("the tree is half written and %s has no marker: %q", folder, tree)
		}
	}
}

// halfWritten is a tree as a run leaves it that dies when only the module has been replaced.
func halfWritten(tb testing.TB) string {
	tb.Helper()
	top := makeTree(tb, oldTree)
	var left files
	must(tb, migrate(top, func(operation, name string) error {
		if operation == "rename" && name == "prod/moved.tf" {
			left = snapshot(tb, top)
		}
		return nil
	}))
	return makeTree(tb, left)
}
