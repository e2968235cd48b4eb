//go:build unix

package engine

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/tfmod/tfmod/internal/engine/enginetest"
)

// The engine ignores interrupts, and holds a pipe open. It writes to that if it lives long enough.
func TestEngineDoesNotOutliveItsWrapper(t *testing.T) {
	const start = "#!/bin/sh\n(trap '' INT; exec 3>pipe; sleep 20; echo survived >&3) "
	for name, test := range map[string]struct {
		script  string
		cancels bool
	}{
		"cancelled":                    {start + ">log; cat log", true},
		"cancelled after its wrapper":  {start + "& exit", true},
		"only the wrapper gets killed": {start + ">log 2>&1 & until [ -e started ]; do sleep 0.05; done; kill $$", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := Workdir{Dir: t.TempDir(), Binary: fakeEngine(t, test.script), Environ: enginetest.Environ()}
			if err := syscall.Mkfifo(filepath.Join(w.Dir, "pipe"), 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() { _, _ = w.run(ctx, time.Minute, "init") }() // Only what it leaves behind matters.
			pipe, err := os.Open(filepath.Join(w.Dir, "pipe"))
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = pipe.Close() }()
			if enginetest.Write(t, w.Dir, map[string]string{"started": ""}); test.cancels {
				cancel()
			}
			if said, err := io.ReadAll(pipe); err != nil || len(said) > 0 {
				t.Errorf("got %q, %v", said, err)
			}
		})
	}
}
