package terragrunt

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/project/paths"
)

var mayWriteBeside = regexp.MustCompile(`no_dot_terragrunt_stack|(?m)^\s*include\b`)

// MayGenerate reports whether `terragrunt stack generate` would only fill a new folder beside the stack file.
// It writes over what it finds, local state included, and also generates each stack below or behind a link.
func MayGenerate(stack string) bool {
	src, err := config.ReadFile(stack)
	if err != nil || mayWriteBeside.Match(src) {
		return false
	}
	generated := filepath.Join(filepath.Dir(stack), stackDir)
	return filepath.WalkDir(filepath.Dir(stack), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".terraform"):
			return fs.SkipDir
		case entry.Type()&fs.ModeSymlink != 0 && (path == stack || paths.IsDir(path)),
			entry.Name() == stackFile && path != stack,
			filepath.Dir(path) == generated && entry.Name() != ".gitignore":
			return errors.ErrUnsupported
		}
		return nil
	}) == nil
}
