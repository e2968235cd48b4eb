package funcs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

var errNotRegular = limitError("the path is that of a device, pipe or socket, and not of a regular file")

// ErrFileSize is the ErrLimit for a file that is too large to read.
var ErrFileSize = limitError("the file is larger than %d MiB", maxBytes>>20)

// directory is the absolute path in which the engine would run.
type directory string

func expandHome(path string) (string, error) {
	if path == "" || path[0] != '~' {
		return path, nil
	}
	if len(path) > 1 && path[1] != '/' && path[1] != '\\' {
		return "", fault("another user's home directory cannot be expanded")
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, path[1:]), err
}

func (d directory) absolute(path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(string(d), path)
	}
	return filepath.ToSlash(filepath.Clean(path)), nil
}

// locate leaves a leading ".." to the system, because the directory may be a symbolic link.
func (d directory) locate(path string) string {
	if path = filepath.Clean(path); filepath.IsAbs(path) {
		return path
	}
	return string(d) + string(filepath.Separator) + path
}

func (d directory) stat(path string) (string, fs.FileInfo, error) {
	path, err := expandHome(path)
	if err != nil {
		return "", nil, err
	}
	path = d.locate(path)
	info, err := os.Stat(path)
	return path, info, err
}

// read looks before it opens, since opening a FIFO blocks.
func (d directory) read(path string) ([]byte, error) {
	path, info, err := d.stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		// The engines fail too, so try(file(""), …) has a value.
		return nil, fault("the path is that of a directory")
	case !info.Mode().IsRegular():
		return nil, errNotRegular
	case info.Size() > maxBytes:
		return nil, ErrFileSize
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := readLimited(file)
	return data, errors.Join(err, file.Close())
}

func (d directory) readText(path string) (string, error) {
	data, err := d.read(path)
	if err != nil {
		return "", err
	}
	return utf8Text(data)
}

func (d directory) fileFunc(render func([]byte) (string, error)) function.Function {
	return stringFunc(func(path string) (string, error) {
		data, err := d.read(path)
		if err != nil {
			return "", err
		}
		return render(data)
	})
}

func (d directory) fileExists(args []cty.Value) (cty.Value, error) {
	_, info, err := d.stat(args[0].AsString())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return cty.False, nil
	case err != nil:
		return cty.NilVal, err
	case !info.Mode().IsRegular():
		return cty.NilVal, fault("the path exists, but is not that of a regular file")
	}
	return cty.True, nil
}
