// Package listing finds the files that may matter in a repository, and skims them for what they call, without parsing.
package listing

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/inventory"
	"github.com/tfmod/tfmod/internal/parallel"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// Tools keep copies of modules in these, or a great many other files.
var skippedFolders = []string{
	".git", ".hg", ".svn", ".terraform", ".terraform.d", ".terragrunt-cache", ".terraspace-cache", ".external_modules", ".infracost",
	".direnv", ".venv", ".tox", "__pycache__", "node_modules", engine.WorkspaceDir,
}

func isSkipped(name string) bool { return slices.Contains(skippedFolders, name) }

// Folder is what a listing shows of a folder that holds configuration.
type Folder struct {
	Dir   string
	Files []string // Names of its configuration files.
	Links []string // The real paths of those that are links.
	Unit  string   // The path of its Terragrunt configuration, if it has one.

	// Calls holds the local modules that its text seems to call.
	Calls []string
	// Computed says that a source may be an expression, and Guesses what that may name.
	Computed bool
	Guesses  []string
	// FromGit says that a source may be a git repository.
	FromGit bool
	// Opaque is a file of which nothing can be made out, such as an encrypted one, or "".
	Opaque string

	sources [][]byte // The content of each of Files, or nil.
}

// Listing is the outcome of one walk.
type Listing struct {
	Folders []*Folder // Parents first, by name.
	ByDir   map[string]*Folder
	// Components are the folders of Terraform stacks, and Stacks the files of Terragrunt's.
	Components   []*Folder
	Stacks       []string
	BackendFiles []string
	Tests        []string
	Settings     []string
	FolderLinks  []string // The links that lead to a folder.
	Unreadable   []*finding.Reason

	varFiles  []string
	varOwners []string // For each of varFiles, the folder of its owner, or "".
	seen      *inventory.Files
}

// Walk lists and skims the given folders. It follows no link to a folder, so it cannot loop.
func Walk(seen *inventory.Files, dirs ...string) *Listing {
	l := &Listing{ByDir: map[string]*Folder{}, seen: seen}
	visited := map[string]bool{}
	for _, dir := range dirs {
		l.walk(dir, visited)
	}
	l.AddVarFiles(nil)
	parallel.Each(slices.Concat(l.Folders, l.Components), l.skim)
	return l
}

// AddVarFiles takes in var files and backend configurations that are not on the disk.
func (l *Listing) AddVarFiles(files []string) {
	for _, file := range files {
		if kindOf(filepath.Split(file)) == backendFile {
			l.BackendFiles = append(l.BackendFiles, file)
		} else {
			l.varFiles = append(l.varFiles, file)
		}
	}
	for _, file := range l.varFiles[len(l.varOwners):] {
		dir := ""
		if owner := l.Owner(file); owner != nil {
			dir = owner.Dir
		}
		l.varOwners = append(l.varOwners, dir)
	}
}

func (l *Listing) walk(dir string, visited map[string]bool) {
	if visited[dir] {
		return
	}
	visited[dir] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		l.Unreadable = append(l.Unreadable, paths.Unreadable(dir, err))
		return
	}
	if isModuleCache(dir, entries) || isTerragruntCopy(dir, entries) {
		return
	}
	f, components := &Folder{Dir: dir}, &Folder{Dir: dir}
	for _, entry := range entries {
		if !entry.IsDir() {
			l.record(f, components, entry)
		}
	}
	if len(f.Files) > 0 || f.Unit != "" {
		l.Add(f)
		l.seen.Listed(dir, entries)
	}
	if len(components.Files) > 0 {
		l.Components = append(l.Components, components)
	}
	for _, entry := range entries {
		if entry.IsDir() && !isSkipped(entry.Name()) {
			l.walk(filepath.Join(dir, entry.Name()), visited)
		}
	}
}

// Add lists a further folder.
func (l *Listing) Add(f *Folder) { l.Folders, l.ByDir[f.Dir] = append(l.Folders, f), f }

// isModuleCache recognises where init installs modules, also when TF_DATA_DIR has renamed its parent.
func isModuleCache(dir string, entries []fs.DirEntry) bool {
	if filepath.Base(dir) != "modules" || !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "modules.json" }) {
		return false
	}
	manifest, _ := config.ReadFile(filepath.Join(dir, "modules.json"))
	return strings.HasPrefix(string(manifest), `{"Modules":`)
}

// isTerragruntCopy recognises a source in terragrunt's cache, also when download_dir has renamed that. Its name is a hash.
func isTerragruntCopy(dir string, entries []fs.DirEntry) bool {
	return len(filepath.Base(dir)) == len(engine.CacheName("")) && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".terragrunt-source-version" })
}

func (l *Listing) record(f, components *Folder, entry fs.DirEntry) {
	name := entry.Name()
	switch kindOf(f.Dir, name) {
	case configFile:
		f.Files = append(f.Files, name)
		if entry.Type()&fs.ModeSymlink != 0 {
			f.Links = append(f.Links, paths.Resolve(f.Dir, name))
		}
	case testFile:
		l.Tests = append(l.Tests, filepath.Join(f.Dir, name))
	case componentFile:
		components.Files = append(components.Files, name)
	case unitFile:
		f.Unit = filepath.Join(f.Dir, name)
	case stackFile:
		l.Stacks = append(l.Stacks, filepath.Join(f.Dir, name))
	case settingsFile:
		l.Settings = append(l.Settings, filepath.Join(f.Dir, name))
	case backendFile:
		l.BackendFiles = append(l.BackendFiles, filepath.Join(f.Dir, name))
	case varFile:
		l.varFiles = append(l.varFiles, filepath.Join(f.Dir, name))
	case irrelevant:
		if path := filepath.Join(f.Dir, name); entry.Type()&fs.ModeSymlink != 0 && !isSkipped(name) && paths.IsDir(path) {
			l.FolderLinks = append(l.FolderLinks, path)
		}
	}
}

// Resolve asks the system nothing about a folder that the walk has reached, since that follows no link.
func (l *Listing) Resolve(base, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if l.ByDir[path] != nil {
		return path
	}
	return paths.Resolve(base, path)
}

// VarFilesNear leaves out the var files that belong to a folder which is neither dir nor above it.
func (l *Listing) VarFilesNear(dir string) []string {
	var files []string
	for i, owner := range l.varOwners {
		if owner == "" || paths.Within(owner, dir) {
			files = append(files, l.varFiles[i])
		}
	}
	return files
}

// VarFilesIn lists the var files of one folder, which need not have been walked.
func VarFilesIn(dir string) []string {
	entries, _ := os.ReadDir(dir) // What cannot be listed is no evidence of anything.
	var files []string
	for _, entry := range entries {
		if kindOf(dir, entry.Name()) == varFile {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// Owner is the nearest folder with configuration that holds the file, or nil.
func (l *Listing) Owner(file string) *Folder {
	for dir := filepath.Dir(file); dir != file; file, dir = dir, filepath.Dir(dir) {
		if f := l.ByDir[dir]; f != nil {
			return f
		}
	}
	return nil
}
