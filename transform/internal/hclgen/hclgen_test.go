package hclgen_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

func parse(t *testing.T, text string) hclgen.Expr {
	t.Helper()
	snippet, err := syntax.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return snippet.Expr
}

// edited is a file after change has made another value of local.x.
func edited(t *testing.T, src string, change func(hclgen.Expr) hclgen.Expr) string {
	t.Helper()
	module, err := new(config.Loader).Module(matchtest.Write(t, map[string]string{"main.tf": src}))
	if err != nil {
		t.Fatal(err)
	}
	edits := hclgen.NewEdits(module)
	edits.Set(module.Locals["x"], "x", change(module.Locals["x"].Expr))
	files, err := edits.Files()
	if err != nil {
		t.Fatal(err)
	}
	return string(files[filepath.Join(module.Dir, "main.tf")])
}

func TestPrintsWhatWasParsed(t *testing.T) {
	for _, text := range []string{
		`a.b[0]["odd name"].c`, `f(a, b...)`, `a ? b : c ? d : e`, `-(a + b) * !c`, `a[*].b[*].c`, `(a[*].b)[0]`, `{}`, `[]`,
		`{ a = 1, "b c" = null, (d) = true }`, `{ for k, v in m : k => v... if v }`, `[for v in l : v]`, `"a-${b}\n$${c}%%{d}\""`, `"${a}"`,
	} {
		if got := hclgen.Text(nil, parse(t, text)); got != text {
			t.Errorf("%s is printed as %s", text, got)
		}
	}
}

func TestSubstituteKeepsTheMeaning(t *testing.T) {
	for _, c := range []struct{ in, value, want string }{
		{"x * 2", "a + b", "(a + b) * 2"},
		{"2 - x", "a - b", "2 - (a - b)"},
		{"x - 2", "a - b", "a - b - 2"},
		{"x.id", "a[*].b", "(a[*].b).id"},
		{"x[i]", "c ? a : b", "(c ? a : b)[i]"},
		{"[for v in x : v]", "c ? a : b", "[for v in (c ? a : b) : v]"},
		{"[for x in x : x]", "a", "[for x in a : x]"},
		{"[for v in l : [v, x]]", "v.name", "[for v_2 in l : [v_2, v.name]]"},
	} {
		if got := hclgen.Text(nil, hclgen.Substitute(parse(t, c.in), "x", parse(t, c.value))); got != c.want {
			t.Errorf("%s with %s is %s, want %s", c.in, c.value, got, c.want)
		}
	}
}

func TestLoopHidesNoName(t *testing.T) {
	loop := hclgen.Loop{Item: "zone", In: hclgen.Name("zone")}.Map(func(i, item hclgen.Expr) (hclgen.Expr, hclgen.Expr) {
		return item, hclgen.Tuple(i, hclgen.Name("zone", "id"), hclgen.Name("i"))
	})
	if got, want := hclgen.Text(nil, loop), "{ for i_2, zone_2 in zone : zone_2 => [i_2, zone.id, i] }"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTextStaysText(t *testing.T) {
	const odd = "${a} %{b} \"\\\n$"
	printed := hclgen.Text(nil, hclgen.Template(hclgen.String(odd), hclgen.Int(1), hclgen.String("$"), hclgen.String("{c}")))
	got, diags := parse(t, printed).Value(nil)
	if diags.HasErrors() || got.AsString() != odd+"1${c}" {
		t.Errorf("%s gives %#v, %v", printed, got, diags)
	}
}

func TestWrittenTextIsKept(t *testing.T) {
	for _, c := range []struct{ in, want string }{
		{"f( old ,\n 2 ) # why", "f( a + b ,\n 2 ) # why"},
		{"old*2", "(a + b)*2"},
		{"<<E\n  ${old}\nE", "<<E\n  ${a + b}\nE"},
		{"[for a in l :  a+old]", "[for a_2 in l :  a_2+(a + b)]"},
		{`"%{ for a in l }${a}${old}%{ endfor }"`, `"%{ for a_2 in l }${a_2}${a + b}%{ endfor }"`},
		{"l[*].m[old]", "l[*].m[a + b]"},
	} {
		got := edited(t, "locals {\nx = "+c.in+"\n}\n", func(e hclgen.Expr) hclgen.Expr { return hclgen.Substitute(e, "old", parse(t, "a + b")) })
		if want := "locals {\nx = " + c.want + "\n}\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCommentsMoveAbove(t *testing.T) {
	got := edited(t, "locals {\r\n  x = f( # why\r\n    1\r\n  )\r\n}\r\n", func(hclgen.Expr) hclgen.Expr { return hclgen.Int(2) })
	if want := "locals {\r\n  # why\r\n  x = 2\r\n}\r\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongLinesAreBroken(t *testing.T) {
	for _, text := range []string{
		"[for v in L : L if L]", "{ for k, v in L : L => { a = L, b = L, c = L } }", "L && L && L ? L : []", "L ? [for v in L : L] : []",
		"toset(L && L ? L : [])", "concat(L, L, L)", "L ? L : L ? L : L", "flatten([for a in L : [for b in L : { a = L, b = L }]])",
		"L[f(L, L)].id", "{ a = L ? L : L }", "(L || L) && (L || L || L)",
	} {
		e := parse(t, strings.ReplaceAll(text, "L", "var."+strings.Repeat("long", 11)))
		got := edited(t, "locals {\n  x = 1\n}\n", func(hclgen.Expr) hclgen.Expr { return e })
		file, diags := hclsyntax.ParseConfig([]byte(got), "", e.Range().Start)
		if diags.HasErrors() || !syntax.Same(file.Body.(*hclsyntax.Body).Blocks[0].Body.Attributes["x"].Expr, e) {
			t.Errorf("%s changes its meaning: %v\n%s", text, diags, got)
		}
		for line := range strings.Lines(got) {
			if len(line) > 121 {
				t.Errorf("%s has a long line:\n%s", text, got)
			}
		}
		untidy := edited(t, "locals {\n  x = 1\n\n  y=2\n}\n", func(hclgen.Expr) hclgen.Expr { return e })
		if tidied := strings.Replace(untidy, "y=2", "y = 2", 1); tidied != string(hclwrite.Format([]byte(untidy))) {
			t.Errorf("%s is not indented as fmt would:\n%s", text, untidy)
		}
	}
}

func TestNewFile(t *testing.T) {
	got := hclgen.NewFile(nil, nil, hclgen.Block{Type: "locals", Attributes: []hclgen.Attribute{
		{Name: "a", Value: hclgen.Null()},
		{Comment: "one\ntwo", Name: "b", Value: hclgen.Table(hclgen.Field{Name: "x", Value: hclgen.Int(1)})},
	}})
	if want := "locals {\n  a = null\n\n  # one\n  # two\n  b = {\n    \"x\" = 1\n  }\n}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAddedValuesAreFormatted(t *testing.T) {
	table := func(value hclgen.Expr, key string) hclgen.Expr {
		return hclgen.Table(hclgen.Field{Name: "a", Value: hclgen.Int(-1)}, hclgen.Field{Name: key, Value: value})
	}
	plain := table(hclgen.String("x\ny"), `long "key"`)
	for _, value := range []hclgen.Expr{plain, table(hclgen.Int(1), "flag 🇩🇪"), table(plain, "nested"), hclgen.Int(1)} {
		file := &config.File{Content: &config.Content{Path: "pins.tfvars", Body: &hclsyntax.Body{}}}
		edits := hclgen.NewEdits(&config.Module{Files: []*config.File{file}})
		edits.AddValues(file, 0, hclgen.Attribute{Name: "x", Value: value}, hclgen.Attribute{Name: "longer", Value: value})
		files, err := edits.Files()
		if got := files[file.Path]; err != nil || len(got) == 0 || string(got) != string(hclwrite.Format(got)) {
			t.Errorf("got %v:\n%s", err, got)
		}
	}
}
