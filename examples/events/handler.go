package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"unicode/utf8"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
)

type handler struct {
	config
	feed *feed
}

func newHandler(c config, f *feed) (http.Handler, error) {
	h, mux := &handler{c, f}, http.NewServeMux()
	mux.HandleFunc("GET /{$}", h.subscribe)
	mux.HandleFunc("POST /{$}", h.publish)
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

func (h *handler) publish(w http.ResponseWriter, r *http.Request) {
	body, err := httpbuf.ReadRequestBody(r, h.maxMessage, h.feed.pool)
	if errors.Is(err, poolio.ErrTooLarge) {
		http.Error(w, fmt.Sprintf("a message may have at most %d bytes", h.maxMessage), http.StatusRequestEntityTooLarge)
		return
	} else if err != nil {
		http.Error(w, "cannot read the message: "+err.Error(), http.StatusBadRequest)
		return
	}
	defer body.Release()
	text := body.Bytes()
	if !utf8.Valid(text) {
		http.Error(w, "the message is not UTF-8", http.StatusBadRequest)
		return
	}
	id, err := h.feed.publish(text)
	if err != nil { // the pool has no budget, so the hub is closed
		http.Error(w, "the server is shutting down", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, id)
}

func (h *handler) subscribe(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold events back
	if r.Method == http.MethodHead {
		return
	}
	sub, opening := h.feed.subscribe(r.Header.Get("Last-Event-ID"))
	defer context.AfterFunc(r.Context(), func() { _ = sub.Close() })() // the client has gone
	out := startStream(w, h.heartbeat, h.timeout)
	defer out.stop()
	_, _ = io.WriteString(out, opening) // WriteTo flushes it, and meets any error again
	if _, err := sub.WriteTo(out); err != nil {
		panic(http.ErrAbortHandler) // so that the client does not see a clean end
	}
}
