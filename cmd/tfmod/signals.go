package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/tfmod/tfmod/internal/engine"
)

// stopDelay is how long a run may take to end by itself: an engine gets 400 ms of it.
const stopDelay = 700 * time.Millisecond

// writing is held while the user's files are replaced, which a signal lets finish.
var writing sync.Mutex

// stopOnSignals gives a context that a signal cancels. If the run then does not end in time, it is
// ended with no copy of a state left behind. A patient run has work to record, and ends so only at a second signal.
func (c *console) stopOnSignals(patient bool) context.Context {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // As under nohup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-signals
		cancel()
		if time.Sleep(stopDelay); patient {
			c.progress("stopping; interrupt again to quit at once")
			<-signals
		}
		writing.Lock()
		c.fail(cmp.Or(engine.Abort(), ctx.Err()))
		os.Exit(int(exitFailed))
	}()
	return ctx
}
