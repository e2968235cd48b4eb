package fleet

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/report"
)

// A worker reads one greeting and then requests, and answers each with a response, all as JSON.
type (
	greeting struct {
		Settings  Settings
		MaxMemory int64
		Threads   int
	}
	request struct {
		Target target
		// Survey asks for the survey in place of the command.
		Survey  bool
		Run     string
		Failure *finding.Reason // The survey's, which stands for the command too.
		Empty   bool            // The repository has no configuration.
		Calls   []call          // Those that reach it.
	}
	response struct {
		Survey  survey
		Outcome report.Repository
		Resumed bool
		Error   *finding.Reason
	}
)

// outOfMemory is the exit status of a worker that has passed its limit.
const outOfMemory = 3

// Serve is the body of a worker process. It stops, also in the middle of a request, when its input ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, migrate Migrate) error {
	decoder, encoder := json.NewDecoder(in), json.NewEncoder(out)
	var hello greeting
	if err := decoder.Decode(&hello); err != nil {
		return err
	}
	runtime.GOMAXPROCS(hello.Threads)
	if hello.MaxMemory > 0 {
		go limitMemory(hello.MaxMemory)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	requests := make(chan request)
	go func() {
		defer close(requests)
		for {
			var next request
			if decoder.Decode(&next) != nil {
				break
			}
			requests <- next
		}
		cancel()
		// If the parent was killed, nobody else would end a computation that does not look at its context.
		time.AfterFunc(2*gracePeriod, func() { os.Exit(1) })
	}()
	for next := range requests {
		if err := encoder.Encode(answer(ctx, hello.Settings, next, migrate)); err != nil {
			return err
		}
	}
	return nil
}

func answer(ctx context.Context, settings Settings, r request, migrate Migrate) (reply response) {
	defer func() {
		if value := recover(); value != nil {
			reply = response{Error: report.Crash(value)}
		}
	}()
	var err error
	switch {
	case r.Failure != nil:
		err = r.Failure
	case !r.Survey:
		reply, err = (&job{Settings: settings, request: r, migrate: migrate, store: newStore(settings, r.Target)}).do(ctx)
	default:
		if r.Target.URL != "" {
			err = obtain(ctx, r.Target)
		}
		if err == nil {
			reply.Survey, err = surveyOf(ctx, r.Target, settings)
		}
	}
	if err != nil {
		reply.Error = finding.AsReason(err)
	}
	return reply
}

// limitMemory makes the collector work harder near the limit, and ends the process past it.
func limitMemory(limit int64) {
	debug.SetMemoryLimit(limit - limit/8)
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(25 * time.Millisecond) {
		if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > uint64(limit) {
			os.Exit(outOfMemory)
		}
	}
}
