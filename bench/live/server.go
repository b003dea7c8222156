package main

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// serve accepts a control connection and then the subscribers. Each byte on that connection starts a
// step: the warm-up, the measured messages, and the end of the streams.
func serve(listener net.Listener, way string, l load) error {
	control, err := listener.Accept()
	if err != nil {
		return err
	}
	defer func() { _ = control.Close() }()
	streams := make([]stream, l.streams)
	for i := range streams {
		streams[i] = newStream(way, l)
	}
	if l.sse {
		defer serveEvents(listener, streams[0], l.subscribers).Close()
	} else if err := serveConns(listener, streams, l.subscribers); err != nil {
		return err
	}
	awaitStep := func() error {
		_, err := io.ReadFull(control, make([]byte, 1))
		return err
	}
	defer func() {
		for _, s := range streams {
			_ = s.Close()
		}
	}()
	for _, numbers := range [][2]int{{0, l.warmUp}, {l.warmUp, l.warmUp + l.measured}} {
		if err := awaitStep(); err != nil {
			return err
		}
		l.publish(streams, numbers[0], numbers[1])
	}
	return awaitStep()
}

// serveConns returns once it has all the subscribers.
func serveConns(listener net.Listener, streams []stream, subscribers int) error {
	for _, s := range streams {
		for range subscribers {
			conn, err := listener.Accept()
			if err != nil {
				return err
			}
			send := s.subscribe()
			go func() {
				send(conn)
				_ = conn.Close()
			}()
		}
	}
	return nil
}

func serveEvents(listener net.Listener, s stream, subscribers int) *httptest.Server {
	sends := make(chan func(io.Writer), subscribers)
	for range subscribers {
		sends <- s.subscribe()
	}
	events := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		w.(http.Flusher).Flush()
		(<-sends)(w)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(events)}}
	server.StartTLS()
	return server
}

var messages = sync.Pool{New: func() any { return new([keySize]byte) }}

// publish sends the messages from number first up to end, on each stream.
func (l load) publish(streams []stream, first, end int) {
	var publishers sync.WaitGroup
	start := time.Now()
	for i, s := range streams {
		publishers.Go(func() {
			due := start.Add(l.gap * time.Duration(i) / time.Duration(l.streams)) // out of step, as real streams are
			for number := first; number < end; number++ {
				time.Sleep(time.Until(due))
				room := messages.Get().(*[keySize]byte)
				_, _ = s.Write(l.appendMessage(room[:0], i, number, due))
				messages.Put(room)
				due = due.Add(l.gap)
			}
		})
	}
	publishers.Wait()
}
