// Package differential holds tfmod's promises against a real engine, on generated configurations.
//
//	go test ./internal/differential -v -cases 1000 -timeout 1h
//
// A failure prints the flags that repeat it, and its configuration before and after.
package differential

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

var (
	cases     = flag.Int("cases", 0, "the number of configurations to generate; by default as many as each test can afford in CI")
	firstSeed = flag.Int("seed", 1, "the seed of the first configuration; the others count up from it")
	batchSize = flag.Int("batch", 12, "the number of configurations that share a root")
	engine    = flag.String("engine", "tofu", "the program that judges: tofu or terraform")
)

var (
	failures atomic.Int64
	totals   = map[string]int{}
	totalsMu sync.Mutex
)

func tally(checked []string) {
	totalsMu.Lock()
	defer totalsMu.Unlock()
	for _, what := range checked {
		totals[what]++
	}
}

func logTotals(t *testing.T) {
	for _, what := range sortedKeys(totals) {
		t.Logf("%5d %s", totals[what], what)
	}
	clear(totals)
}

func seeds(byDefault int) (all []int) {
	for i := range cmp.Or(*cases, byDefault) {
		all = append(all, *firstSeed+i)
	}
	return all
}

func judgeInBatches(t *testing.T, name string, all []*scenario, try func(*batch) error) {
	for scenarios := range slices.Chunk(all, *batchSize) {
		t.Run(fmt.Sprint(name, " from ", scenarios[0].seed), func(t *testing.T) {
			t.Parallel()
			judge(t, scenarios, try)
		})
	}
}

func TestPromises(t *testing.T) {
	t.Cleanup(func() { logTotals(t) })
	// --pin applies to a whole root.
	groups := map[string][]*scenario{}
	for _, seed := range seeds(40) {
		s, group := generate(seed), "plain"
		if s.pin {
			group = "pinned"
		}
		groups[group] = append(groups[group], s)
	}
	for _, group := range sortedKeys(groups) {
		judgeInBatches(t, group, groups[group], (*batch).checkPromises)
	}
}

// Each edit that the report names is made and planned: on the original, on the rewrite and on the pinned rewrite.
func TestFigures(t *testing.T) {
	t.Cleanup(func() { logTotals(t) })
	var scenarios []*scenario
	for _, seed := range seeds(12) {
		s := generate(seed)
		// The figures are about a deployment that is in use, with no edit pending, and with nothing held back.
		s.applied.on = true
		s.today, s.edited, s.skip = s.applied, false, ""
		scenarios = append(scenarios, s)
	}
	judgeInBatches(t, "edits", scenarios, (*batch).checkFigures)
}
