package funcs

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

var sweepDraws = flag.Int("sweep", 25, "calls that TestSweep draws for each function")

var (
	stringOperands = []string{
		`""`, `"a"`, `"b"`, `"1"`, `"true"`, `"é a\nb"`, `"/a/"`, `"%s-%v"`, `"10.0.0.0/8"`, `"YQ=="`, `"hello.txt"`, `"tpl/value"`,
		`"2020-01-31T00:00:00Z"`, `sensitive("a")`, `tostring(null)`, `2`,
	}
	numberOperands     = []string{`0`, `1`, `2`, `-1`, `1.5`, `16`, `"2"`, `sensitive(1)`, `tonumber(null)`}
	collectionOperands = []string{
		`[]`, `["a"]`, `["b", "a", "b"]`, `[1, 2]`, `[1, "a", true]`, `[true, null]`, `[null]`, `[["a"], [], ["b", 1]]`, `[{ a = 1 }, { a = "x" }]`,
		`tolist([])`, `tolist(["a", "b"])`, `tolist([2, 1])`, `tolist(["a", null])`, `compact([])`, `toset([])`, `toset(["b", "a"])`, `toset([1])`,
		`{}`, `{ a = 1, b = "x" }`, `{ v = null }`, `{ a = ["x"], b = ["x", "y"] }`, `tomap({})`, `tomap({ a = "x", v = "y" })`, `tomap({ a = 1 })`,
		`sensitive(["a", "b"])`, `[sensitive("a"), "b"]`, `[sensitive(1)]`, `[[sensitive("a")], ["b"]]`, `sensitive(toset(["a"]))`,
		`sensitive({ a = "x" })`, `{ a = sensitive("x"), v = "y" }`, `tomap({ a = "x", v = sensitive("y") })`,
		`(true ? null : ["a"])`, `(true ? null : tolist(["a"]))`, `(true ? null : { a = 1 })`, `(true ? null : tomap({ a = 1 }))`,
	}
	allOperands = slices.Concat(stringOperands, numberOperands, collectionOperands, []string{`null`, `true`, `sensitive(null)`})
)

func drawOperand(random *rand.Rand, p function.Parameter) string {
	pool := collectionOperands
	switch {
	case random.IntN(10) == 0, p.Type == cty.DynamicPseudoType && random.IntN(2) == 0:
		pool = allOperands
	case p.Type == cty.String:
		pool = stringOperands
	case p.Type == cty.Number:
		pool = numberOperands
	}
	return pool[random.IntN(len(pool))]
}

func drawCalls(table *Table) []string {
	random := rand.New(rand.NewPCG(1, 2))
	var exprs []string
	for _, name := range allNames() {
		f, _ := table.Lookup(name)
		for range *sweepDraws {
			params := f.Params()
			if rest := f.VarParam(); rest != nil {
				params = append(params, slices.Repeat([]function.Parameter{*rest}, random.IntN(4))...)
			}
			args := make([]string, len(params))
			for i, p := range params {
				args[i] = drawOperand(random, p)
			}
			exprs = append(exprs, name+"("+strings.Join(args, ", ")+")")
		}
	}
	slices.Sort(exprs)
	return slices.Compact(exprs)
}

// TestSweep tries arguments that nobody would think of. The engines differ on a few, and then
// either of them is right.
func TestSweep(t *testing.T) {
	dir := moduleWithFiles(t)
	table := New(dir)
	exprs := drawCalls(table)
	got := askTable(t, table, exprs)
	tofu, terraform := askConsole(t, "tofu", dir, exprs), askConsole(t, "terraform", dir, exprs)
	for i, expr := range exprs {
		// A refusal claims no value. Only a negative subnet number earns one here.
		if got[i] == refused && strings.HasPrefix(expr, "cidrsubnet(") && strings.HasSuffix(expr, ", -1)") {
			continue
		}
		if got[i] != tofu[i] && got[i] != terraform[i] {
			t.Errorf("%s\n      got %v\n     tofu %v\nterraform %v", expr, got[i], tofu[i], terraform[i])
		}
	}
	t.Logf("%d expressions", len(exprs))
}
