// Package differential holds tfmod's promises against a real engine, on generated configurations.
//
//	go test ./internal/differential -v -cases 1000 -timeout 1h
//
// A failure prints the flags that repeat it, and its configuration before and after.
package differential

import (
	"flag"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

var (
	cases        = flag.Int("cases", 40, "the number of configurations to generate")
	offlineCases = flag.Int("offline-cases", 200, "the number of configurations to migrate without an engine")
	firstSeed    = flag.Int("seed", 1, "the seed of the first configuration; the others count up from it")
	batchSize    = flag.Int("batch", 12, "the number of configurations that share a root")
	engine       = flag.String("engine", "tofu", "the program that judges: tofu or terraform")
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

func TestPromises(t *testing.T) {
	// --pin applies to a whole root.
	groups := map[string][]*scenario{}
	for seed := *firstSeed; seed < *firstSeed+*cases; seed++ {
		s, group := generate(seed), "plain"
		if s.pin {
			group = "pinned"
		}
		groups[group] = append(groups[group], s)
	}
	for _, group := range sortedKeys(groups) {
		for scenarios := range slices.Chunk(groups[group], *batchSize) {
			t.Run(fmt.Sprint(group, " from ", scenarios[0].seed), func(t *testing.T) {
				t.Parallel()
				judge(t, scenarios)
			})
		}
	}
	t.Cleanup(func() {
		for _, what := range sortedKeys(totals) {
			t.Logf("%5d %s", totals[what], what)
		}
	})
}
