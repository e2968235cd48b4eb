package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// Run is a run block of a test that runs another module than the one that the test belongs to.
// What it refers to, and what its file's mocks override, are blocks of the module in Dir.
type Run struct {
	Dir   string
	File  *File
	Block *hclsyntax.Block
	Mocks []*File
}

// IsTestFile reports whether an engine's test command loads a file of this name.
func IsTestFile(name string) bool {
	_, _, test := classify(name)
	return test
}

// RunSource is the source of the module that a test's run block names, or "" if it runs the test's own.
func RunSource(block *hclsyntax.Block) string {
	for _, module := range block.Body.Blocks {
		if block.Type == "run" && module.Type == "module" {
			return sourceOf(module)
		}
	}
	return ""
}

func sourceOf(block *hclsyntax.Block) (source string) {
	if attribute := block.Body.Attributes["source"]; attribute != nil {
		source, _ = syntax.String(attribute.Expr)
	}
	return source
}

// Runs lists the run blocks that name a local module, in a test of the module in dir.
func (l *Loader) Runs(dir, test string) ([]Run, error) {
	file, err := l.testFile(dir, test)
	if err != nil {
		return nil, err
	}
	mocks, err := l.mocks(dir, []*File{file})
	if err != nil {
		return nil, err
	}
	var runs []Run
	for _, block := range file.Body.Blocks {
		if source := RunSource(block); strings.HasPrefix(source, ".") {
			if target, err := realPath(filepath.Join(dir, source)); err == nil {
				runs = append(runs, Run{Dir: target, File: file, Block: block, Mocks: mocks})
			}
		}
	}
	return runs, nil
}

func (l *Loader) testFile(dir, path string) (*File, error) {
	resolved, err := realPath(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	content, err := l.content(resolved, strings.HasSuffix(path, ".json"))
	if err != nil {
		return nil, err
	}
	name, _ := filepath.Rel(dir, path) // Both are absolute.
	return &File{Content: content, Name: name, Test: true}, nil
}

// mocks loads the files that the tests among a module's files name as the source of a mock provider.
func (l *Loader) mocks(dir string, files []*File) ([]*File, error) {
	var paths []string
	for _, file := range files {
		for _, block := range file.Body.Blocks {
			if !file.Test || block.Type != "mock_provider" || sourceOf(block) == "" {
				continue
			}
			folder := filepath.Join(dir, sourceOf(block))
			entries, _ := os.ReadDir(folder) // Then the test fails already.
			for _, entry := range entries {
				if name := entry.Name(); strings.HasSuffix(name, ".tfmock.hcl") || strings.HasSuffix(name, ".tfmock.json") {
					paths = append(paths, filepath.Join(folder, name))
				}
			}
		}
	}
	slices.Sort(paths)
	var mocks []*File
	for _, path := range slices.Compact(paths) {
		mock, err := l.testFile(dir, path)
		if err != nil {
			return nil, err
		}
		mocks = append(mocks, mock)
	}
	return mocks, nil
}
