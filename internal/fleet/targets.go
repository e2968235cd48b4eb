package fleet

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/git"
	"github.com/tfmod/tfmod/internal/project/paths"
)

const maxListSize = 16 << 20

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// target is one listed repository.
type target struct {
	Name string // Unique in the list, and safe as a folder's name.
	Dir  string // Absolute, with links resolved; for a URL, the folder of its clone.
	URL  string
}

var gitURL = regexp.MustCompile(`^(?:[a-z][a-z0-9+]*://|\w[\w.-]*@[\w.-]+:)`)

// source is the target as reports show it.
func (t target) source() string { return cmp.Or(git.WithoutCredentials(t.URL), t.Dir) }

// lister gathers targets.
type lister struct {
	stdin   io.Reader
	out     string
	targets []target
	notes   []string
}

// argument takes a folder, a glob, a URL or a list. Among several arguments, which a shell
// may have expanded from *, a file counts as a list only if it is named like one.
func (l *lister) argument(arg string, sole bool) error {
	info, err := os.Stat(arg)
	switch isFile := err == nil && !info.IsDir(); {
	case arg == "-" || isFile && (sole || slices.Contains([]string{".txt", ".list"}, filepath.Ext(arg))):
		return l.file(arg)
	case isFile:
		l.notes = append(l.notes, arg+" is a file and is passed over; give a list of repositories with --from")
		return nil
	}
	return l.entry(arg, finding.Location{}, ".")
}

func (l *lister) file(path string) error {
	in, at := l.stdin, finding.Location{}
	unreadable := func(err error) error {
		return &finding.Reason{Code: finding.CodeList, Cause: "cannot read the list of repositories: " + err.Error(), Remedy: "give a text file with a folder, glob or git URL on each line", At: at}
	}
	if path != "-" {
		at.File = absolute(path)
		file, err := os.Open(path)
		if err != nil {
			return unreadable(err)
		}
		defer func() { _ = file.Close() }()
		in = file
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), maxListSize+1))
	if err == nil && (len(text) > maxListSize || slices.Contains(text, 0)) {
		err = fmt.Errorf("it is not text, or is larger than %d MiB", maxListSize>>20)
	}
	if err != nil {
		return unreadable(err)
	}
	for line := range strings.Lines(lineEnds.Replace(string(text))) {
		at.Line++
		line, _, _ = strings.Cut(" "+strings.ReplaceAll(line, "\t#", " #"), " #")
		if line = strings.TrimSpace(line); line != "" {
			if err := l.entry(line, at, filepath.Dir(path), "."); err != nil {
				return err
			}
		}
	}
	return nil
}

// entry adds a URL, or what a path or glob names from the first of the bases at which it names anything.
func (l *lister) entry(text string, at finding.Location, bases ...string) error {
	if url := strings.TrimPrefix(text, "git::"); gitURL.MatchString(url) {
		l.targets = append(l.targets, target{URL: url})
		return nil
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(text, "~/") {
		text = filepath.Join(home, text[2:])
	}
	if filepath.IsAbs(text) {
		bases = []string{""}
	}
	for _, base := range bases {
		if dirs := l.folders(filepath.Join(base, text)); len(dirs) > 0 {
			for _, dir := range dirs {
				l.targets = append(l.targets, target{Dir: dir})
			}
			return nil
		}
	}
	if strings.ContainsAny(text, "*?[{") {
		return &finding.Reason{Code: finding.CodeList, Cause: fmt.Sprintf("%q matches no folder", text), Remedy: "check the pattern", At: at}
	}
	// A missing folder fails by itself, and does not stop the others.
	l.targets = append(l.targets, target{Dir: absolute(filepath.Join(bases[0], text))})
	return nil
}

func (l *lister) folders(pattern string) []string {
	matches := []string{pattern}
	if !paths.IsDir(pattern) {
		matches, _ = doublestar.FilepathGlob(pattern, doublestar.WithNoFollow()) // A bad pattern matches nothing.
		matches = slices.DeleteFunc(matches, func(match string) bool {
			return !paths.IsDir(match) || strings.HasPrefix(filepath.Base(match), ".") && !strings.HasPrefix(filepath.Base(pattern), ".")
		})
	}
	for i, match := range matches {
		matches[i] = absolute(match)
	}
	return matches
}

// finish drops repeats and the output folder, names the targets and sorts them.
func (l *lister) finish() []target {
	seen := map[string]bool{l.out: true}
	targets := slices.DeleteFunc(l.targets, func(t target) bool {
		key := strings.TrimSuffix(strings.TrimSuffix(git.WithoutCredentials(t.URL), "/"), ".git") + t.Dir
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
	name(targets)
	for i, t := range targets {
		if t.URL != "" {
			targets[i].Dir = filepath.Join(l.out, clonesFolder, t.Name)
		}
	}
	slices.SortFunc(targets, func(a, b target) int { return cmp.Compare(a.Name, b.Name) })
	return targets
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN._+ -]|^[. -]|[. ]$`)

// name gives each target its base name, and to those that share one as many parents as tell them apart: acme+network.
func name(targets []target) {
	parts := make([][]string, len(targets))
	pending := make([]int, len(targets))
	for i, t := range targets {
		path := filepath.ToSlash(t.source())
		if t.URL != "" {
			path = strings.TrimSuffix(strings.TrimRight(path, "/"), ".git")
		}
		parts[i], pending[i] = strings.FieldsFunc("root/"+path, func(r rune) bool { return r == '/' || r == ':' }), i
	}
	taken := map[string]bool{}
	for depth := 1; len(pending) > 0; depth++ {
		uses := map[string]int{}
		for _, i := range pending {
			targets[i].Name = unsafeInName.ReplaceAllString(strings.Join(parts[i][max(len(parts[i])-depth, 0):], "+"), "_")
			if depth > len(parts[i]) {
				targets[i].Name += fmt.Sprintf("+%d", i+depth)
			}
			uses[strings.ToLower(targets[i].Name)]++
		}
		pending = slices.DeleteFunc(pending, func(i int) bool {
			folded := strings.ToLower(targets[i].Name)
			unique := uses[folded] == 1 && !taken[folded]
			taken[folded] = taken[folded] || unique
			return unique
		})
	}
}
