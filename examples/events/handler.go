package main

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/sse"
)

func newHandler(c config, events *sse.Server) (http.Handler, error) {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		topics := r.URL.Query()["topic"]
		if len(topics) == 0 {
			topics = []string{""}
		}
		if events.Serve(w, r, topics...) != nil {
			panic(http.ErrAbortHandler) // so that the client does not see a clean end
		}
	})
	mux.HandleFunc("POST /{$}", func(w http.ResponseWriter, r *http.Request) { publish(w, r, events, c.maxMessage) })
	mux.HandleFunc("OPTIONS /{$}", preflight)

	// A browser lets any page send a POST, even one that may not read the reply.
	guard := http.NewCrossOriginProtection()
	if c.origin != "" && c.origin != "*" {
		if err := guard.AddTrustedOrigin(c.origin); err != nil {
			return nil, fmt.Errorf("-origin: %w", err)
		}
	}
	guarded := guard.Handler(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c.origin != "" {
			w.Header().Set("Access-Control-Allow-Origin", c.origin)
		}
		guarded.ServeHTTP(w, r)
	}), nil
}

func preflight(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Access-Control-Allow-Headers", "Content-Type, Last-Event-ID")
	w.WriteHeader(http.StatusNoContent)
}

func publish(w http.ResponseWriter, r *http.Request, events *sse.Server, maxMessage int64) {
	body, err := httpbuf.ReadRequestBody(r, maxMessage)
	if err != nil {
		httpbuf.Refuse(w, err)
		return
	}
	defer body.Release()
	switch id, err := events.Publish(r.URL.Query().Get("topic"), "", body.Bytes()); {
	case errors.Is(err, poolio.ErrReleased):
		http.Error(w, "the server is shutting down", http.StatusServiceUnavailable)
	case err != nil:
		http.Error(w, "the message is not UTF-8", http.StatusBadRequest)
	default:
		fmt.Fprintln(w, id)
	}
}
