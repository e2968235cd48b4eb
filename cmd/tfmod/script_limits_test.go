package main

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// repeatCommand writes the inputs that are too large to keep in a fixture.
func repeatCommand(ts *testscript.TestScript, args []string) {
	if len(args) != 4 {
		ts.Fatalf("usage: repeat FILE MARK N TEXT")
	}
	n, err := strconv.Atoi(args[2])
	ts.Check(err)
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.NewReplacer("{i}", strconv.Itoa(i), "{i+1}", strconv.Itoa(i+1), `\n`, "\n").Replace(args[3]))
	}
	replaceCommand(ts, []string{args[0], args[1], text.String()})
}

// refusedCommand runs tfmod with 2 GiB of address space, and little CPU time so that a runaway cannot hold up the tests.
func refusedCommand(ts *testscript.TestScript, args []string) {
	if len(args) < 3 {
		ts.Fatalf("usage: refused FILE CAUSE ARGS")
	}
	if runtime.GOOS != "linux" {
		ts.Value(testKey{}).(testing.TB).Skip("only Linux enforces a cap on memory")
	}
	before := treeOf(ts)
	// The C library would set aside address space for each thread, which is no use of memory.
	script := `ulimit -v 2097152 && ulimit -t 60 && MALLOC_ARENA_MAX=1 GOMAXPROCS=2 exec tfmod "$@"`
	err := ts.Exec("sh", append([]string{"-c", script, "sh"}, args[2:]...)...)
	said := ts.ReadFile("stdout") + ts.ReadFile("stderr")
	named := false
	for line := range strings.Lines(said) {
		named = named || strings.HasPrefix(line, "error: "+args[0]+":") && strings.Contains(line, args[1])
	}
	switch {
	case err == nil:
		ts.Fatalf("tfmod exited 0")
	case !named || strings.Contains(said, "goroutine "):
		ts.Fatalf("no error names %s with %q", args[0], args[1])
	case !maps.Equal(before, treeOf(ts)):
		ts.Fatalf("files have changed")
	}
}

func treeOf(ts *testscript.TestScript) map[string]string {
	files := map[string]string{}
	ts.Check(filepath.WalkDir(ts.MkAbs("."), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(path)
			files[path] = string(content)
		}
		return err
	}))
	return files
}
