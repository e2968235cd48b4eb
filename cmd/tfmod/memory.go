package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// pace is the heap size below which collecting only costs time, and the percentage by which a larger heap may grow.
type pace struct{ easyHeap, percent int64 }

var (
	// On a large heap, memory counts for more than time.
	oneRunPace = pace{156 << 20, 60}
	// A scan is mostly parsing, which leaves five times as much garbage as syntax. Each cycle marks all that syntax again.
	scanPace = pace{112 << 20, 400}
	// A bulk run has a process for each core, and each goes on to fill whatever it is given.
	bulkPace = pace{16 << 20, 60}
)

func paceOf(args []string) pace {
	if len(args) > 0 {
		switch args[0] {
		case "bulk", workerCommand:
			return bulkPace
		case "scan":
			return scanPace
		}
	}
	return oneRunPace
}

const (
	smallestHeap = 4 << 20 // Go's own, which it scales by the percentage too.
	// Text, such as a state's, costs a cycle nothing, so it earns little room for garbage.
	tightestPercent = 10
)

// tuneCollector sets the collector's pace anew after each cycle. A fixed memory
// limit would make it thrash on an input that needs more.
func tuneCollector(p pace) {
	if os.Getenv("GOGC") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), 1)
	scanned := min(int64(sample[1].Value.Uint64()), live)
	debug.SetGCPercent(int(min(max((p.easyHeap-live)*100/live, p.percent*scanned/live, tightestPercent), p.easyHeap*100/smallestHeap)))
	// The sentinel is too large for the tiny allocator, whose batches can outlive a cycle.
	runtime.AddCleanup(new([32]byte), tuneCollector, p)
}
