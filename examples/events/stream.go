package main

import (
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

// A stream is a response with a heartbeat. Each beat sends a comment and moves the write deadline on.
// A stalled write holds the beats up, so the deadline passes and ends it, however little is published.
type stream struct {
	w                  http.ResponseWriter
	control            *http.ResponseController
	heartbeat, timeout time.Duration

	// These two are a lock for w and the fields below. It is fair, so a busy stream does not starve the beats.
	users atomic.Int32  // that have it or want it
	turn  chan struct{} // passes it on, and is left alone when nobody waits

	timer     *time.Timer
	unflushed bool // WriteTo may be inside an event, since it flushes only between them
	stopped   bool
}

func startStream(w http.ResponseWriter, heartbeat, timeout time.Duration) *stream {
	s := &stream{w: w, control: http.NewResponseController(w), heartbeat: heartbeat, timeout: timeout, turn: make(chan struct{}, 1)}
	s.lock()
	defer s.unlock()
	s.extendDeadline()
	s.timer = time.AfterFunc(heartbeat, s.beat)
	return s
}

func (s *stream) lock() {
	if s.users.Add(1) > 1 {
		<-s.turn
	}
}

func (s *stream) unlock() {
	if s.users.Add(-1) > 0 {
		s.turn <- struct{}{}
	}
}

// extendDeadline replaces the server's WriteTimeout, which is for a whole response.
func (s *stream) extendDeadline() {
	_ = s.control.SetWriteDeadline(time.Now().Add(s.heartbeat + s.timeout)) // it fails only on a closed connection
}

func (s *stream) beat() {
	s.lock()
	defer s.unlock()
	if s.stopped {
		return
	}
	s.extendDeadline()
	s.timer.Reset(s.heartbeat)
	if !s.unflushed {
		// After a failure net/http ends the request's context, and that closes the subscription.
		_, _ = io.WriteString(s.w, ":\n")
		_ = s.control.Flush()
	}
}

// stop waits for a beat that is under way: nothing may use a response once its handler has returned.
func (s *stream) stop() {
	s.lock()
	defer s.unlock()
	s.stopped = true
	s.timer.Stop()
}

func (s *stream) Write(p []byte) (int, error) {
	s.lock()
	defer s.unlock()
	s.unflushed = true
	return s.w.Write(p)
}

func (s *stream) Flush() error {
	s.lock()
	defer s.unlock()
	s.unflushed = false
	return s.control.Flush()
}

// Unwrap lets WriteTo find SetWriteDeadline, with which it breaks off a write to a slow client.
func (s *stream) Unwrap() http.ResponseWriter { return s.w }
