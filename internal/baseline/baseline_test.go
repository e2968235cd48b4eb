package baseline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/git"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/transform"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// committed is a repository whose one commit has net/main.tf.
func committed(t *testing.T, src string) string {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := matchtest.Write(t, map[string]string{"net/main.tf": src})
	g, err := git.Open(t.Context(), dir)
	check(t, err)
	for _, command := range []string{"init", "add .", "-c user.name=test -c user.email=test@example.com commit --message=first"} {
		_, err := g.Run(t.Context(), strings.Fields(command)...)
		check(t, err)
	}
	return dir
}

func positional(name string) string {
	return strings.ReplaceAll(`
variable "NAME" { default = ["x", "y"] }
resource "terraform_data" "NAME" {
  count            = length(var.NAME)
  triggers_replace = var.NAME[count.index]
}
`, "NAME", name)
}

func TestSubtract(t *testing.T) {
	a, b := positional("a"), positional("b")
	for _, c := range []struct {
		name, was string
		now       map[string]string
		want      string
	}{
		{"a new block above", a, map[string]string{"net/main.tf": b + a}, "terraform_data.b"},
		{"another file of the module", a + b, map[string]string{"net/main.tf": a, "net/more.tf": b}, ""},
		{"a folder that was renamed and not added", a, map[string]string{"network/main.tf": a}, ""},
		{"a copy in another module", a, map[string]string{"net/main.tf": a, "copy/main.tf": a}, "terraform_data.a"},
		{"a revision that does not load", a + "}", map[string]string{"net/main.tf": a}, "terraform_data.a"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := committed(t, c.was)
			check(t, os.RemoveAll(filepath.Join(dir, "net")))
			check(t, os.CopyFS(dir, os.DirFS(matchtest.Write(t, c.now))))
			result, err := transform.Scan(t.Context(), dir)
			check(t, err)
			if len(result.Blocks) == 0 {
				t.Fatal("the scan finds nothing")
			}
			baseline, err := Open(t.Context(), "HEAD", []string{dir})
			check(t, err)
			_, err = baseline.Subtract(t.Context(), result)
			check(t, err)
			var left []string
			for _, block := range result.Blocks {
				left = append(left, block.Address)
			}
			if got := strings.Join(left, " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	dir := committed(t, "")
	for _, c := range []struct {
		revision string
		dirs     []string
		want     string
	}{
		{"HEAD", []string{filepath.Join(dir, "gone")}, finding.CodeNotAFolder},
		{"HEAD", []string{dir, committed(t, "")}, finding.CodeUsage},
		{"HEAD~1", []string{dir}, finding.CodeUsage},
		{"^HEAD", []string{dir}, finding.CodeUsage},
	} {
		if _, err := Open(t.Context(), c.revision, c.dirs); err == nil || finding.AsReason(err).Code != c.want {
			t.Errorf("%s in %q: got %v, want %s", c.revision, c.dirs, err, c.want)
		}
	}
}
