package edit

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// tree is the top folder. Every change to the disk goes through it, and none can leave it.
// Names are relative to the top and use slashes.
type tree struct {
	top  string
	root *os.Root
	// before is called ahead of each change to the disk. Tests make it fail, or kill the process.
	before func(operation, name string) error
}

func proceed(_, _ string) error { return nil }

func openTree(top string, before func(operation, name string) error) (*tree, error) {
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, failed(top, err)
	}
	return &tree{top, root, before}, nil
}

func (t *tree) close() { _ = t.root.Close() }

func (t *tree) abs(name string) string { return filepath.Join(t.top, filepath.FromSlash(name)) }

// resolve makes a path absolute and follows the symbolic links in the part of it that exists.
func resolve(name string) (string, error) {
	abs, err := filepath.Abs(name)
	if err != nil {
		return "", failed(name, err)
	}
	resolved, err := filepath.EvalSymlinks(abs)
	if parent := filepath.Dir(abs); errors.Is(err, fs.ErrNotExist) && parent != abs {
		resolved, err = resolve(parent)
		resolved = filepath.Join(resolved, filepath.Base(abs))
	}
	return resolved, failed(name, err)
}

// Within reports whether a path is the folder or lies below it.
func Within(folder, path string) bool {
	name, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(name)
}

func (t *tree) nameOf(path string) (string, error) {
	path, err := resolve(path)
	if err != nil {
		return "", err
	}
	name, err := filepath.Rel(t.top, path)
	if err != nil || !filepath.IsLocal(name) {
		return "", outside(t.top, path)
	}
	return filepath.ToSlash(name), nil
}

// objection says why a name may not be written to, or "". A journal can come with a cloned
// repository, and a file placed in .git would make git run a command.
func (t *tree) objection(name string) string {
	if _, err := filepath.Localize(name); err != nil || !utf8.ValidString(name) {
		return "it is not a plain relative path in UTF-8"
	}
	for ; name != "."; name = path.Dir(name) {
		if strings.EqualFold(strings.TrimRight(path.Base(name), ". "), ".git") {
			return "it belongs to git"
		}
		info, err := t.root.Lstat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			return "it cannot be reached within the top folder"
		case !info.Mode().IsRegular() && !info.IsDir():
			return "it leads through a symbolic link or a special file"
		}
		// Some file systems have further spellings, such as GIT~1.
		if git, err := t.root.Lstat(path.Join(path.Dir(name), ".git")); err == nil && os.SameFile(info, git) {
			return "it belongs to git"
		}
	}
	return ""
}

// digest identifies a file's content.
type digest string

const (
	absent  digest = ""
	unknown digest = "?" // Not a file that can be read. It equals no digest in a journal.
)

func digestOf(content []byte) digest {
	if content == nil {
		return absent
	}
	sum := sha256.Sum256(content)
	return digest(hex.EncodeToString(sum[:]))
}

func (t *tree) digest(name string) digest {
	file, err := t.openRegular(name, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return absent
	} else if err != nil {
		return unknown
	}
	defer file.Close() //nolint:errcheck // Only read from.
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return unknown
	}
	return digest(hex.EncodeToString(sum.Sum(nil)))
}

var errNotRegular = errors.New("not a regular file")

// openRegular neither follows a link nor waits on a pipe.
func (t *tree) openRegular(name string, flag int) (*os.File, error) {
	if info, err := t.root.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return nil, errNotRegular
	}
	return t.root.OpenFile(name, flag, 0o666)
}

func (t *tree) exists(name string) bool {
	_, err := t.root.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// create makes a file that must not exist, with the mode and owner of like if that is not nil.
func (t *tree) create(name string, content []byte, mode fs.FileMode, like fs.FileInfo) error {
	if err := t.before("create", name); err != nil {
		return err
	}
	file, err := t.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return err
	}
	if like != nil {
		copyOwner(file, like)
		err = copyMode(file, like)
	}
	if err == nil {
		err = t.fill(file, name, content)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = t.root.Remove(name) // If it stays, the journal leads to it.
	}
	return err
}

// copyMode undoes the umask. It changes nothing needlessly, since some mounts refuse chmod.
func copyMode(file *os.File, like fs.FileInfo) error {
	if info, err := file.Stat(); err != nil || info.Mode() == like.Mode() {
		return err
	}
	return file.Chmod(like.Mode())
}

func (t *tree) fill(file *os.File, name string, content []byte) error {
	if err := t.before("write", name); err != nil {
		return err
	}
	if _, err := file.Write(content); err != nil {
		return err
	}
	return file.Sync()
}

func (t *tree) mkdir(name string) error {
	if err := t.before("mkdir", name); err != nil {
		return err
	}
	return t.root.Mkdir(name, 0o777)
}

func (t *tree) rename(from, to string) error {
	if err := t.before("rename", to); err != nil {
		return err
	}
	return t.root.Rename(from, to)
}

// remove deletes a file or an empty folder, if it is there.
func (t *tree) remove(name string) error {
	if !t.exists(name) {
		return nil
	}
	if err := t.before("remove", name); err != nil {
		return err
	}
	return t.root.Remove(name)
}

// sync keeps the steps in order across a power cut, where the system can sync a folder.
func (t *tree) sync(folders []string) {
	for _, name := range folders {
		if folder, err := t.root.Open(name); err == nil {
			_ = folder.Sync()
			_ = folder.Close()
		}
	}
}
