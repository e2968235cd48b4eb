package moves_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/moves"
)

// BenchmarkPlan moves three chained blocks whose list has lost its first item since the apply.
func BenchmarkPlan(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			names := make([]string, n)
			for i := range names {
				names[i] = fmt.Sprintf("name-%d", i)
			}
			root, deployments := setUp(b, map[string]string{"main.tf": named + dependant("b", "a") + dependant("c", "b")},
				deployed{"prod", strings.Join(names, " "), strings.Join(names[1:], " ")})
			b.ReportAllocs()
			for b.Loop() {
				if outcome, err := moves.Plan(root, deployments, moves.Options{}); err != nil || len(outcome.Moves) != 3*n {
					b.Fatal("not every object is moved:", err)
				}
			}
		})
	}
}

// BenchmarkRefactoring renames a block, its dependant and a block of twins.
func BenchmarkRefactoring(b *testing.B) {
	const text = "t.A: for_each = toset(var.items); name = each.key\nt.B: for_each = t.A; of = each.value.id\nu.C: for_each = toset(var.items)"
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var names strings.Builder
			for i := range n {
				fmt.Fprintf(&names, "item-%d ", i)
			}
			root := open(b, files(strings.ToLower(text)))
			environments := environmentsOf(b, text, []deployed{{"", names.String(), names.String()}})
			for b.Loop() {
				if repaired, err := moves.Repair(root, environments, nil, false); err != nil || len(repaired.Moves) != 3 {
					b.Fatal(err, len(repaired.Moves))
				}
			}
		})
	}
}
