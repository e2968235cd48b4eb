package funcs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

// mebibyte is an expression for a long string.
const mebibyte = `format("%1048576s", "")`

func aliasBomb(levels int) string {
	var text strings.Builder
	text.WriteString("l0: &l0 [x]\n")
	for i := 1; i <= levels; i++ {
		fmt.Fprintf(&text, "l%d: &l%[1]d [*l%d, *l%[2]d]\n", i, i-1)
	}
	return text.String()
}

func nested(open, middle, end string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(end, depth)
}

func moduleWithLargeInputs(t *testing.T) *Table {
	t.Helper()
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"bomb.yaml":        aliasBomb(60),
		"broken-bomb.yaml": aliasBomb(60) + "[",
		"aliases.yaml":     aliasBomb(5),
		"deep":             nested("[", "", "]", 100_000),
		"shallow":          nested("[", "", "]", 100),
		"sparse":           "",
		"tpl/self":         `${templatefile("tpl/self", {})}`,
		"tpl/hidden":       `${try(templatefile("tpl/hidden", {}), "")}`,
		"tpl/fork":         `%{ for i in n > 0 ? range(2) : [] }${templatefile("tpl/fork", { n = n - 1 })}%{ endfor }`,
		"tpl/double":       `${templatefile("tpl/double", { s = "${s}${s}" })}`,
		"tpl/loops":        `%{ for a in l }%{ for b in l }%{ for c in l }${s}%{ endfor }%{ endfor }%{ endfor }`,
		"tpl/swallow":      `${try(indent(1e9, "a\nb"), "")}`,
		"tpl/brackets":     "${" + nested("(", "1", ")", 1000) + "}",
		"tpl/negations":    "${" + nested("!", "true", "", 1000) + "}",
		"tpl/directives":   nested("%{ if true }", "", "%{ endif }", 1000),
		"tpl/number":       "n${1e99999999}",
		"tpl/large":        strings.Repeat("x", maxTemplateBytes+1),
	})
	if err := os.Truncate(filepath.Join(dir, "sparse"), maxBytes+1); err != nil {
		t.Fatal(err)
	}
	return New(dir)
}

func TestRefusesWhatWouldExplode(t *testing.T) {
	table := moduleWithLargeInputs(t)
	for expr, want := range map[string]error{
		`setproduct(range(1000), range(1000), range(1000))`:                               errElements,
		`indent(1e12, "a\nb")`:                                                            errBytes,
		`indent(1e12, "a")`:                                                               errBytes,
		`format("%999999999999s", "a")`:                                                   errBytes,
		`format("%.999999999f", 1)`:                                                       errBytes,
		`format("%d", "1e99999999")`:                                                      errExponent,
		`formatlist("%1000000s", range(1000))`:                                            errBytes,
		`join(` + mebibyte + `, range(1000))`:                                             errBytes,
		`replace(` + mebibyte + `, " ", format("%100s", ""))`:                             errBytes,
		`replace(format("%100s", ""), "/ /", ` + mebibyte + `)`:                           errBytes,
		`split("", ` + mebibyte + `)`:                                                     errElements,
		`csvdecode(replace(` + mebibyte + `, " ", ","))`:                                  errElements,
		`jsonencode([for s in [` + mebibyte + `] : [` + strings.Repeat("s,", 100) + `]])`: errBytes,
		`parseint(replace(` + mebibyte + `, " ", "9"), 10)`:                               errExponent,
		`tostring(1e99999999)`:                                                            errExponent,
		`tonumber("1e99999999")`:                                                          errExponent,
		`sum(["1e99999999", 1])`:                                                          errExponent,
		`jsondecode("[1e99999999]")`:                                                      errExponent,
		`yamldecode("a: !!float 1e99999999")`:                                             errExponent,
		`jsondecode(file("deep"))`:                                                        errDepth,
		`yamldecode(file("deep"))`:                                                        ErrLimit,
		`yamldecode(file("bomb.yaml"))`:                                                   ErrLimit,
		`yamldecode(file("broken-bomb.yaml"))`:                                            ErrLimit,
		`yamldecode(sensitive(file("bomb.yaml")))`:                                        ErrLimit,
		`cidrsubnet("10.0.0.0/16", 8, -1)`:                                                ErrLimit,
		`file("sparse")`:                                                                  ErrFileSize,
		`filesha256("sparse")`:                                                            ErrFileSize,
		`fileset(".", "` + strings.Repeat("{a,b}", 40) + `")`:                             errSearch,
		`templatefile("tpl/self", {})`:                                                    errRecursion,
		`templatefile("tpl/hidden", {})`:                                                  errRecursion,
		`templatefile("tpl/fork", { n = 60 })`:                                            errWork,
		`templatefile("tpl/double", { s = "x" })`:                                         ErrLimit,
		`templatefile("tpl/loops", { l = range(1000), s = ` + mebibyte + ` })`:            ErrLimit,
		`templatefile("tpl/swallow", {})`:                                                 errBytes,
		`templatefile("tpl/brackets", {})`:                                                errDepth,
		`templatefile("tpl/negations", {})`:                                               errDepth,
		`templatefile("tpl/directives", {})`:                                              errDepth,
		`templatefile("tpl/number", {})`:                                                  errExponent,
		`templatefile("tpl/large", {})`:                                                   errTemplateSize,
		`templatestring(file("tpl/self"), {})`:                                            errRecursion,
	} {
		t.Run(fmt.Sprintf("%.50s", expr), func(t *testing.T) {
			if _, err := evaluate(t, table, expr); !errors.Is(err, want) || !errors.Is(err, ErrLimit) {
				t.Errorf("got error %v, want %v", err, want)
			}
		})
	}
}

func TestAdmitsLargeButSaneCalls(t *testing.T) {
	table := moduleWithLargeInputs(t)
	for expr, want := range map[string]int64{
		`setproduct(range(100), range(100))`:                    10_000,
		`setproduct(range(1000), range(1000), [])`:              0,
		`replace(format("%10000s", ""), "/ /", "$0$0")`:         20_000,
		`flatten(yamldecode(file("aliases.yaml")).l5)`:          32,
		`jsondecode(file("shallow"))`:                           1,
		`yamldecode(file("shallow"))`:                           1,
		`jsondecode(jsonencode(file("deep")))`:                  200_000,
		`templatefile("tpl/loops", { l = range(20), s = "x" })`: 8000,
	} {
		got, err := evaluate(t, table, "length("+expr+")")
		if err != nil || !got.RawEquals(cty.NumberIntVal(want)) {
			t.Errorf("length(%s) = %#v, %v; want %d", expr, got, err, want)
		}
	}
}

// A fault of the configuration is one that try may hide, unlike a limit.
func TestOrdinaryFailuresAreNotLimits(t *testing.T) {
	table := New(t.TempDir())
	for _, expr := range []string{`file("absent")`, `file("")`, `yamldecode("a: [")`, `jsondecode("[")`, `element([], 0)`, `templatestring("$${", {})`} {
		if _, err := evaluate(t, table, expr); err == nil || errors.Is(err, ErrLimit) {
			t.Errorf("%s: got error %v", expr, err)
		}
	}
}

// Values share their parts, so a few doublings make one that no walk would get through.
func TestMeasuringStopsAtTheLimit(t *testing.T) {
	v := cty.StringVal(strings.Repeat("x", 1000))
	for range 60 {
		v = cty.TupleVal([]cty.Value{v, v})
	}
	if err := measure(v).check(); !errors.Is(err, errBytes) {
		t.Errorf("got error %v", err)
	}
}
