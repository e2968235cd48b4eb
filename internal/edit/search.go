package edit

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// traces is what writes have left in and around a folder.
type traces struct {
	dir     string
	tops    []string // Folders with a journal: above dir, dir itself, or below it.
	markers []string
}

// tfmod writes in none of these, and Terragrunt copies markers into its cache.
var unsearched = []string{".git", ".terraform", ".terragrunt-cache", "node_modules"}

// search passes over what it cannot read: there a write could not have happened either.
func search(dir string) traces {
	dir, err := resolve(dir)
	if err != nil {
		return traces{}
	}
	found := traces{dir: dir}
	starts := []string{dir}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && path != dir && slices.Contains(unsearched, entry.Name()):
			return fs.SkipDir
		case entry.Name() == MarkerName && !entry.IsDir():
			found.markers = append(found.markers, path)
			fallthrough // Its journal may have appeared in a folder that the walk had passed.
		case entry.Name() == journalName:
			starts = append(starts, filepath.Dir(path))
		}
		return nil
	})
	seen := map[string]bool{}
	for _, folder := range starts {
		for ; !seen[folder]; folder = filepath.Dir(folder) {
			if seen[folder] = true; hasJournal(folder) {
				found.tops = append(found.tops, folder)
			}
		}
	}
	return found
}

func hasJournal(folder string) bool {
	file, err := os.Lstat(filepath.Join(folder, journalName))
	if err != nil {
		return false
	}
	parent, err := os.Stat(folder)
	return err == nil && !isAnotherUsers(file, parent)
}

func (t traces) remainingMarker() string {
	for _, marker := range t.markers {
		if _, err := os.Lstat(marker); err == nil {
			return marker
		}
	}
	return ""
}
