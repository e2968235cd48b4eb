package edit

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/testenv"
)

func diffOf(tb testing.TB, top string, before, after files, colour bool) string {
	tb.Helper()
	var out bytes.Buffer
	must(tb, Diff(&out, top, changesBetween(top, before, after), colour))
	return out.String()
}

// applyWithGit checks that the real git turns one tree into the other.
func applyWithGit(t *testing.T, before, after files) (top, patch string) {
	t.Helper()
	top = makeTree(t, before)
	patch = diffOf(t, top, before, after, false)
	git := exec.Command(testenv.Tool(t, "git"), "apply", "--whitespace=nowarn")
	git.Dir, git.Stdin = top, strings.NewReader(patch)
	git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES="+filepath.Dir(top))
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("git apply: %v\n%s", err, out)
	}
	wantTree(t, top, after)
	return top, patch
}

func TestDiffText(t *testing.T) {
	before := files{"a b.tf": "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12", "same.tf": "x\n"}
	after := files{"a b.tf": "one\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n", "same.tf": "x\n", "é.sh": "x\n"}
	want := "diff --git a/a b.tf b/a b.tf\n--- a/a b.tf\t\n+++ b/a b.tf\t\n" +
		"@@ -1,4 +1,4 @@\n-1\n+one\n 2\n 3\n 4\n" +
		"@@ -9,4 +9,4 @@\n 9\n 10\n 11\n-12\n\\ No newline at end of file\n+12\n" +
		"diff --git a/é.sh b/é.sh\nnew file mode 100755\n--- /dev/null\n+++ b/é.sh\n@@ -0,0 +1,1 @@\n+x\n"
	if got := diffOf(t, makeTree(t, nil), before, after, false); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestGitAppliesEveryKindOfFile(t *testing.T) {
	contents := []string{"", "\n", "a", "a\n", "a\r\nb\r\n", "a\r\nc", "a\rb\n", "\ufeffa\nb\n", "\ufeffc\nb\n", "caf\xe9\n\x00\n", "-- x\n++ y\n\\ z\n@@ -1 +1 @@\n"}
	before, after := files{}, files{}
	for i, from := range contents {
		before[fmt.Sprintf("deleted %d", i)], after[fmt.Sprintf("new/created %d", i)] = from, from
		for j, to := range contents {
			name := fmt.Sprintf("%d-%d.tf", i, j)
			before[name], after[name] = from, to
		}
	}
	applyWithGit(t, before, after)
}

func TestGitAppliesAwkwardPaths(t *testing.T) {
	names := []string{"with space/a b.tf", "réseau/日本.tf", "it's.tf", "-dash.tf", "a b/x b/y.tf", "zero\u200bwidth.tf"}
	if runtime.GOOS != "windows" {
		names = append(names, `say "hi".tf`, `back\slash.tf`, "tab\t.tf", "new\nline é.tf", "ends in space ")
	}
	before, after := files{}, files{"run.sh": "#!/bin/sh\n"}
	for _, name := range names {
		before["changed/"+name], after["changed/"+name] = "a\n", "b\n"
		before["deleted/"+name], after["new/"+name], after["empty/"+name] = "a\n", "b\n", ""
	}
	top, _ := applyWithGit(t, before, after)
	if info, err := os.Stat(filepath.Join(top, "run.sh")); err != nil || runtime.GOOS != "windows" && info.Mode()&0o100 == 0 {
		t.Errorf("run.sh is not executable: %v", err)
	}
}

func TestGitAppliesRandomEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	before, after := files{}, files{}
	for i := range 150 {
		size, variety := random.IntN(40), 1+random.IntN(12)
		if i < 3 { // Long enough to be split, with and without lines to split at.
			size, variety = 3*maxExactLines, []int{5, 3000, 100_000}[i]
		}
		var a, b strings.Builder
		for range size {
			text, chance := fmt.Sprintln(random.IntN(variety)), random.IntN(10)
			if chance != 0 {
				a.WriteString(text)
			}
			if chance != 1 {
				b.WriteString(text)
			}
		}
		before[fmt.Sprint(i)], after[fmt.Sprint(i)] = a.String(), b.String()
	}
	applyWithGit(t, before, after)
}

// blocks is a long file in which every few lines change, and one line moves from the middle to the end.
func blocks(n int, edited bool) string {
	var text strings.Builder
	for i := range n {
		argument := "count = 1"
		if edited != (i%5 == 0) {
			argument = "for_each = local.names"
		}
		if i == n/2 && !edited {
			text.WriteString("# moved\n")
		}
		fmt.Fprintf(&text, "resource \"t\" \"r%d\" {\n  %s\n}\n\n", i, argument)
	}
	if edited {
		text.WriteString("# moved\n")
	}
	return text.String()
}

func TestDiffOfALongFileStaysMinimal(t *testing.T) {
	const n = 5000
	_, patch := applyWithGit(t, files{"a": blocks(n, false)}, files{"a": blocks(n, true)})
	if removed := strings.Count(patch, "\n-") - 1; removed != n+1 {
		t.Errorf("%d lines are removed, want %d", removed, n+1)
	}
}

func TestColourKeepsControlCharactersFromTheTerminal(t *testing.T) {
	got := diffOf(t, makeTree(t, nil), files{"\x1b[2J": "\tkept\a\r\nold\r\n"}, files{"\x1b[2J": "\tkept\a\r\n\x1b]0;x\rok\u009b\u202e\x9b é\r\n"}, true)
	for _, want := range []string{" \tkept<U+0007>\n", red + "-old" + reset + "\n", green + "+<U+001B>]0;x<U+000D>ok<U+009B><U+202E><U+FFFD> é" + reset, `"a/\033[2J"`} {
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
	if rest := strings.NewReplacer(bold, "", red, "", green, "", cyan, "", reset, "").Replace(got); strings.ContainsAny(rest, "\x1b\r\a") {
		t.Errorf("a control character is left in %q", rest)
	}
}

func TestDiffReportsAFailedWrite(t *testing.T) {
	top := makeTree(t, nil)
	reader, writer := io.Pipe()
	must(t, reader.Close())
	if Diff(writer, top, changesBetween(top, oldTree, newTree), false) == nil {
		t.Error("no error")
	}
}

func BenchmarkDiff(b *testing.B) {
	long := blocks(37_500, false)
	lines := strings.SplitAfter(long, "\n")
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	for _, c := range []struct {
		name          string
		before, after files
	}{
		{"new", files{}, files{"a": long}},
		{"quarter-changed", files{"a": long}, files{"a": blocks(37_500, true)}},
		{"shuffled", files{"a": long}, files{"a": strings.Join(lines, "")}},
	} {
		b.Run(c.name+"-150000-lines", func(b *testing.B) {
			top := makeTree(b, nil)
			for b.Loop() {
				must(b, Diff(io.Discard, top, changesBetween(top, c.before, c.after), false))
			}
		})
	}
}
