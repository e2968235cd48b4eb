package project

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/parallel"
)

// Both match what follows the word "source". Finding that word first is far quicker than a search by expression.
var (
	localSource    = regexp.MustCompile(`^"?\s*[=:][\s(]*"(\.\.?(?:/|\\\\)[^"$\n]*)"`)
	computedSource = regexp.MustCompile(`^\s*=[\s(]*(?:var\.|local\.|"[^"\n]*\$\{)`)
)

const (
	skimWindow = 1024
	// Opening a small file again costs a good part of parsing it.
	largestKept = 16 << 10
)

func (l *listing) skimmed() *listing {
	parallel.Each(l.folders, l.skim)
	return l
}

// skim finds the calls of a folder without parsing it. That is cheap and works on broken
// files; it may find too much, such as a call in a comment.
func (l *listing) skim(f *folder) {
	f.sources = make([][]byte, len(f.files))
	for i, name := range f.files {
		src, _ := config.ReadFile(filepath.Join(f.dir, name)) // Loading reports this, if the folder matters.
		if len(src) <= largestKept {
			f.sources[i] = src
		}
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
				f.calls = append(f.calls, l.resolve(f.dir, strings.ReplaceAll(string(match[1]), `\\`, "/")))
			}
			f.computed = f.computed || computedSource.Match(window)
		}
	}
	slices.Sort(f.calls)
	f.calls = slices.Compact(f.calls)
}

// read is config.ReadFile, but for the files that skim has kept.
func (l *listing) read(path string) ([]byte, error) {
	if f := l.byDir[filepath.Dir(path)]; f != nil {
		if i, found := slices.BinarySearch(f.files, filepath.Base(path)); found && f.sources[i] != nil {
			return f.sources[i], nil
		}
	}
	return config.ReadFile(path)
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
