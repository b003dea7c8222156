package main

import (
	"context"
	"errors"
	"expvar"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
)

// A config has the flags that a relay goes by.
type config struct {
	maxLag                        int64
	maxDelay, patience, reconnect time.Duration
	origins                       origins
}

// A relay has a stream for each path that is being published to.
type relay struct {
	running context.Context
	pool    *poolio.Pool
	config
	playing sync.WaitGroup // the viewers

	mu      sync.Mutex
	streams map[string]*stream
}

func newRelay(running context.Context, pool *poolio.Pool, c config) *relay {
	return &relay{running: running, pool: pool, config: c, streams: map[string]*stream{}}
}

func (r *relay) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /", r.publish)
	mux.HandleFunc("GET /", r.view)
	if len(r.origins) > 0 {
		mux.HandleFunc("OPTIONS /", r.origins.preflight)
	}
	mux.Handle("GET /debug/vars", expvar.Handler())
	mux.HandleFunc("POST /debug/vars", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "this path is the relay's own", http.StatusForbidden)
	})
	return mux
}

func (r *relay) publish(w http.ResponseWriter, req *http.Request) {
	// Otherwise net/http would read on in a refused stream before it sent the reply.
	w.Header().Set("Connection", "close")
	control := http.NewResponseController(w)
	defer func() { _ = control.SetReadDeadline(time.Now().Add(time.Second)) }()

	p := &publisher{breakOff: func() { _ = control.SetReadDeadline(time.Unix(1, 0)) }, gone: make(chan struct{})}
	s := r.open(req.URL.Path, p)
	if s == nil {
		http.Error(w, fmt.Sprintf("%q has a publisher already", req.URL.Path), http.StatusConflict)
		return
	}
	defer r.leave(req.URL.Path, s)
	body := poolio.NewReader(req.Body, poolio.WithPool(r.pool))
	defer body.Release()
	body.BeforeRead(func() error {
		now := time.Now()
		p.listeningSince.Store(&now)
		return errors.Join(r.running.Err(), control.SetReadDeadline(now.Add(r.patience)), p.check())
	})
	switch err := s.relay(body); {
	case err == nil:
		w.WriteHeader(http.StatusNoContent)
	case r.running.Err() != nil:
		http.Error(w, "the relay is stopping", http.StatusServiceUnavailable)
	case p.check() != nil:
		http.Error(w, errReplaced.Error(), http.StatusConflict)
	case errors.Is(err, os.ErrDeadlineExceeded):
		http.Error(w, fmt.Sprint("nothing came for ", r.patience), http.StatusRequestTimeout)
	default:
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

func (r *relay) view(w http.ResponseWriter, req *http.Request) {
	r.origins.allow(w, req)
	r.mu.Lock()
	s := r.streams[req.URL.Path]
	r.mu.Unlock()
	if s == nil {
		http.Error(w, fmt.Sprintf("nobody is publishing to %q", req.URL.Path), http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "video/x-flv")
	w.Header().Set("Cache-Control", "no-store")
	if req.Method == http.MethodHead {
		return
	}
	w.Header().Set("Connection", "close")
	control := http.NewResponseController(w)
	v := s.join(req.Context(), func() { _ = control.Flush() })
	if v == nil {
		return
	}
	r.playing.Add(1) // while the server's Shutdown still waits for this request
	out, err := takeOver(control, req, r.pool)
	if err != nil {
		_ = v.subscription.Close()
		r.playing.Done()
		return
	}
	go func() { // once the handler has returned, net/http lets go of its buffers
		defer r.playing.Done()
		defer out.close()
		defer func() { _ = v.subscription.Close() }()
		defer context.AfterFunc(s.abandoned, out.breakOff)()
		if v.play(out) == io.EOF { // there is nobody to tell of an error
			out.end()
		}
	}()
}

// wait returns when the viewers have gone, or ctx ends. It comes after the server's Shutdown, which
// does not know of their connections.
func (r *relay) wait(ctx context.Context) {
	ctx, done := context.WithCancel(ctx)
	go func() {
		defer done()
		r.playing.Wait()
	}()
	<-ctx.Done()
}

type streamStats struct {
	fanout.Stats
	Waiting int // viewers that have yet to subscribe
}

func (r *relay) stats() map[string]streamStats {
	r.mu.Lock()
	defer r.mu.Unlock()
	stats := map[string]streamStats{}
	for path, s := range r.streams {
		s.mu.Lock()
		stats[path] = streamStats{s.hub.Stats(), len(s.lobby)}
		s.mu.Unlock()
	}
	return stats
}
