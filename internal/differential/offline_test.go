package differential

import (
	"fmt"
	"testing"

	"github.com/tfmod/tfmod/internal/match/matchtest"
)

// Without an engine many more configurations fit in the time. This shows only that they are migrated, once.
func TestMigratesWithoutState(t *testing.T) {
	for _, seed := range seeds(200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			v := &verdict{scenario: generate(seed)}
			b := &batch{t: t, verdicts: []*verdict{v}, dir: matchtest.Write(t, filesOf(v.scenario)), pin: v.pin}
			b.supply(func(v *verdict) data { return v.today })
			for _, step := range []func() error{b.migrate, b.checkSecondRun} {
				if err := step(); err != nil {
					v.fault("%v", err)
					break
				}
			}
			b.report(v)
		})
	}
}
