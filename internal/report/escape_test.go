package report

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// plant appends text to every string of a result, but for the statuses.
func plant(v reflect.Value, text string) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() {
			v.SetString(v.String() + text)
		}
	case reflect.Pointer:
		plant(v.Elem(), text)
	case reflect.Slice:
		for i := range v.Len() {
			plant(v.Index(i), text)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			plant(v.Field(i), text)
		}
	}
}

func planted(t *testing.T, command, text string, format Format) string {
	t.Helper()
	result := sample(top(t))
	plant(reflect.ValueOf(result), text)
	result.Top = top(t)
	return render(t, Run{Command: command, Result: result}, format)
}

func TestUsersTextCannotActOnATerminalOrARunner(t *testing.T) {
	for _, command := range []string{"migrate", "scan"} {
		for _, format := range []Format{Text, Markdown, GitHub} {
			got := planted(t, command, "\x1b[2J\u009b\u202e\r\n::stop-commands::x ##[group]", format)
			if strings.ContainsAny(got, "\x1b\u009b\u202e\r") || strings.Contains(got, "##[") {
				t.Errorf("%s as %s passes a control on:\n%q", command, format, got)
			}
			for line := range strings.Lines(got) {
				if strings.HasPrefix(strings.TrimSpace(line), "::stop") {
					t.Errorf("%s as %s has the line %q", command, format, line)
				}
			}
		}
	}
}

func TestUsersTextIsCodeInMarkdown(t *testing.T) {
	for _, command := range []string{"migrate", "scan"} {
		got := planted(t, command, " <img> [x](y) @team *b* \n# h", Markdown)
		var outside strings.Builder
		for i, part := range strings.Split(got, "`") {
			if i%2 == 0 {
				outside.WriteString(part)
			}
		}
		for _, markup := range []string{"<img>", "[x]", "@team", "*b*", "# h"} {
			if !strings.Contains(got, markup[:1]) || strings.Contains(outside.String(), markup) {
				t.Errorf("%s: %q is lost or is markup in\n%s", command, markup, got)
			}
		}
	}
}

func TestMarkup(t *testing.T) {
	for _, c := range [][2]string{
		{Prose(`run --key on a_b.c["x"], then (twice).`), "run `--key` on `a_b.c[\"x\"]`, then (twice)."},
		{Prose("see `tofu validate`; or www.example.com"), "see `tofu validate`; or `www.example.com`"},
		{Prose("a `b <i> ``c"), "a `` `b `` `<i>` ``` ``c ```"},
		{Code("a`b"), "`` a`b ``"},
		{Row(Code("a|b"), Code(`c\|d`)), "| `a\\|b` | `c\\ \\|d` |\n"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestAnnotationsEscapeTheirProperties(t *testing.T) {
	var out strings.Builder
	(&Document{Errors: []Reason{{Code: "syntax", Cause: "100%\nsure", At: Location{File: "a,b:c%.tf", Line: 2}}}}).annotations(&out)
	if want := "::error file=a%2Cb%3Ac%25.tf,line=2,title=tfmod syntax::100%25%0Asure\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestSourceLinesHoldNoSecret(t *testing.T) {
	for _, c := range []struct{ file, line, want string }{
		{"a.tf", "\ufeff\tcount = length(var.names)\r", "count = length(var.names)"},
		{"a.tf", `count = "${length(split(",", var.names))}"`, `count = "${length(split(",", var.names))}"`},
		{"a.tf", `count = var.mode == "public" ? length(var.tokens) : 0`, `count = var.mode == "…" ? length(var.tokens) : 0`},
		{"a.tf", `count = length([{ password = "letmein", pin = 1234 }])`, `count = length([{ password = "…", pin = … }])`},
		{"a.tf", `count = length(["Zx81-kq"]) # was letmein`, `count = length(["…"])`},
		{"a.tf", `count = length(sensitive(["letmein"]))`, `count = length(sensitive(["…"]))`},
		{"a.tf", `data "vault_secret" "Db1" {`, `data "vault_secret" "Db1" {`},
		{"a.tf", `export PW=letmein ${aws_instance.a[0].id}`, ""},
		{"a.tfvars", `count = length(var.names)`, ""},
		{"a.tf.json", `count = length(var.names)`, ""},
	} {
		path := filepath.Join(t.TempDir(), c.file)
		if err := os.WriteFile(path, []byte(c.line+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		if got := new(sourceLines).at(Location{Line: 1, absolute: path}); got != c.want {
			t.Errorf("%q in %s is shown as %q, want %q", c.line, c.file, got, c.want)
		}
	}
}

func FuzzRedact(f *testing.F) {
	for _, seed := range []string{"", "\ufeffa", `"${`, "<<A\nb\nA\n", "\xff\"", "a /* b", `"\`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if got := redact(`password = "letmein" ` + source); strings.Contains(got, `password = "letmein"`) {
			t.Errorf("got %q", got)
		}
		redact(source)
	})
}

func TestCrashNamesThePlaceAndNotTheValue(t *testing.T) {
	t.Setenv("TFMOD_DEBUG", "")
	defer func() {
		if got := Crash(recover()).Error(); strings.Contains(got, "letmein") || !strings.Contains(got, "escape_test.go:") {
			t.Errorf("got %q", got)
		}
	}()
	panic("letmein")
}
