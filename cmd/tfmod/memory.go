package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// A run is short, so collecting a heap below this size only costs time.
	easyHeap = 64 << 20
	// Go scales its smallest heap, 4 MiB, by the percentage too.
	widestPercent = easyHeap / (4 << 20) * 100
	// On a large heap, memory counts for more than time.
	tightestPercent = 60
)

// tuneCollector sets the collector's pace anew after each cycle. A fixed memory
// limit would make it thrash on an input that needs more.
func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(collectorPercent(live[0].Value.Uint64()))
	// The sentinel is too large for the tiny allocator, whose batches can outlive a cycle.
	runtime.AddCleanup(new([32]byte), func(struct{}) { tuneCollector() }, struct{}{})
}

func collectorPercent(live uint64) int {
	room := int64(easyHeap) - int64(live)
	return int(min(max(room*100/max(int64(live), 1), tightestPercent), widestPercent))
}
