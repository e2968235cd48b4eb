// Package parallel spreads work over the cores.
package parallel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do for each item. A panic reaches the caller, who can then report it.
func Each[T any](items []T, do func(T)) {
	run(len(items), func(i int) { do(items[i]) })
}

// Map is Each with results. The error is that of the first item that fails.
func Map[T, R any](items []T, do func(T) (R, error)) ([]R, error) {
	results, errs := make([]R, len(items)), make([]error, len(items))
	run(len(items), func(i int) { results[i], errs[i] = do(items[i]) })
	return results, cmp.Or(errs...)
}

// run keeps its goroutines and works too, since a new goroutine has to grow its stack first.
func run(n int, do func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
			do(int(i))
		}
	}
	var workers sync.WaitGroup
	var crash atomic.Pointer[any]
	for range min(n, runtime.GOMAXPROCS(0)) - 1 {
		workers.Go(func() {
			defer func() {
				if value := recover(); value != nil {
					crash.Store(&value)
				}
			}()
			work()
		})
	}
	work()
	workers.Wait()
	if value := crash.Load(); value != nil {
		panic(*value)
	}
}
