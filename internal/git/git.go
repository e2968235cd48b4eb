// Package git runs the real git, such that nothing in a repository can make it run a command.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tfmod/tfmod/internal/finding"
)

// Repository is one work tree.
type Repository struct {
	Dir     string
	Config  map[string]string
	options []string
	env     []string
}

// These would point git at another repository when tfmod is started by a hook.
var redirections = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE", "GIT_CONFIG",
}

// Open reads the configuration that holds in dir, and overrides each setting that names a
// command which tfmod's calls could reach. No transport is allowed, since a partial clone fetches on demand.
func Open(ctx context.Context, dir string) (*Repository, error) {
	g := &Repository{Dir: dir, Config: map[string]string{}, options: []string{"--literal-pathspecs", "--no-optional-locks", "--no-replace-objects"}}
	g.env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(redirections, name)
	})
	g.env = append(g.env, "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "LC_ALL=C")
	g.set("core.hooksPath="+os.DevNull, "core.fsmonitor=", "gc.auto=0", "maintenance.auto=false", "submodule.recurse=false")
	listed, err := g.Run(ctx, "config", "--list", "--null")
	if err != nil {
		return nil, err
	}
	for _, entry := range Records(listed) {
		key, value, _ := strings.Cut(entry, "\n")
		g.Config[key] = value
		section, driver := key[:max(strings.Index(key, "."), 0)], key[:max(strings.LastIndex(key, "."), 0)]
		switch {
		case section != "filter" && section != "hook" || section == driver:
		case strings.Contains(driver, "="):
			return nil, &finding.Reason{Code: finding.CodeGit, Cause: fmt.Sprintf("git's configuration has a %s that cannot be switched off", section), Remedy: "remove the = from its name"}
		case section == "hook":
			g.set(driver + ".enabled=false")
		default:
			g.set(driver+".clean=", driver+".smudge=", driver+".process=", driver+".required=false")
		}
	}
	if isTop(dir) {
		g.options = append(g.options, "--work-tree="+dir) // core.worktree could name any folder.
	}
	return g, nil
}

func (g *Repository) set(settings ...string) {
	for _, setting := range settings {
		g.options = append(g.options, "-c", setting)
	}
}

// With returns a copy that has further environment variables.
func (g *Repository) With(env ...string) *Repository {
	copied := *g
	copied.env = slices.Concat(g.env, env)
	return &copied
}

// Run returns the output without its final newline.
func (g *Repository) Run(ctx context.Context, args ...string) (string, error) {
	return g.Feed(ctx, nil, args...)
}

// Feed is Run with standard input.
func (g *Repository) Feed(ctx context.Context, input []byte, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", slices.Concat(g.options, args)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = g.Dir, g.env, &stdout, &stderr, time.Second
	if input != nil {
		cmd.Stdin = bytes.NewReader(input)
	}
	err := cmd.Run()
	switch {
	case err == nil:
		return strings.TrimSuffix(stdout.String(), "\n"), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", &finding.Reason{Code: finding.CodeGit, Cause: "git is not on PATH", Remedy: "install git"}
	case stderr.Len() == 0:
		stderr.WriteString(err.Error())
	}
	said := WithoutCredentials(strings.Join(strings.Fields(stderr.String()), " "))
	return "", &finding.Reason{Code: finding.CodeGit, Cause: fmt.Sprintf("git %s failed: %.500s", args[0], said), Remedy: "mend that, and run again"}
}

// Resolve returns the id of a revision, or "" if there is none.
func (g *Repository) Resolve(ctx context.Context, revision string) string {
	id, _ := g.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
	return id
}

// Remotes lists the URLs of all remotes.
func (g *Repository) Remotes() []string {
	var urls []string
	for key, value := range g.Config {
		if strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, "url") {
			urls = append(urls, value)
		}
	}
	return urls
}

// Uncommitted lists what makes a tree dirty. Untracked state, and what init leaves, do not.
func (g *Repository) Uncommitted(ctx context.Context) ([]string, error) {
	status, err := g.Run(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--ignore-submodules=all", "--no-renames")
	var paths []string
	for _, entry := range Records(status) {
		path := entry[min(3, len(entry)):]
		byEngine := strings.Contains("/"+path, "/.terraform") || strings.Contains("/"+path, "/.terragrunt-cache/") || strings.Contains(path, ".tfstate")
		if !strings.HasPrefix(entry, "??") || !byEngine {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// Records splits the output of -z.
func Records(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Contains reports whether a commit is the revision, or in its history.
func (g *Repository) Contains(ctx context.Context, revision, commit string) bool {
	_, err := g.Run(ctx, "merge-base", "--is-ancestor", commit, revision)
	return err == nil
}

// Top is the top of the repository that holds dir, or "".
func Top(dir string) string {
	for !isTop(dir) {
		if filepath.Dir(dir) == dir {
			return ""
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

func isTop(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return dir != "" && err == nil
}

var (
	userInfo = regexp.MustCompile(`(://)[^/\s]*@`)
	urlQuery = regexp.MustCompile(`(://[^\s?]*)\?[^\s']*`)
)

// WithoutCredentials removes user, password and query from every URL in the text. A token can stand in each.
func WithoutCredentials(text string) string {
	return urlQuery.ReplaceAllString(userInfo.ReplaceAllString(text, "$1"), "$1")
}
