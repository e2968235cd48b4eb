package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// pace is the heap size below which collecting only costs time, and the percentage by which a larger heap may grow.
type pace struct{ easyHeap, percent int64 }

var (
	// On a large heap, memory counts for more than time.
	oneRunPace = pace{156 << 20, thriftyPercent}
	// A scan is mostly parsing, which leaves five times as much garbage as syntax. Each cycle marks all that syntax again.
	scanPace = pace{112 << 20, 400}
	// A bulk run has a process for each core, and each goes on to fill whatever it is given.
	bulkPace = pace{16 << 20, thriftyPercent}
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
	thriftyPercent = 60
	// The runtime counts its own memory and the program's stacks towards a limit.
	limitSlack   = 32 << 20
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
	growth := int64(thriftyPercent)
	if live > p.easyHeap/2 {
		growth = p.percent
	}
	percent := min(max((p.easyHeap-live)*100/live, growth*scanned/live, tightestPercent), p.easyHeap*100/smallestHeap)
	debug.SetGCPercent(int(percent))
	// On busy cores the next call may be late, and the percentage of a small heap is far too high for what follows it.
	if os.Getenv("GOMEMLIMIT") == "" {
		limit := int64(math.MaxInt64)
		if live < smallestHeap {
			limit = p.easyHeap + limitSlack
		}
		debug.SetMemoryLimit(limit)
	}
	// The sentinel is too large for the tiny allocator, whose batches can outlive a cycle.
	runtime.AddCleanup(new([32]byte), tuneCollector, p)
}
