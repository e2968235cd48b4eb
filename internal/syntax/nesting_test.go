package syntax

import (
	"strings"
	"testing"
)

var repeat = strings.Repeat

func TestCheckNestingRefuses(t *testing.T) {
	deep := repeat("[", 100_000)
	for name, c := range map[string]struct{ src, want string }{
		"brackets":                 {"a = " + deep, "nest"},
		"blocks":                   {repeat("a {\n", 1000), "nest"},
		"interpolations":           {"a = " + repeat(`"${`, 1000), "nest"},
		"directives":               {`a = "` + repeat("%{ if x }", 1000), "nest"},
		"in a heredoc's code":      {"a = <<E\n${" + deep, "nest"},
		"after a heredoc":          {"a = <<-E\r\n\"\r\n  E\r\nb = " + deep, "nest"},
		"after what is no heredoc": {"a = 1 << 2\nb = " + deep, "nest"},
		"after an escaped quote":   {`a = ["\"\\", ` + deep, "nest"},
		"after a comment":          {"/* \" */ # \"\n// \"\na = " + deep, "nest"},
		"negations":                {"a = " + repeat("!", 20_000), "chains"},
		"a sum over lines":         {"a = (" + repeat("1 +\n", 20_000), "chains"},
		"indexes":                  {"a = b" + repeat("[c]", 20_000), "chains"},
		"chains within chains":     {"a = " + repeat(repeat("!", 9000)+"(", 300), "chains"},
		"a loop over lines":        {"a = { # why\n\tfor\tk in b : k => " + repeat("!\n", 20_000), "chains"},
		"tokens":                   {"a = [" + repeat("1,", maxTokens+1) + "]", "tokens"},
	} {
		if err := CheckNesting([]byte(c.src)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, c.want)
		}
	}
}

func TestCheckNestingAdmits(t *testing.T) {
	open := repeat("[({", 1000)
	for name, src := range map[string]string{
		"nothing":                "",
		"usual depth":            "a = " + repeat("[", 100) + repeat("]", 100),
		"a long list":            "a = [" + repeat("b.c[0],\n", 20_000) + "]",
		"a long map":             "a = {\n" + repeat("for_each = b.c\n", 20_000) + "}",
		"many blocks":            repeat("a {\n  b = \"${c[\"d\"]}\"\n}\n", 20_000),
		"many directives":        `a = "` + repeat("%{ for a in b }%{~ if a }x%{ endif }%{ endfor }", 1000) + `"`,
		"brackets in a string":   `a = "` + open + `"`,
		"brackets in comments":   "# " + open + "\n// " + open + "\n/* " + open + "\n*/",
		"brackets in a heredoc":  "a = <<E\n\"" + open + "\nE\n",
		"escaped interpolations": `a = "` + repeat("$${ %%{ ", 1000) + `"`,
		"escaped directives":     `a = "` + repeat("%%{if} ", 1000) + `"`,
		"stray closers":          ")]}",
		"cut short":              "a = <<",
		"an open comment":        "/*",
	} {
		if err := CheckNesting([]byte(src)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCheckTemplateNesting(t *testing.T) {
	if err := CheckTemplateNesting([]byte("\"\n\n" + repeat("[", 1000))); err != nil {
		t.Errorf("brackets in text: %v", err)
	}
	if CheckTemplateNesting([]byte("\"\n\n${"+repeat("[", 1000))) == nil {
		t.Error("brackets in an interpolation passed")
	}
}

func TestCheckJSONNesting(t *testing.T) {
	for name, c := range map[string]struct {
		src string
		ok  bool
	}{
		"quotes in interpolations": {"[" + repeat(`"${f(g(\"a\"))}",`, 1000) + "1]", true},
		"brackets in a string":     {`"\"` + repeat("[", 1000) + `"`, true},
		"brackets":                 {repeat(`[{"a":`, 1000), false},
		"after an open template":   {`["${",` + repeat("[", 1000), false},
		"tokens":                   {"[" + repeat("1,", maxTokens+1) + "1]", false},
	} {
		if err := CheckJSONNesting([]byte(c.src)); (err == nil) != c.ok {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestShortFilesAreNotClearedWrongly(t *testing.T) {
	for _, opener := range []string{"(", "[", "{", `"${`, `"%{if `, "<<A\n${"} {
		for n := range maxNesting + 2 {
			src := []byte(strings.Repeat(opener, n) + "1")
			if tooShortToNest(src) && checkNesting(src, make([]frame, 1)) != nil {
				t.Fatalf("%d of %q are cleared", n, opener)
			}
		}
	}
}
