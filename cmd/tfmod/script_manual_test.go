package main

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

const top = "../../"

// snippet is a block of code in the manual.
type snippet struct{ language, text string }

var fence = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```")

func snippetsOf(page string) ([]snippet, error) {
	text, err := os.ReadFile(top + page)
	var found []snippet
	for _, match := range fence.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r\n", "\n"), -1) {
		found = append(found, snippet{match[1], match[2]})
	}
	return found, err
}

// The tests cannot build and test the clone that they run in. They are its test.
var worksOnTheClone = regexp.MustCompile(`(?m)^(scripts/|go (install|test|mod) ).*\n`)

func (s snippet) commands() string { return worksOnTheClone.ReplaceAllString(s.text, "") }

const shellPrelude = `set -o pipefail
trap 'failures=${failures:+$failures,}$?' ERR
trap 'echo "${failures:-0}" >"$TMPDIR/failures"' EXIT
go() { [ "$1 $2" = "run ./cmd/tfmod" ] && shift 2 && tfmod "$@"; }
`

// manualCommand takes the first snippet of a page that holds a text. fixtures/README.md says what it does with it.
func manualCommand(ts *testscript.TestScript, args []string) {
	if len(args) < 2 || len(args) > 3 {
		ts.Fatalf("usage: manual PAGE TEXT [STATUSES | FILE]")
	}
	all, err := snippetsOf(args[0])
	ts.Check(err)
	at := slices.IndexFunc(all, func(s snippet) bool { return strings.Contains(s.text, args[1]) })
	if at < 0 {
		ts.Fatalf("no snippet of %s holds %q", args[0], args[1])
	}
	s, last := all[at], append(args[2:], "0")[0]
	switch {
	case strings.Trim(last, "0123456789,") != "":
		ts.Check(os.WriteFile(ts.MkAbs(last), []byte(s.text), 0o666))
	case s.language == "sh":
		ts.Check(ts.Exec(tool(ts, "bash"), "-c", shellPrelude+s.commands()+"exit 0"))
		if got := strings.TrimSpace(ts.ReadFile(ts.Getenv("TMPDIR") + "/failures")); got != last {
			ts.Fatalf("the commands end with the statuses %s, want %s", got, last)
		}
	case s.language == "yaml":
		statusCommand(ts, []string{last, tool(ts, "bash"), "-e", "-c", workflowCommands(ts, s.text)})
	default:
		requirePrinted(ts, s.text)
	}
}

var (
	workflowStep       = regexp.MustCompile(`(?m)^ *- run: (?:\|\n((?: {4}.*\n)+)|(.*\n))`)
	workflowExpression = regexp.MustCompile(`\$\{\{ *(\w+)\.(\w+) *\}\}`)
)

// workflowCommands joins the run steps of a workflow. It reads ${{ a.b }} from the variable a_b.
func workflowCommands(ts *testscript.TestScript, workflow string) string {
	var commands strings.Builder
	for _, match := range workflowStep.FindAllStringSubmatch(workflow, -1) {
		commands.WriteString(match[1] + match[2])
	}
	if commands.Len() == 0 {
		ts.Fatalf("the snippet has no run step")
	}
	return workflowExpression.ReplaceAllString(commands.String(), "$${${1}_${2}}")
}

// requirePrinted looks for the words of each line in the last output, however they are spaced. A … stands for any.
func requirePrinted(ts *testscript.TestScript, shown string) {
	printed := strings.Join(strings.Fields(ts.ReadFile("stdout")+ts.ReadFile("stderr")), " ")
	for line := range strings.Lines(shown) {
		for part := range strings.SplitSeq(line, "…") {
			if !strings.Contains(printed, strings.Join(strings.Fields(part), " ")) {
				ts.Fatalf("the manual shows %q, which was not printed", line)
			}
		}
	}
}

func examplesCommand(ts *testscript.TestScript, _ []string) {
	ts.Check(os.CopyFS(ts.MkAbs("examples"), os.DirFS(top+"examples")))
}
