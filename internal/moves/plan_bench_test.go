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
