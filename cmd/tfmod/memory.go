package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap sizes below which collecting only costs time.
const (
	oneRunHeap = 144 << 20
	// A scan is mostly parsing, which leaves five times as much garbage as syntax. Each cycle marks all that syntax again.
	scanHeap = 448 << 20
	// A bulk run has a process for each core, and each goes on to fill whatever it is given.
	bulkHeap = 16 << 20
)

func easyHeapOf(args []string) int64 {
	if len(args) > 0 {
		switch args[0] {
		case "bulk", workerCommand:
			return bulkHeap
		case "scan":
			return scanHeap
		}
	}
	return oneRunHeap
}

const (
	smallestHeap = 4 << 20 // Go's own, which it scales by the percentage too.
	// On a large heap, memory counts for more than time.
	largeHeapPercent = 60
	// Text, such as a state's, costs a cycle nothing, so it earns little room for garbage.
	tightestPercent = 10
)

// tuneCollector sets the collector's pace anew after each cycle. A fixed memory
// limit would make it thrash on an input that needs more.
func tuneCollector(easyHeap int64) {
	if os.Getenv("GOGC") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), 1)
	scanned := min(int64(sample[1].Value.Uint64()), live)
	debug.SetGCPercent(int(min(max((easyHeap-live)*100/live, largeHeapPercent*scanned/live, tightestPercent), easyHeap*100/smallestHeap)))
	// The sentinel is too large for the tiny allocator, whose batches can outlive a cycle.
	runtime.AddCleanup(new([32]byte), tuneCollector, easyHeap)
}
