package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap sizes below which collecting only costs time.
const (
	oneRunHeap = 64 << 20
	// A bulk run has a process for each core, and each goes on to fill whatever it is given.
	bulkHeap = 16 << 20
)

const (
	smallestHeap = 4 << 20 // Go's own, which it scales by the percentage too.
	// On a large heap, memory counts for more than time.
	tightestPercent = 60
)

// tuneCollector sets the collector's pace anew after each cycle. A fixed memory
// limit would make it thrash on an input that needs more.
func tuneCollector(easyHeap int64) {
	if os.Getenv("GOGC") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), 1)
	debug.SetGCPercent(int(min(max((easyHeap-live)*100/live, tightestPercent), easyHeap*100/smallestHeap)))
	// The sentinel is too large for the tiny allocator, whose batches can outlive a cycle.
	runtime.AddCleanup(new([32]byte), tuneCollector, easyHeap)
}
