package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

// backendCommand serves the http backend's protocol, without locks, until the script ends.
func backendCommand(ts *testscript.TestScript, _ []string) {
	var states sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			body, _ := io.ReadAll(r.Body)
			states.Store(r.URL.Path, body)
		} else if state, ok := states.Load(r.URL.Path); ok {
			_, _ = w.Write(state.([]byte))
		} else {
			http.NotFound(w, r)
		}
	}))
	ts.Defer(server.Close)
	ts.Setenv("BACKEND", server.URL)
	ts.Setenv("TF_HTTP_ADDRESS", server.URL+"/default")
}
