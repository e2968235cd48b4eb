package baseline

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/git"
)

var configuration = regexp.MustCompile(`\.(tf|tofu|hcl)(\.json)?$`)

// renamed maps the present name of a file to the one that it had.
func (b *Baseline) renamed(ctx context.Context, scratch string) (map[string]string, error) {
	g, err := withUntracked(ctx, b.git, scratch)
	if err != nil {
		return nil, err
	}
	listed, err := g.Run(ctx, "diff-index", "--find-renames", "--diff-filter=R", "--name-status", "--ignore-submodules", "-z", b.commit)
	names := map[string]string{}
	for entry := range slices.Chunk(git.Records(listed), 3) {
		names[filepath.FromSlash(entry[2])] = filepath.FromSlash(entry[1])
	}
	return names, err
}

// withUntracked shows git the configuration that is not added yet, as after a plain mv.
// The index and the objects for that are kept in dir, so that the repository stays as it is.
func withUntracked(ctx context.Context, g *git.Repository, dir string) (*git.Repository, error) {
	listed, err := g.Run(ctx, "ls-files", "--others", "--exclude-standard", "-z")
	untracked := slices.DeleteFunc(git.Records(listed), func(name string) bool { return !configuration.MatchString(name) })
	if err != nil || len(untracked) == 0 {
		return g, err
	}
	if listed, err = g.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index", "--git-path", "objects"); err != nil {
		return nil, err
	}
	realIndex, realObjects, _ := strings.Cut(listed, "\n")
	index, objects := filepath.Join(dir, "index"), filepath.Join(dir, "objects")
	if err := errors.Join(os.MkdirAll(filepath.Join(objects, "info"), 0o777), os.WriteFile(filepath.Join(objects, "info", "alternates"), []byte(realObjects+"\n"), 0o666)); err != nil {
		return nil, err
	}
	content, err := os.ReadFile(realIndex)
	if err == nil {
		err = os.WriteFile(index, content, 0o666)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	g = g.With("GIT_INDEX_FILE="+index, "GIT_OBJECT_DIRECTORY="+objects, "GIT_LITERAL_PATHSPECS=1")
	_, err = g.Feed(ctx, []byte(strings.Join(untracked, "\x00")), "-c", "core.splitIndex=false", "add", "--intent-to-add", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul")
	return g, err
}
