package funcs

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfmod/tfmod/internal/secret"
)

const password = "hunter2"

// exposed reports whether the password stands in a part of v that no mark covers.
func exposed(v cty.Value) bool {
	switch {
	case v.HasMark(secret.Mark) || !v.IsKnown() || v.IsNull():
		return false
	case v.Type() == cty.String:
		return strings.Contains(strings.ToLower(v.AsString()), password)
	case v.CanIterateElements():
		for key, item := range v.Elements() {
			if exposed(key) || exposed(item) {
				return true
			}
		}
	}
	return false
}

// argumentLists gives every way to fill the parameters of f from the operands.
func argumentLists(f function.Function, operands []cty.Value) [][]cty.Value {
	params := f.Params()
	if rest := f.VarParam(); rest != nil {
		params = append(params, *rest)
	}
	lists := [][]cty.Value{nil}
	for _, p := range params {
		var longer [][]cty.Value
		for _, operand := range operands {
			if operand.Type().TestConformance(p.Type) == nil {
				for _, list := range lists {
					longer = append(longer, append(slices.Clip(list), operand))
				}
			}
		}
		lists = longer
	}
	return lists
}

func TestNoFunctionRevealsASecret(t *testing.T) {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	t.Cleanup(func() { log.SetOutput(os.Stderr) })

	hide := func(text string) cty.Value { return cty.StringVal(text).Mark(secret.Mark) }
	plain, hidden := cty.StringVal("a"), hide(password)
	operands := []cty.Value{
		plain, cty.StringVal("%v"), cty.StringVal("%d"), cty.StringVal("${a}"), cty.StringVal("${a + 1}"), cty.Zero, cty.NumberIntVal(9),
		hidden, hide("(" + password), hide("${" + password + "}"), hide("aHVudGVyMg=="), hide(`{"` + password + `": 1}`), hide("*" + password),
		cty.ListVal([]cty.Value{plain}), cty.ListVal([]cty.Value{hidden}), cty.SetVal([]cty.Value{hidden}),
		cty.TupleVal([]cty.Value{hidden, cty.EmptyTupleVal}), cty.ListVal([]cty.Value{cty.True.Mark(secret.Mark)}),
		cty.ObjectVal(map[string]cty.Value{"a": hidden}), cty.MapVal(map[string]cty.Value{"a": cty.ListVal([]cty.Value{hidden})}),
		cty.ObjectVal(map[string]cty.Value{password: plain, "a": cty.EmptyTupleVal}).Mark(secret.Mark),
	}
	table := New(t.TempDir())
	for _, name := range slices.DeleteFunc(allNames(), func(name string) bool { return name == "nonsensitive" }) {
		f, _ := table.Lookup(name)
		lists := argumentLists(f, operands)
		if len(lists) == 0 {
			t.Errorf("no operands fit %s", name)
		}
		for _, args := range lists {
			if result, err := f.Call(args); err != nil && strings.Contains(err.Error(), password) || err == nil && exposed(result) {
				t.Errorf("%s(%#v) = %#v, %v", name, args, result, err)
				break
			}
		}
	}
	if logged.Len() > 0 {
		t.Errorf("a function wrote to the log: %.200s", &logged)
	}
}

func TestMarksFollowTheSecret(t *testing.T) {
	table := New(t.TempDir())
	for expr, want := range map[string]bool{
		`sha256(sensitive("a"))`:                                  true,
		`length(sensitive(["a"]))`:                                true,
		`length([sensitive("a")])`:                                false,
		`element([sensitive("a"), "b"], 0)`:                       true,
		`element([sensitive("a"), "b"], 1)`:                       false,
		`element(sensitive(["a"]), 0)`:                            true,
		`element(["a"], sensitive(0))`:                            true,
		`lookup({ a = sensitive("a"), b = "b" }, "b")`:            false,
		`lookup({}, sensitive("a"), "default")`:                   true,
		`keys({ a = sensitive("a") })`:                            false,
		`distinct([{ a = sensitive("a"), b = "b" }])[0].b`:        true,
		`nonsensitive(sensitive("a"))`:                            false,
		`nonsensitive(sensitive([sensitive("a")]))`:               true,
		`templatestring("$${a}$${uuid()}", { a = sensitive(1) })`: true,
	} {
		got, err := evaluate(t, table, expr)
		if err != nil || got.HasMarkDeep(secret.Mark) != want {
			t.Errorf("%s = %#v, %v; want marked = %t", expr, got, err, want)
		}
	}
}

// Nothing marks a secret that stands in a plain variable, in a file or in state.
func TestErrorsQuoteNoUnmarkedArgument(t *testing.T) {
	table := New(t.TempDir())
	for _, call := range []string{
		`parseint("%s", 10)`, `tonumber("%s")`, `tobool("%s")`, `timeadd("%s", "1h")`, `timeadd("2020-01-01T00:00:00Z", "%s")`,
		`formatdate("YYYY", "%s")`, `regex("(%s", "")`, `replace("", "/(%s/", "")`, `yamldecode("*%s")`, `yamldecode("!!int %s")`,
		`csvdecode("%[1]s,%[1]s\n")`, `cidrsubnets("%s", 1)`, `uuidv5("%s", "a")`, `file("%s")`, `format("%%d", "%s")`,
		`templatestring("$${%s}", {})`, `base64decode("%s")`,
	} {
		expr := fmt.Sprintf(call, password)
		if _, err := evaluate(t, table, expr); err == nil || strings.Contains(err.Error(), password) {
			t.Errorf("%s: got error %v", expr, err)
		}
	}
}
