package listing

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
)

const gitTimeout = time.Minute

// Checkout asks git about the repository at Top. Outside git, Top is empty and there is nothing to tell.
type Checkout struct {
	Top     string
	Environ []string
}

func (c Checkout) git(ctx context.Context, dir, input string, args ...string) ([]byte, error) {
	if c.Top == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	// A repository's own configuration could name a command as its file monitor.
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	// In a hook, these point at a repository by paths that start elsewhere.
	cmd.Env = slices.DeleteFunc(slices.Clone(c.Environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	// A partial clone would otherwise download what it lacks, and store it.
	cmd.Dir, cmd.Stdin, cmd.Env = dir, strings.NewReader(input), append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	return cmd.Output()
}

// Ignored lists those of the names in dir that git would leave out of a commit.
func (c Checkout) Ignored(ctx context.Context, dir string, names ...string) []string {
	output, _ := c.git(ctx, dir, strings.Join(names, "\x00"), "check-ignore", "-z", "--stdin") // It exits with 1 if none is ignored.
	return strings.FieldsFunc(string(output), func(c rune) bool { return c == 0 })
}

// Remotes lists the addresses from which the repository can be fetched, as config.Package has them.
func (c Checkout) Remotes(ctx context.Context) []string {
	output, _ := c.git(ctx, c.Top, "", "config", "--get-regexp", `^remote\..*\.(push)?url$`) // It exits with 1 if there is none.
	locations := []string{config.ParsePackage(filepath.ToSlash(c.Top)).Location}
	for line := range strings.Lines(string(output)) {
		_, url, _ := strings.Cut(strings.TrimSpace(line), " ")
		locations = append(locations, config.ParsePackage(url).Location)
	}
	return locations
}

// Refs lists the tags, and the branches of all remotes and of the repository itself, by their short names.
func (c Checkout) Refs(ctx context.Context) (tags, branches []string) {
	output, _ := c.git(ctx, c.Top, "", "for-each-ref", "--format=%(refname)") // Without them, a name is judged by its form.
	for ref := range strings.FieldsSeq(string(output)) {
		if tag, ok := strings.CutPrefix(ref, "refs/tags/"); ok {
			tags = append(tags, tag)
		} else if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
			branches = append(branches, branch)
		} else if parts := strings.SplitN(ref, "/", 4); len(parts) == 4 && parts[1] == "remotes" {
			branches = append(branches, parts[3])
		}
	}
	return tags, branches
}

// Absent is what git tracks and the disk lacks.
type Absent struct {
	// Folders are skimmed from git's own copy of the files that a sparse checkout leaves out.
	Folders []*Folder
	// VarFiles has the content of the var files and backend configurations among them, or nil where git lacks it too.
	VarFiles   map[string][]byte
	Submodules []string
}

// isPartial spares most repositories a call of git.
func (c Checkout) isPartial() bool {
	gitDir := filepath.Join(c.Top, ".git")
	if link, err := config.ReadFile(gitDir); err == nil {
		gitDir = paths.Resolve(c.Top, strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")))
	}
	return c.Top != "" && (paths.Exists(filepath.Join(gitDir, "info", "sparse-checkout")) || paths.Exists(filepath.Join(c.Top, ".gitmodules")))
}

type tracked struct{ path, mode, object string }

// Absent finds the files outside a sparse checkout, and the submodules that are not checked out, also within submodules.
func (c Checkout) Absent(ctx context.Context, l *Listing) (Absent, error) {
	absent := Absent{VarFiles: map[string][]byte{}}
	return absent, c.addAbsent(ctx, l, &absent)
}

func (c Checkout) addAbsent(ctx context.Context, l *Listing, absent *Absent) error {
	if !c.isPartial() {
		return nil
	}
	index, err := c.git(ctx, c.Top, "", "ls-files", "-t", "--stage", "-z")
	if err != nil {
		return &finding.Reason{
			Code: finding.CodeUnreadableCaller, Cause: fmt.Sprintf("this checkout is sparse or has submodules, and `git ls-files` cannot say what it lacks: %v", err),
			Remedy: "make that command work here", At: finding.Location{File: c.Top},
		}
	}
	var files []tracked
	for entry := range strings.SplitSeq(string(index), "\x00") {
		head, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(head) // Tag, mode, object and stage.
		if len(fields) != 4 || fields[0] != "S" && fields[1] != "160000" || slices.ContainsFunc(strings.Split(name, "/"), isSkipped) {
			continue
		}
		switch path := filepath.Join(c.Top, filepath.FromSlash(name)); {
		case fields[1] != "160000":
			if kindOf(filepath.Split(path)) != irrelevant && !paths.Exists(path) {
				files = append(files, tracked{path, fields[1], fields[2]})
			}
		case isEmptyFolder(path):
			absent.Submodules = append(absent.Submodules, path)
		case paths.Exists(filepath.Join(path, ".git")):
			if err := (Checkout{path, c.Environ}).addAbsent(ctx, l, absent); err != nil {
				return err
			}
		}
	}
	absent.add(l, files, c.contents(ctx, files))
	return nil
}

func isEmptyFolder(path string) bool {
	entries, _ := os.ReadDir(path) // One that is missing is as good as empty.
	return len(entries) == 0
}

// contents reads objects, and leaves out those that git cannot give.
func (c Checkout) contents(ctx context.Context, files []tracked) map[string][]byte {
	if len(files) == 0 {
		return nil
	}
	var request strings.Builder
	for _, file := range files {
		request.WriteString(file.object + "\n")
	}
	output, _ := c.git(ctx, c.Top, request.String(), "cat-file", "--batch")
	contents, reader := map[string][]byte{}, bufio.NewReader(bytes.NewReader(output))
	for {
		header, err := reader.ReadString('\n')
		if err != nil {
			return contents
		}
		var object string
		var size int
		if _, err := fmt.Sscanf(header, "%s blob %d", &object, &size); err != nil {
			continue
		}
		content := make([]byte, size+1)
		if _, err := io.ReadFull(reader, content); err == nil {
			contents[object] = content[:size]
		}
	}
}

func (a *Absent) add(l *Listing, files []tracked, contents map[string][]byte) {
	byDir := map[string]*Folder{}
	for _, file := range files {
		dir, name := filepath.Dir(file.path), filepath.Base(file.path)
		src, kind := contents[file.object], kindOf(dir, name)
		if kind == varFile || kind == backendFile {
			a.VarFiles[file.path] = src
		}
		if kind == varFile || kind == backendFile || kind == settingsFile || kind == testFile {
			continue
		}
		f := byDir[dir]
		if f == nil {
			f = &Folder{Dir: dir}
			byDir[dir], a.Folders = f, append(a.Folders, f)
		}
		switch {
		case src == nil:
			f.Opaque = file.path
		case file.mode == "120000":
			f.Links = append(f.Links, paths.Resolve(dir, string(src)))
		case kind == unitFile || kind == stackFile:
			// Its source may come from any file that it includes.
			if f.Guesses = append(f.Guesses, l.mentionedIn(src)...); len(f.Guesses) == 0 && !remoteSource.Match(src) {
				f.Opaque = file.path
			}
		default:
			if l.skimFile(f, name, src); f.Computed {
				f.Guesses = append(f.Guesses, l.mentionedIn(src)...)
			}
		}
	}
}
