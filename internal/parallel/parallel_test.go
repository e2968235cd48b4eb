package parallel

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func TestMapKeepsTheOrderAndTheFirstError(t *testing.T) {
	errs := []error{nil, errors.New("first"), nil, errors.New("second")}
	got, err := Map([]int{0, 1, 2, 3}, func(i int) (int, error) { return i * i, errs[i] })
	if !slices.Equal(got, []int{0, 1, 4, 9}) || !errors.Is(err, errs[1]) {
		t.Errorf("got %v and %v", got, err)
	}
	if got, err := Map(nil, func(int) (int, error) { return 0, errs[1] }); len(got) != 0 || err != nil {
		t.Errorf("no items gave %v and %v", got, err)
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	defer func() {
		if value := recover(); value != "fault" {
			t.Errorf("recovered %v", value)
		}
	}()
	var started sync.WaitGroup
	started.Add(2)
	Each([]int{0, 1}, func(int) {
		started.Done()
		started.Wait() // So that one of the two runs on another goroutine.
		panic("fault")
	})
}
