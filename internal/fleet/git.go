package fleet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tfmod/tfmod/internal/finding"
)

// git runs the real git in one work tree, such that nothing in the repository can make it run a command.
type git struct {
	dir     string
	options []string
	env     []string
	config  map[string]string
}

// These would point git at another repository when tfmod is started by a hook.
var redirections = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE", "GIT_CONFIG",
}

// openGit reads the configuration that holds in dir, and overrides each setting that names a
// command which tfmod's calls could reach. No transport is allowed, since a partial clone fetches on demand.
func openGit(ctx context.Context, dir string) (*git, error) {
	g := &git{dir: dir, config: map[string]string{}, options: []string{"--literal-pathspecs", "--no-optional-locks", "--no-replace-objects"}}
	g.env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(redirections, name)
	})
	g.env = append(g.env, "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "LC_ALL=C")
	g.set("core.hooksPath="+os.DevNull, "core.fsmonitor=", "gc.auto=0", "maintenance.auto=false", "submodule.recurse=false")
	listed, err := g.run(ctx, "config", "--list", "--null")
	if err != nil {
		return nil, err
	}
	for _, entry := range records(listed) {
		key, value, _ := strings.Cut(entry, "\n")
		g.config[key] = value
		section, driver := key[:max(strings.Index(key, "."), 0)], key[:max(strings.LastIndex(key, "."), 0)]
		switch {
		case section != "filter" && section != "hook" || section == driver:
		case strings.Contains(driver, "="):
			return nil, &finding.Reason{Code: "git", Cause: fmt.Sprintf("git's configuration has a %s that cannot be switched off", section), Remedy: "remove the = from its name"}
		case section == "hook":
			g.set(driver + ".enabled=false")
		default:
			g.set(driver+".clean=", driver+".smudge=", driver+".process=", driver+".required=false")
		}
	}
	if exists(dir + "/.git") {
		g.options = append(g.options, "--work-tree="+dir) // core.worktree could name any folder.
	}
	return g, nil
}

func (g *git) set(settings ...string) {
	for _, setting := range settings {
		g.options = append(g.options, "-c", setting)
	}
}

// with returns a git that has further environment variables.
func (g *git) with(env ...string) *git {
	copied := *g
	copied.env = slices.Concat(g.env, env)
	return &copied
}

func (g *git) run(ctx context.Context, args ...string) (string, error) {
	return g.feed(ctx, nil, args...)
}

// feed returns the output without its final newline.
func (g *git) feed(ctx context.Context, input []byte, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", slices.Concat(g.options, args)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = g.dir, g.env, &stdout, &stderr, time.Second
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
		return "", &finding.Reason{Code: "git", Cause: "git is not on PATH", Remedy: "install git"}
	case stderr.Len() == 0:
		stderr.WriteString(err.Error())
	}
	said := withoutCredentials(strings.Join(strings.Fields(stderr.String()), " "))
	return "", &finding.Reason{Code: "git", Cause: fmt.Sprintf("git %s failed: %.500s", args[0], said), Remedy: "mend that, and run again"}
}

// resolve returns the id of a revision, or "" if there is none.
func (g *git) resolve(ctx context.Context, revision string) string {
	id, _ := g.run(ctx, "rev-parse", "--verify", "--quiet", revision)
	return id
}

func (g *git) remotes() []string {
	var urls []string
	for key, value := range g.config {
		if strings.HasPrefix(key, "remote.") && strings.HasSuffix(key, "url") {
			urls = append(urls, value)
		}
	}
	return urls
}

// uncommitted lists what makes a tree dirty. Untracked state, and what init leaves, do not.
func (g *git) uncommitted(ctx context.Context) ([]string, error) {
	status, err := g.run(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--ignore-submodules=all", "--no-renames")
	var paths []string
	for _, entry := range records(status) {
		path := entry[min(3, len(entry)):]
		byEngine := strings.Contains("/"+path, "/.terraform") || strings.Contains("/"+path, "/.terragrunt-cache/") || strings.Contains(path, ".tfstate")
		if !strings.HasPrefix(entry, "??") || !byEngine {
			paths = append(paths, path)
		}
	}
	return paths, err
}

func records(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}
