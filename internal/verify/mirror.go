package verify

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/edit"
)

// mirror is a scratch copy of some folders in their surroundings. The rest of the repository is
// linked, so that file("../../x") works and a large repository costs little.
type mirror struct {
	from, to, dataDir string
	copied            []string
	// units holds the folders of which only the files are copied. Through a link, terragrunt would see the user's paths, and write there.
	units, aboveUnits map[string]bool
}

func newMirror(scratch, top, dataDir string, folders, units []string) (*mirror, error) {
	for _, folder := range folders {
		for !edit.Within(top, folder) && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
	}
	m := &mirror{from: top, to: filepath.Join(scratch, filepath.Base(top)), dataDir: dataDir, copied: folders, units: map[string]bool{}, aboveUnits: map[string]bool{}}
	for _, dir := range units {
		for m.units[dir] = true; !m.aboveUnits[dir]; dir = filepath.Dir(dir) {
			m.aboveUnits[dir] = true
		}
	}
	return m, m.fill(top, scratch)
}

// path is where the mirror has something. What lies outside from stays where it is.
func (m *mirror) path(original string) string {
	if !edit.Within(m.from, original) {
		return original
	}
	return filepath.Join(m.to, strings.TrimPrefix(original, m.from))
}

func (m *mirror) isCopied(path string) bool {
	return slices.ContainsFunc(m.copied, func(folder string) bool { return edit.Within(folder, path) })
}

func (m *mirror) leadsToCopy(path string) bool {
	return slices.ContainsFunc(m.copied, func(folder string) bool { return edit.Within(path, folder) })
}

func (m *mirror) fill(dir, scratch string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrPermission) && !m.leadsToCopy(dir) {
		return nil // The engine could not read it either.
	}
	if err = errors.Join(err, os.MkdirAll(m.path(dir), 0o700)); err != nil {
		return err
	}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		switch {
		case name == ".terraform" || name == ".terragrunt-cache" || path == m.dataDir || path == filepath.Dir(scratch):
		case strings.Contains(name, ".tfstate") && !entry.IsDir(): // Through a link, an engine or a hook could write the real one.
			if info, failure := os.Stat(path); failure == nil && info.Mode().IsRegular() {
				err = copyFile(path, m.path(path))
			}
		case entry.Type()&fs.ModeSymlink != 0:
			err = m.relink(path)
		case entry.IsDir() && (m.leadsToCopy(path) || m.aboveUnits[path] || m.isCopied(path) && name != ".git" && name != "node_modules"):
			err = m.fill(path, scratch)
		case entry.Type().IsRegular() && (m.isCopied(path) || m.units[dir] || filepath.Ext(name) == ".hcl"):
			err = copyFile(path, m.path(path))
		default:
			err = os.Symlink(path, m.path(path))
		}
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

// relink makes a link lead to the mirror's own file, where that has one.
func (m *mirror) relink(link string) error {
	target, err := filepath.EvalSymlinks(link)
	if err != nil {
		return nil // A dangling link is of no use to a plan.
	}
	return os.Symlink(m.path(target), m.path(link))
}

// apply makes the changes that lie in copied folders. Any other would reach the user's files through a link.
func (m *mirror) apply(changes []edit.Change) error {
	for _, change := range changes {
		path := m.path(change.Path)
		if !slices.Contains(m.copied, filepath.Dir(change.Path)) {
			continue
		}
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if change.New != nil {
			if err := os.WriteFile(path, change.New, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // It was only read.
	info, err := source.Stat()
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
