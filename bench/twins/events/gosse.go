package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"unicode/utf8"

	gosse "github.com/tmaxmax/go-sse"
)

// newPeer is the example on go-sse, with a history of about as many events. It sends no heartbeats, and has no delay.
func newPeer() *http.Server {
	history, _ := gosse.NewFiniteReplayer(maxHistory/700, false) // the count is valid
	events := &gosse.Server{Provider: &gosse.Joe{Replayer: history}}
	var publishing sync.Mutex
	prefix, last := rand.Text()[:12]+"-", 0

	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		publishing.Lock()
		fmt.Fprintf(w, "id: %s%d\n\n", prefix, last)
		publishing.Unlock()
		_ = http.NewResponseController(w).Flush()
		events.ServeHTTP(w, r)
	})
	mux.HandleFunc("POST /{$}", func(w http.ResponseWriter, r *http.Request) {
		text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessage))
		if err != nil || !utf8.Valid(text) {
			http.Error(w, "POST up to 64 KiB of UTF-8", http.StatusBadRequest)
			return
		}
		publishing.Lock()
		defer publishing.Unlock()
		last++
		event := &gosse.Message{ID: gosse.ID(prefix + strconv.Itoa(last))}
		event.AppendData(string(text))
		_ = events.Publish(event) // the clients check it
		fmt.Fprintln(w, event.ID)
	})
	return &http.Server{Handler: http.NewCrossOriginProtection().Handler(mux), ReadHeaderTimeout: timeout}
}
