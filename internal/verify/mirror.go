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

const stateName = "terraform.tfstate"

// mirror is a scratch copy of some folders in their surroundings. The rest of the repository is
// linked, so that file("../../x") works and a large repository costs little.
type mirror struct {
	from, to      string
	root, dataDir string
	copied        []string
}

func newMirror(scratch, top, root, dataDir string, folders []string) (*mirror, error) {
	for _, folder := range folders {
		for !edit.Within(top, folder) && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
	}
	m := &mirror{from: top, to: filepath.Join(scratch, filepath.Base(top)), root: root, dataDir: dataDir, copied: folders}
	return m, m.fill(top, scratch)
}

// path is where the mirror has something that lies within from.
func (m *mirror) path(original string) string {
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
		isState := strings.Contains(name, ".tfstate")
		switch {
		case name == ".terraform" || name == ".terragrunt-cache" || path == m.dataDir || path == filepath.Dir(scratch):
		case dir == m.root && strings.HasPrefix(name, stateName): // The plan gets a copy.
		case entry.Type()&fs.ModeSymlink != 0:
			err = m.relink(path)
		case entry.IsDir() && (m.leadsToCopy(path) || m.isCopied(path) && name != ".git" && name != "node_modules"):
			err = m.fill(path, scratch)
		case entry.Type().IsRegular() && !isState && (m.isCopied(path) || filepath.Ext(name) == ".hcl"):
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
	if edit.Within(m.from, target) {
		target = m.path(target)
	}
	return os.Symlink(target, m.path(link))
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
