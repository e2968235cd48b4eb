package project

import (
	"bytes"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tfmod/tfmod/internal/config"
)

// Both match what follows the word "source". Finding that word first is far quicker than a search by expression.
var (
	localSource    = regexp.MustCompile(`^"?\s*[=:][\s(]*"(\.\.?(?:/|\\\\)[^"$\n]*)"`)
	computedSource = regexp.MustCompile(`^\s*=[\s(]*(?:var\.|local\.|"[^"\n]*\$\{)`)
)

const skimWindow = 1024

// skim finds the calls of a folder without parsing it. That is cheap and works on broken
// files; it may find too much, such as a call in a comment.
func (f *folder) skim() {
	for _, name := range f.files {
		src, _ := config.ReadFile(filepath.Join(f.dir, name)) // Loading reports this, if the folder matters.
		if bytes.IndexByte(src, 0) >= 0 {
			src = bytes.ReplaceAll(src, []byte{0}, nil) // UTF-16.
		}
		if !bytes.Contains(src, []byte("module")) {
			continue
		}
		for {
			var found bool
			if _, src, found = bytes.Cut(src, []byte("source")); !found {
				break
			}
			window := src[:min(len(src), skimWindow)]
			if match := localSource.FindSubmatch(window); match != nil {
				f.calls = append(f.calls, resolve(f.dir, strings.ReplaceAll(string(match[1]), `\\`, "/")))
			}
			f.computed = f.computed || computedSource.Match(window)
		}
	}
	slices.Sort(f.calls)
	f.calls = slices.Compact(f.calls)
}

// paths lists the folder's configuration files.
func (f *folder) paths() []string {
	paths := make([]string, len(f.files))
	for i, name := range f.files {
		paths[i] = filepath.Join(f.dir, name)
	}
	return paths
}

var pathEnd = regexp.MustCompile(`([\w.-]+)/?"`)

// mentioned lists the folders whose name ends a string in the files: those that a computed source may name.
func (l *listing) mentioned(files []string) []string {
	names := map[string]bool{}
	for _, file := range files {
		src, _ := config.ReadFile(file)
		for line := range bytes.Lines(src) {
			if !bytes.ContainsRune(line, '/') {
				continue
			}
			for _, match := range pathEnd.FindAllSubmatch(line, -1) {
				names[string(match[1])] = true
			}
		}
	}
	var dirs []string
	for _, f := range l.folders {
		if len(f.files) > 0 && names[filepath.Base(f.dir)] {
			dirs = append(dirs, f.dir)
		}
	}
	return dirs
}

// inParallel calls do for each item, on all cores.
func inParallel[T any](items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, item := range items {
		group.Go(func() error { do(item); return nil })
	}
	_ = group.Wait() // No call fails.
}
