package fleet

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/report"
	"github.com/tfmod/tfmod/internal/testenv"
	"github.com/tfmod/tfmod/transform"
)

const workerArgument = "be-a-worker"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == workerArgument {
		if Serve(context.Background(), os.Stdin, os.Stdout, scripted) != nil {
			os.Exit(1)
		}
		return
	}
	if err := errors.Join(os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull), os.Setenv("GIT_CONFIG_NOSYSTEM", "1")); err != nil {
		panic(err)
	}
	m.Run()
}

// scripted stands in for the migration, so that a repository can ask for any kind of failure.
// It turns "count" in each main.tf into "for_each". fixtures/bulk runs the real one.
func scripted(ctx context.Context, o transform.Options) (*transform.Result, error) {
	result := &transform.Result{Top: o.Dir}
	walkFiles(o.Dir, "", func(path string, entry fs.DirEntry) {
		if entry.Name() != "main.tf" {
			return
		}
		src, _ := os.ReadFile(path)
		misbehave(ctx, strings.TrimSpace(string(src)))
		dir, block := filepath.Dir(path), transform.Block{Address: "a.b", Status: transform.Migrated, Key: "item"}
		switch text := string(src); {
		case text == "broken":
			result.Errors = append(result.Errors, &finding.Reason{Code: "syntax", Cause: "it does not parse"})
		case text == "options":
			result.Notes = append(result.Notes, finding.Note{Text: "state " + filepath.Base(o.State+o.StateDir)})
			if !o.Confined || !o.NoEngine {
				panic("not confined")
			}
		case !strings.Contains(text, "count"):
		case o.Callers[dir] != nil:
			block.Status, block.Reason = transform.Left, &finding.Reason{Code: finding.CodeUnseenCallers, Cause: strings.Join(o.Callers[dir], " ")}
			result.Blocks = append(result.Blocks, block)
		default:
			path = absolute(path)
			result.Blocks = append(result.Blocks, block)
			result.Changes = append(result.Changes,
				transform.Change{Path: path, Old: src, New: bytes.ReplaceAll(src, []byte("count"), []byte("for_each"))},
				transform.Change{Path: filepath.Join(dir, "moved.tf"), New: []byte("moved\n")})
		}
	})
	return result, nil
}

func misbehave(ctx context.Context, how string) {
	switch how {
	case "panic":
		panic("letmein")
	case "overflow":
		debug.SetMaxStack(1 << 20)
		misbehave(ctx, how)
	case "hog":
		for held := [][]byte{}; len(held) < 1024; time.Sleep(time.Millisecond) {
			held = append(held, bytes.Repeat([]byte{1}, 1<<20))
		}
	case "slow":
		<-ctx.Done()
	case "hang":
		time.Sleep(time.Hour)
	}
}

// testFleet is a folder of repositories.
type testFleet struct {
	*testing.T
	dir string
}

func newTestFleet(t *testing.T) testFleet {
	t.Parallel()
	testenv.Tool(t, "git")
	return testFleet{t, absolute(t.TempDir())}
}

func (s testFleet) path(name string) string { return filepath.Join(s.dir, name) }

func (s testFleet) url(name string) string {
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(s.path(name)), "/")
}

func (s testFleet) write(name, content string) {
	s.Helper()
	if err := writeFile(s.path(name), []byte(content)); err != nil {
		s.Fatal(err)
	}
}

func (s testFleet) read(name string) string {
	s.Helper()
	content, err := os.ReadFile(s.path(name))
	if err != nil {
		s.Fatal(err)
	}
	return string(content)
}

func (s testFleet) git(repo string, args ...string) string {
	s.Helper()
	out, err := exec.Command("git", append([]string{"-C", s.path(repo), "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput()
	if err != nil {
		s.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// repo commits files, given as name and content in turn.
func (s testFleet) repo(name string, files ...string) {
	s.Helper()
	for i := 0; i < len(files); i += 2 {
		s.write(filepath.Join(name, files[i]), files[i+1])
	}
	s.git(name, "init", "--quiet", "--initial-branch=main")
	s.git(name, "add", "--all")
	s.git(name, "commit", "--quiet", "--message=Set up")
}

func (s testFleet) options(arguments ...string) Options {
	if arguments == nil {
		arguments = []string{s.path("repos/*")}
	}
	return Options{Settings: Settings{Out: s.path("out")}, Arguments: arguments, Jobs: 2, Worker: []string{os.Args[0], workerArgument}}
}

func (s testFleet) branching(arguments ...string) Options {
	o := s.options(arguments...)
	o.Write, o.Branch = true, "tfmod/keys"
	return o
}

// expect runs, and compares each repository's name, standing and codes of errors.
func (s testFleet) expect(o Options, want ...string) *report.Fleet {
	s.Helper()
	summary, err := Run(s.Context(), o)
	if err != nil {
		s.Fatal(err)
	}
	var got []string
	for _, r := range summary.Repositories {
		row := r.Name + " " + string(r.Standing)
		for _, reason := range r.Errors {
			row += " " + reason.Code
		}
		got = append(got, row)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		s.Fatalf("-want +got:\n%s\n%+v", diff, summary.Repositories)
	}
	return summary
}

func (s testFleet) equal(got, want string) {
	s.Helper()
	if got != want {
		s.Errorf("got %q, want %q", got, want)
	}
}

func (s testFleet) holds(name, text string) {
	s.Helper()
	if content := s.read(name); !strings.Contains(content, text) {
		s.Errorf("%s lacks %q:\n%s", name, text, content)
	}
}

func (s testFleet) absent(name string) {
	s.Helper()
	if paths.Exists(s.path(name)) {
		s.Errorf("%s exists", name)
	}
}
