package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tfmod/tfmod/internal/finding"
)

// gracePeriod is how long a worker has to finish a write, or stop an engine, before it is killed.
const gracePeriod = 3 * time.Second

// pool keeps its workers between requests, since starting one costs more than a small repository.
type pool struct {
	options Options
	hello   greeting
	workers []*process // Nil until needed, and again after a death.
}

func newPool(o Options, size int) *pool {
	return &pool{options: o, hello: greeting{o.Settings, o.MaxMemory, max(runtime.GOMAXPROCS(0)/size, 1)}, workers: make([]*process, size)}
}

// each sends the requests 0 to n-1, and passes on the responses one at a time.
// A request that the end of the context cuts short gets none.
func (p *pool) each(ctx context.Context, n int, requestFor func(int) request, receive func(int, response)) {
	var (
		next  atomic.Int64
		turn  sync.Mutex
		group sync.WaitGroup
	)
	for worker := range p.workers {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				answer := p.ask(ctx, worker, requestFor(i))
				if ctx.Err() != nil && answer.Error != nil {
					return
				}
				turn.Lock()
				receive(i, answer)
				turn.Unlock()
			}
		})
	}
	group.Wait()
}

func (p *pool) ask(ctx context.Context, worker int, r request) response {
	if p.workers[worker] == nil {
		started, err := start(p.options.Worker, p.hello)
		if err != nil {
			return response{Error: &finding.Reason{Code: finding.CodeWorker, Cause: "cannot start a worker process: " + err.Error(), Remedy: "lower --jobs, and run again"}}
		}
		p.workers[worker] = started
	}
	if p.options.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.options.Timeout)
		defer cancel()
	}
	w := p.workers[worker]
	keep := context.AfterFunc(ctx, w.stop)
	var answer response
	err := w.requests.Encode(r)
	if err == nil {
		err = w.responses.Decode(&answer)
	}
	stopped := !keep()
	// After a panic, nothing in that process can be trusted.
	if stopped || err != nil || answer.Error != nil && answer.Error.Code == finding.CodeInternal {
		w.stop()
		p.workers[worker] = nil
	}
	switch {
	case stopped && (err != nil || answer.Error != nil):
		return response{Error: &finding.Reason{Code: finding.CodeTimeout, Cause: fmt.Sprintf("timed out after %s", p.options.Timeout), Remedy: "raise --timeout, or run `tfmod " + p.options.Command + "` on this repository alone"}}
	case err != nil:
		return response{Error: p.causeOfDeath(w)}
	}
	return answer
}

func (p *pool) causeOfDeath(w *process) *finding.Reason {
	if exit, ok := errors.AsType[*exec.ExitError](w.result); ok && exit.ExitCode() == outOfMemory {
		return &finding.Reason{Code: finding.CodeMemory, Cause: fmt.Sprintf("it needs more than %d MiB of memory", p.options.MaxMemory>>20), Remedy: "raise --max-memory"}
	}
	return &finding.Reason{Code: finding.CodeInternal, Cause: fmt.Sprintf("its worker process crashed (%v)", w.result), Remedy: "run `tfmod " + p.options.Command + "` on this repository alone to see why"}
}

func (p *pool) close() {
	var group sync.WaitGroup
	for _, w := range p.workers {
		if w != nil {
			group.Go(w.stop)
		}
	}
	group.Wait()
}

// process is a running worker.
type process struct {
	requests  *json.Encoder
	responses *json.Decoder
	// stop returns once the worker has ended, and has set result.
	stop   func()
	result error
}

func start(command []string, hello greeting) (*process, error) {
	cmd := exec.Command(command[0], command[1:]...)
	// Go's dump of a crash can quote a secret.
	if os.Getenv("TFMOD_DEBUG") != "" {
		cmd.Stderr = os.Stderr
	}
	isolate(cmd)
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	// Not StdoutPipe, which Wait would close under a response that is still to be read.
	out, feed := io.Pipe()
	cmd.Stdout, cmd.WaitDelay = feed, time.Second
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	w := &process{requests: json.NewEncoder(in), responses: json.NewDecoder(out)}
	ended := make(chan struct{})
	go func() {
		w.result = cmd.Wait()
		killGroup(cmd) // What a dead worker started must not go on changing a repository.
		close(ended)
		_ = feed.Close()
	}()
	w.stop = sync.OnceFunc(func() {
		_ = in.Close()
		select {
		case <-ended:
		case <-time.After(gracePeriod):
			_ = cmd.Process.Kill()
			_ = out.Close()
			<-ended
		}
	})
	_ = w.requests.Encode(hello) // If this fails, so does the first request.
	return w, nil
}
