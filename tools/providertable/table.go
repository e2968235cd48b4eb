package main

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
)

// builtIn is what the engines provide themselves. They are no plugins, so tests hold these lines to real plans.
const builtIn = "terraform_data input=u triggers_replace=r"

// line describes a type as internal/provider reads it: its name, then PATH=FLAGS for each path that has any.
// p is nil for a data source.
func line(name string, root *node, p *prober) string {
	words := []string{name}
	listed := slices.Concat(root.levels()...)
	var visit func(parent *node, inherited effect)
	visit = func(parent *node, inherited effect) {
		for _, n := range parent.children {
			if !slices.Contains(listed, n) {
				continue
			}
			var own effect
			var adds string
			if p != nil {
				own, adds = p.effects[n], p.adds[n]
			}
			flags := ""
			if own != inherited {
				flags = string(own)
			}
			if n.sensitive {
				flags += "!"
			}
			if n.valueType.IsSetType() {
				flags += "s"
			}
			if n.computed && n.settable && n.path != "id" {
				flags += "c"
			}
			if adds != "" {
				flags += "+" + adds
			}
			if flags != "" {
				words = append(words, n.path+"="+flags)
			}
			visit(n, own)
		}
	}
	visit(root, unknown)
	return strings.Join(words, " ")
}

// table has the line of each type, and the version of each provider, by their first words.
type table struct{ types, versions lines }

type lines map[string]string

func (l lines) add(text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		name, _, _ := strings.Cut(line, " ")
		l[name] = line + "\n"
	}
}

func (l lines) String() string { return strings.Join(slices.Sorted(maps.Values(l)), "") }

// read adds what an earlier run wrote, if there was one.
func (t table) read(path string) error {
	archive, err := zip.OpenReader(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	t.versions.add(archive.Comment)
	for _, page := range archive.File {
		text, err := fs.ReadFile(archive, page.Name)
		if err != nil {
			return err
		}
		t.types.add(string(text))
	}
	return nil
}

// pageSize weighs the size of the table against what a run must inflate for one type.
const pageSize = 32 << 10

// write sorts the lines into the files of a zip archive, each named for its first type.
func (t table) write(path string) error {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	var page io.Writer
	size := pageSize
	for _, name := range slices.Sorted(maps.Keys(t.types)) {
		if size >= pageSize {
			var err error
			if page, err = archive.Create(name); err != nil {
				return err
			}
			size = 0
		}
		n, err := io.WriteString(page, t.types[name])
		if err != nil {
			return err
		}
		size += n
	}
	if err := errors.Join(archive.SetComment(t.versions.String()), archive.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, packed.Bytes(), 0o644)
}
