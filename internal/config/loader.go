package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/provider"
)

// Loader parses each file and module once. It is safe for concurrent use.
type Loader struct {
	// Read stands in for ReadFile, for a caller that has read some files already. It may be nil.
	Read func(path string) ([]byte, error)
	// Providers becomes that of each module. It may be nil.
	Providers *provider.Table
	// Loaded has modules that another loader has read, by their real paths. It may be nil.
	Loaded map[string]*Module

	contents onceMap[*Content]
	copies   sync.Map // Of a file's path to that of its original.
	modules  onceMap[*Module]

	// A loader made by Edited reads these in place of the disk, and the rest through base.
	edited map[string][]byte
	base   *Loader
}

// Edited returns a loader that sees the files, named by their real paths, with new content.
func (l *Loader) Edited(files map[string][]byte) *Loader {
	return &Loader{Providers: l.Providers, edited: files, base: l}
}

// Module loads the module in dir. An error is a *finding.Reason.
func (l *Loader) Module(dir string) (*Module, error) {
	// Every key is a real path, and resolving one costs a system call for each of its parts.
	if entry := l.modules.find(dir); entry != nil {
		return entry()
	}
	resolved, err := realPath(dir)
	if err != nil {
		return nil, unreadable(dir, err)
	}
	return l.ModuleAt(resolved)
}

// ModuleAt is Module for a path that is absolute and holds no symbolic link.
func (l *Loader) ModuleAt(resolved string) (*Module, error) {
	return l.modules.get(resolved, func() (*Module, error) {
		if module := l.Loaded[resolved]; module != nil {
			return module, nil
		}
		if l.base != nil {
			return l.reload(resolved)
		}
		files, err := l.readFolder(resolved, "")
		if err != nil {
			return nil, err
		}
		if info, err := os.Stat(filepath.Join(resolved, "tests")); err == nil && info.IsDir() {
			tests, err := l.readFolder(resolved, "tests")
			if err != nil {
				return nil, err
			}
			files = append(files, tests...)
		}
		mocks, err := l.mocks(resolved, files)
		if err != nil {
			return nil, err
		}
		return l.decode(resolved, append(files, mocks...))
	})
}

func (l *Loader) decode(dir string, files []*File) (*Module, error) {
	module, err := decodeModule(dir, files)
	if err == nil {
		module.Providers = l.Providers
	}
	return module, err
}

// Copied says that a file is a copy, so that a module that is loaded later has the original instead.
func (l *Loader) Copied(path, original string) { l.copies.Store(path, original) }

// Alone loads one file of any name as if it were a module.
func (l *Loader) Alone(path string) (*Module, error) {
	content, err := l.content(path, false)
	if err != nil {
		return nil, err
	}
	return l.decode(filepath.Dir(path), []*File{{Content: content, Name: filepath.Base(path)}})
}

func (l *Loader) content(path string, json bool) (*Content, error) {
	if original, copied := l.copies.Load(path); copied {
		path = original.(string)
	}
	return l.contents.get(path, func() (*Content, error) {
		src, err := l.read(path)
		if err != nil {
			return nil, err
		}
		return parseContent(path, src, json)
	})
}

func realPath(path string) (string, error) {
	if filepath.IsAbs(path) {
		return filepath.EvalSymlinks(path)
	}
	// The working directory is resolved first, since ".." leads out of the real folder, and not out of a link to it.
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(filepath.Join(here, path))
}

// reload returns the base's own module if none of its files is edited.
func (l *Loader) reload(dir string) (*Module, error) {
	original, err := l.base.Module(dir)
	if err != nil || !slices.ContainsFunc(original.Files, func(f *File) bool { return l.edited[f.Path] != nil }) {
		return original, err
	}
	files := make([]*File, len(original.Files))
	for i, file := range original.Files {
		copied := *file
		files[i] = &copied
		if src := l.edited[file.Path]; src != nil {
			copied.Content, err = l.contents.get(file.Path, func() (*Content, error) { return parseContent(file.Path, src, file.JSON) })
			if err != nil {
				return nil, err
			}
		}
	}
	return l.decode(dir, files)
}

// readFolder reads a module's files, or the tests in its folder sub.
func (l *Loader) readFolder(dir, sub string) ([]*File, error) {
	entries, err := os.ReadDir(filepath.Join(dir, sub))
	if err != nil {
		return nil, unreadable(filepath.Join(dir, sub), err)
	}
	var files []*File
	for _, entry := range entries {
		name := entry.Name()
		stem, tofu, test := classify(name)
		if stem == "" || entry.IsDir() || sub != "" && !test || name == edit.MarkerName {
			continue
		}
		path := filepath.Join(dir, sub, name)
		if !entry.Type().IsRegular() || sub != "" {
			if path, err = filepath.EvalSymlinks(path); err != nil {
				return nil, unreadable(filepath.Join(dir, sub, name), err)
			}
			// The link is what the user can mend, so the error names it.
			if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
				return nil, notRegular(filepath.Join(dir, sub, name))
			}
		}
		content, err := l.content(path, strings.HasSuffix(name, ".json"))
		if err != nil {
			return nil, err
		}
		_, twin := slices.BinarySearchFunc(entries, twinName(name), func(e os.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
		files = append(files, &File{
			Content: content, Name: filepath.Join(sub, name), Twin: twin, Shadowed: twin && !tofu, Test: test,
			Override: !test && (stem == "override" || strings.HasSuffix(stem, "_override")),
		})
	}
	return files, nil
}

func (l *Loader) read(path string) ([]byte, error) {
	if l.Read != nil {
		return l.Read(path)
	}
	return ReadFile(path)
}

// onceMap computes the value of each key once, also when several goroutines ask.
type onceMap[V any] struct {
	mu      sync.Mutex
	entries map[string]func() (V, error)
}

func (m *onceMap[V]) find(key string) func() (V, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.entries[key]
}

func (m *onceMap[V]) get(key string, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	entry := m.entries[key]
	if entry == nil {
		if m.entries == nil {
			m.entries = map[string]func() (V, error){}
		}
		entry = sync.OnceValues(compute)
		m.entries[key] = entry
	}
	m.mu.Unlock()
	return entry()
}
