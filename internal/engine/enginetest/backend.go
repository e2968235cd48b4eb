package enginetest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// Backend is a server for the http backend, on loopback. Each path holds one state.
type Backend struct {
	URL string

	mu       sync.Mutex
	states   map[string][]byte
	frozen   bool
	override http.HandlerFunc
}

// NewBackend serves until the test ends.
func NewBackend(tb testing.TB) *Backend {
	tb.Helper()
	b := &Backend{states: map[string][]byte{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.mu.Lock()
		if override := b.override; override != nil {
			b.mu.Unlock()
			override(w, r)
			return
		}
		defer b.mu.Unlock()
		switch {
		case r.Method == http.MethodGet && b.states[r.URL.Path] == nil:
			w.WriteHeader(http.StatusNotFound)
		case r.Method == http.MethodGet:
			_, _ = w.Write(b.states[r.URL.Path])
		case b.frozen:
			tb.Errorf("the backend got a %s, where only reading is allowed", r.Method)
		case r.Method == http.MethodPost:
			b.states[r.URL.Path], _ = io.ReadAll(r.Body)
		}
	}))
	tb.Cleanup(server.Close)
	b.URL = server.URL
	return b
}

// Freeze makes every later write or lock fail the test.
func (b *Backend) Freeze() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.frozen = true
}

// Answer makes handler answer every later request.
func (b *Backend) Answer(handler http.HandlerFunc) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.override = handler
}
