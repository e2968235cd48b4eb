package engine

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tfmod/tfmod/internal/project/paths"
)

// One private cache serves each workspace of a unit, so that providers are installed once. But a backend's
// settings may depend on TF_WORKSPACE, and terragrunt runs no second init unless it finds this file.
const initRequiredFile = ".terragrunt-init-required"

const initialisedPrefix = "initialised-"

type initialised struct{ Dir, Workspace string }

// noteInit remembers for which workspace of the unit this folder of the cache is initialised.
func (s *standIn) noteInit() {
	if s.unit.Dir != "" && paths.Within(s.DownloadDir, s.w.Dir) {
		note := filepath.Join(s.DownloadDir, initialisedPrefix+CacheName(s.w.Dir))
		_ = os.Remove(note) // It is that of an earlier init.
		answer(note, initialised{s.w.Dir, s.Workspace})
	}
}

// requireInit has terragrunt initialise again what it has for another workspace.
func (w Workdir) requireInit() error {
	notes, _ := fs.Glob(os.DirFS(w.DownloadDir), initialisedPrefix+"*") // The pattern is valid.
	for _, note := range notes {
		var earlier initialised
		if readJSON(filepath.Join(w.DownloadDir, note), &earlier) == nil && earlier.Workspace != w.Workspace && paths.IsDir(earlier.Dir) {
			if err := os.WriteFile(filepath.Join(earlier.Dir, initRequiredFile), nil, 0o600); err != nil {
				return FileError(earlier.Dir, err)
			}
		}
	}
	return nil
}
