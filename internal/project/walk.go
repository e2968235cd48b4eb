package project

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
)

// Tools keep copies of modules in these, or a great many other files.
var skippedFolders = []string{
	".git", ".hg", ".svn", ".terraform", ".terraform.d", ".terragrunt-cache", ".terraspace-cache", ".external_modules", ".infracost",
	".direnv", ".venv", ".tox", "__pycache__", "node_modules", defaultWorkspaceDir,
}

// folder is what a listing shows of a folder that holds configuration.
type folder struct {
	dir   string
	files []string // Names of its configuration files.
	links []string // The real paths of those that are links.
	unit  string   // The path of its Terragrunt configuration, if it has one.

	sources [][]byte // The content of each of files, or nil.
	// calls holds the local modules that its text seems to call; computed, that a source may be an expression.
	calls    []string
	computed bool
	guesses  []string // What such a source may name.
}

// listing is the outcome of one walk.
type listing struct {
	folders      []*folder // Parents first, by name.
	byDir        map[string]*folder
	varFiles     []string
	varOwners    []string // For each of varFiles, the folder of its owner, or "".
	backendFiles []string
	settings     []string
	unreadable   []*finding.Reason
}

// list walks the given folders. It follows no link to a folder, so it cannot loop.
func list(dirs ...string) *listing {
	l := &listing{byDir: map[string]*folder{}}
	seen := map[string]bool{}
	for _, dir := range dirs {
		l.walk(dir, seen)
	}
	l.varOwners = make([]string, len(l.varFiles))
	for i, file := range l.varFiles {
		if owner := l.owner(file); owner != nil {
			l.varOwners[i] = owner.dir
		}
	}
	return l
}

func (l *listing) walk(dir string, seen map[string]bool) {
	if seen[dir] {
		return
	}
	seen[dir] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		l.unreadable = append(l.unreadable, unreadable(dir, err))
		return
	}
	if isModuleCache(dir, entries) {
		return
	}
	f := &folder{dir: dir}
	for _, entry := range entries {
		if !entry.IsDir() {
			l.record(f, entry)
		}
	}
	if len(f.files) > 0 || f.unit != "" {
		l.folders, l.byDir[dir] = append(l.folders, f), f
	}
	for _, entry := range entries {
		if entry.IsDir() && !slices.Contains(skippedFolders, entry.Name()) {
			l.walk(filepath.Join(dir, entry.Name()), seen)
		}
	}
}

// isModuleCache recognises where init installs modules, also when TF_DATA_DIR has renamed its parent.
func isModuleCache(dir string, entries []fs.DirEntry) bool {
	if filepath.Base(dir) != "modules" || !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "modules.json" }) {
		return false
	}
	manifest, _ := config.ReadFile(filepath.Join(dir, "modules.json"))
	return strings.HasPrefix(string(manifest), `{"Modules":`)
}

// recordFiles lists one folder, without those below it.
func (l *listing) recordFiles(dir string) {
	entries, _ := os.ReadDir(dir) // What cannot be listed is no evidence of anything.
	for _, entry := range entries {
		l.record(&folder{dir: dir}, entry)
	}
}

func (l *listing) record(f *folder, entry fs.DirEntry) {
	switch name := entry.Name(); {
	case config.IsConfigFile(name):
		f.files = append(f.files, name)
		if entry.Type()&fs.ModeSymlink != 0 {
			f.links = append(f.links, resolve(f.dir, name))
		}
	case name == "terragrunt.hcl" || name == "terragrunt.hcl.json":
		f.unit = filepath.Join(f.dir, name)
	case name == settingsFile:
		l.settings = append(l.settings, filepath.Join(f.dir, name))
	case isBackendFile(f.dir, name):
		l.backendFiles = append(l.backendFiles, filepath.Join(f.dir, name))
	case isVarFile(name):
		l.varFiles = append(l.varFiles, filepath.Join(f.dir, name))
	}
}

func isVarFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".tfvars")
}

// isBackendFile goes by the usual names of the files that -backend-config takes.
func isBackendFile(dir, name string) bool {
	switch filepath.Ext(name) {
	case ".tfbackend", ".backend":
		return true
	case ".hcl", ".conf", ".config", ".cfg", ".tfvars":
		return !isAutomatic(name) && (strings.Contains(name, "backend") || strings.HasPrefix(filepath.Base(dir), "backend"))
	}
	return false
}

// resolve asks the system nothing about a folder that the walk has reached, since that follows no link.
func (l *listing) resolve(base, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if l.byDir[path] != nil {
		return path
	}
	return resolve(base, path)
}

// varFilesNear leaves out the var files that belong to a folder which is neither dir nor above it.
func (l *listing) varFilesNear(dir string) []string {
	var files []string
	for i, owner := range l.varOwners {
		if owner == "" || within(owner, dir) {
			files = append(files, l.varFiles[i])
		}
	}
	return files
}

// owner is the nearest folder with configuration that holds the file, or nil.
func (l *listing) owner(file string) *folder {
	for dir := filepath.Dir(file); dir != file; file, dir = dir, filepath.Dir(dir) {
		if f := l.byDir[dir]; f != nil {
			return f
		}
	}
	return nil
}
