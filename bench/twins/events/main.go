// Events is examples/events on channels, or on go-sse.
package main

import (
	"bytes"
	"crypto/rand"
	"flag"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/poolio/poolio/bench/twins/serve"
)

// These are the example's defaults.
const (
	maxHistory, eventCost = 4 << 20, 64
	maxMessage            = 64 << 10
	heartbeat, timeout    = 15 * time.Second, 30 * time.Second
)

// maxQueue is the events or batches that a client may fall behind. The example allows it many more.
const maxQueue = 256

func main() {
	delay, peer := flag.Duration("delay", 0, "how long to hold events back"), flag.Bool("peer", false, "use go-sse")
	if flag.Parse(); *peer {
		serve.HTTP(newPeer())
	}
	serve.HTTP(newTwin(*delay))
}

// A twin is examples/events with the standard library alone. All the clients share an event's bytes.
type twin struct {
	prefix string
	delay  time.Duration

	mu          sync.Mutex
	clients     map[chan []byte]struct{}
	history     [][]byte
	historySize int
	last        int // the number of the latest event
	held        int // how many of the latest wait for the delay
}

func newTwin(delay time.Duration) *http.Server {
	t, mux := &twin{prefix: rand.Text()[:12] + "-", delay: delay, clients: map[chan []byte]struct{}{}}, http.NewServeMux()
	mux.HandleFunc("GET /{$}", t.subscribe)
	mux.HandleFunc("POST /{$}", t.publish)
	return &http.Server{
		Handler: http.NewCrossOriginProtection().Handler(mux), ReadTimeout: timeout, WriteTimeout: timeout,
		HTTP2: &http.HTTP2Config{WriteByteTimeout: timeout},
	}
}

var dataLines = strings.NewReplacer("\r\n", "\ndata: ", "\r", "\ndata: ", "\n", "\ndata: ")

func (t *twin) publish(w http.ResponseWriter, r *http.Request) {
	text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessage))
	if err != nil || !utf8.Valid(text) {
		http.Error(w, "POST up to 64 KiB of UTF-8", http.StatusBadRequest)
		return
	}
	fmt.Fprintln(w, t.add(dataLines.Replace(string(text))))
}

func (t *twin) add(data string) (id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last++
	id = t.prefix + strconv.Itoa(t.last)
	event := fmt.Appendf(nil, "data: %s\nid: %s\n\n", data, id)
	t.history, t.historySize = append(t.history, event), t.historySize+len(event)+eventCost
	if t.delay == 0 {
		t.send(event)
	} else {
		t.hold()
	}
	for t.historySize > maxHistory && len(t.history) > t.held {
		t.historySize -= len(t.history[0]) + eventCost
		t.history[0], t.history = nil, t.history[1:]
	}
	return id
}

// hold keeps the latest event back. One timer serves all the clients, who wake only for a batch.
func (t *twin) hold() {
	t.held++
	if t.held > 1 {
		return
	}
	time.AfterFunc(t.delay, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.release()
	})
}

func (t *twin) release() {
	if t.held > 0 && len(t.clients) > 0 {
		t.send(bytes.Join(t.history[len(t.history)-t.held:], nil))
	}
	t.held = 0
}

func (t *twin) send(events []byte) {
	for queue := range t.clients {
		select {
		case queue <- events:
		default:
			delete(t.clients, queue)
			close(queue)
		}
	}
}

// join adds a client, and returns what it must be sent first.
func (t *twin) join(queue chan []byte, lastID string) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.release()
	t.clients[queue] = struct{}{}
	digits, ours := strings.CutPrefix(lastID, t.prefix)
	last, err := strconv.Atoi(digits)
	switch missed := t.last - last; {
	case lastID == "":
		return fmt.Appendf(nil, "id: %s%d\n\n", t.prefix, t.last)
	case !ours || err != nil || missed < 0 || missed > len(t.history):
		return fmt.Appendf(nil, "event: gone\ndata: events may have been missed\nid: %s%d\n\n", t.prefix, t.last)
	default:
		return fmt.Appendf(nil, "id: %s\n\n%s", lastID, bytes.Join(t.history[len(t.history)-missed:], nil))
	}
}

func (t *twin) leave(queue chan []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.clients, queue)
}

func (t *twin) subscribe(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")
	queue := make(chan []byte, maxQueue)
	next := t.join(queue, r.Header.Get("Last-Event-ID"))
	defer t.leave(queue)
	beats := time.NewTicker(heartbeat)
	defer beats.Stop()
	control, gone := http.NewResponseController(w), r.Context().Done()
	_ = control.SetWriteDeadline(time.Now().Add(heartbeat + timeout))
	for open := true; open; {
		if _, err := w.Write(next); err != nil || len(queue) == 0 && control.Flush() != nil {
			return
		}
		select {
		case next, open = <-queue:
		case <-beats.C:
			next = []byte(":\n\n")
			_ = control.SetWriteDeadline(time.Now().Add(heartbeat + timeout))
		case <-gone:
			return
		}
	}
}
