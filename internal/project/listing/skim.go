package listing

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfmod/tfmod/internal/config"
)

// These match what follows the word "source". Finding that word first is far quicker than a search by expression.
var (
	localSource    = regexp.MustCompile(`^"?\s*[=:][\s(]*"(\.\.?(?:/|\\\\)[^"$\n]*)"`)
	computedSource = regexp.MustCompile(`^"?\s*(?:=[\s(]*(?:var\.|local\.|\w+\()|[=:][\s(]*"[^"\n]*\$\{)`)
	gitSource      = regexp.MustCompile(`^"?\s*[=:][\s(]*"(?:git::|git@|github\.com/|gitlab\.com/|bitbucket\.org/)`)
)

var remoteSource = regexp.MustCompile(`\bsource\s*=\s*"(?:\w+::|tfr:|git@|github\.com/)`)

const (
	skimWindow = 1024
	// Opening a small file again costs a good part of parsing it.
	largestKept = 16 << 10
)

// skim finds the calls of a folder without parsing it. That is cheap and works on broken
// files; it may find too much, such as a call in a comment.
func (l *Listing) skim(f *Folder) {
	f.sources = make([][]byte, len(f.Files))
	for i, path := range f.Paths() {
		src, err := l.seen.Read(path) // Loading reports an error, if the folder matters.
		if len(src) <= largestKept {
			f.sources[i] = src
		}
		if err != nil {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // An engine may be able to read it.
				f.Opaque = path
			}
		}
		l.skimFile(f, f.Files[i], src)
	}
	slices.Sort(f.Calls)
	if f.Calls = slices.Compact(f.Calls); f.Computed {
		f.Guesses = l.Mentioned(f.Paths())
	}
}

func (l *Listing) skimFile(f *Folder, name string, src []byte) {
	if bytes.IndexByte(src, 0) >= 0 && !bytes.HasPrefix(src, []byte("\x00GITCRYPT")) {
		src = bytes.ReplaceAll(src, []byte{0}, nil) // UTF-16.
	}
	if isOpaque(name, src) {
		f.Opaque = filepath.Join(f.Dir, name)
	}
	if !bytes.Contains(src, []byte("module")) && kindOf(f.Dir, name) != componentFile {
		return
	}
	for {
		var found bool
		if _, src, found = bytes.Cut(src, []byte("source")); !found {
			break
		}
		window := src[:min(len(src), skimWindow)]
		if match := localSource.FindSubmatch(window); match != nil {
			f.Calls = append(f.Calls, l.Resolve(f.Dir, strings.ReplaceAll(string(match[1]), `\\`, "/")))
		}
		f.Computed, f.FromGit = f.Computed || computedSource.Match(window), f.FromGit || gitSource.Match(window)
	}
}

// isOpaque recognises what stands in for a file: ciphertext, binary or armoured, or a pointer of Git LFS.
func isOpaque(name string, src []byte) bool {
	head := src[:min(len(src), skimWindow)]
	switch {
	case bytes.HasPrefix(head, []byte("\x00GITCRYPT")), bytes.Contains(head, []byte(`"ENC[AES256_GCM,`)) && bytes.HasPrefix(head, []byte("{")):
		return true
	case !utf8.Valid(head) && bytes.ContainsFunc(head, func(c rune) bool { return c < '\t' }):
		return true
	case bytes.ContainsRune(src, '{'):
		return false
	}
	_, err := config.ParseBody(name, src) // Comments alone need no block.
	return err != nil
}

// Read is inventory.Files.Read, but for the files that skim has kept.
func (l *Listing) Read(path string) ([]byte, error) {
	if f := l.ByDir[filepath.Dir(path)]; f != nil {
		if i, found := slices.BinarySearch(f.Files, filepath.Base(path)); found && f.sources[i] != nil {
			return f.sources[i], nil
		}
	}
	return l.seen.Read(path)
}

// Paths lists the folder's configuration files.
func (f *Folder) Paths() []string {
	files := make([]string, len(f.Files))
	for i, name := range f.Files {
		files[i] = filepath.Join(f.Dir, name)
	}
	return files
}

// Uses lists the modules that the folder seems to call, and the folders of the files that it links to.
func (f *Folder) Uses() []string {
	used := slices.Concat(f.Calls, f.Guesses)
	for _, link := range f.Links {
		used = append(used, filepath.Dir(link))
	}
	return used
}

var pathEnd = regexp.MustCompile(`([\w.-]+)/?"`)

// Mentioned lists the folders whose name ends a string in the files: those that a computed source may name.
func (l *Listing) Mentioned(files []string) []string {
	texts := make([][]byte, len(files))
	for i, file := range files {
		texts[i], _ = config.ReadFile(file) // What cannot be read mentions nothing.
	}
	return l.mentionedIn(texts...)
}

func (l *Listing) mentionedIn(texts ...[]byte) []string {
	names := map[string]bool{}
	for _, src := range texts {
		for line := range bytes.Lines(src) {
			if !bytes.ContainsRune(line, '/') {
				continue
			}
			for _, match := range pathEnd.FindAllSubmatch(line, -1) {
				names[string(match[1])] = true
			}
		}
	}
	var dirs []string
	for _, f := range l.Folders {
		if len(f.Files) > 0 && names[filepath.Base(f.Dir)] {
			dirs = append(dirs, f.Dir)
		}
	}
	return dirs
}
