package sse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/poolio/poolio/fanout"
)

// Serve is the whole of a handler. It sends the headers at once, and then the events of the given topics until the client
// leaves or s is closed, when it returns nil. A client that is too slow is cut off with [fanout.ErrSlow], and one that
// stalls with [os.ErrDeadlineExceeded]. The caller chooses the topics, since only it knows who may see them.
//
// A client that has an id, in Last-Event-ID or else in the query's lastEventId, first gets every event after that one.
// If the history does not reach back so far, or the id is from before a restart, it gets an event of the type "gone".
//
// Serve replaces the server's WriteTimeout. Under HTTP/2, only the server's HTTP2.WriteByteTimeout can end a connection
// whose socket is full, so set that. A middleware's ResponseWriter must have Unwrap, as [http.ResponseController] asks, and
// also Flush if it buffers.
func (s *Server) Serve(w http.ResponseWriter, r *http.Request, topics ...string) error {
	header := w.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Accel-Buffering", "no") // or nginx would hold events back
	header.Del("Content-Length")
	if r.Method == http.MethodHead {
		return nil
	}
	sub, opening := s.subscribe(cmp.Or(r.Header.Get("Last-Event-ID"), r.URL.Query().Get("lastEventId")), topics)
	defer func() { _ = sub.Close() }()
	defer context.AfterFunc(r.Context(), func() { _ = sub.Close() })() // the client has gone

	out := &stream{ResponseWriter: w, server: s, sub: sub, lastID: sub.Stats().Last}
	defer out.stop()
	began := time.Now()
	if err := out.open(opening); errors.Is(err, http.ErrNotSupported) {
		http.Error(w, "the server cannot stream", http.StatusInternalServerError)
		return fmt.Errorf("sse: the ResponseWriter cannot flush, and has no Unwrap that leads to one that can: %w", err)
	} else if err == nil {
		_, _ = sub.WriteTo(out) // Err has the first cause, where this may have the Close that it led to
	}
	server, _ := r.Context().Value(http.ServerContextKey).(*http.Server)
	switch err := sub.Err(); {
	case err == io.EOF:
	case errors.Is(err, fanout.ErrSlow):
		return err
	case time.Since(out.stalledUntil) < time.Second:
		return fmt.Errorf("sse: a write was stalled for %v: %w", s.config.Timeout, os.ErrDeadlineExceeded)
	case out.noDeadline && server != nil && server.WriteTimeout > 0 && time.Since(began) >= server.WriteTimeout:
		return fmt.Errorf("sse: the ResponseWriter has no Unwrap, so the server's WriteTimeout has applied: %w", os.ErrDeadlineExceeded)
	}
	return nil
}

// subscribe starts after the event lastID, or else at the present. The client must be sent opening first. That sets its
// last id, so it has a place to return to before any event comes.
func (s *Server) subscribe(lastID string, topics []string) (sub *fanout.Subscription, opening string) {
	digits, ours := strings.CutPrefix(lastID, s.prefix)
	if last, err := strconv.ParseInt(digits, 10, 64); ours && err == nil {
		sub, _ = s.topics.SubscribeAfter(last, fanout.Disconnect, topics...) // or else it is gone
	}
	if sub == nil {
		if sub = s.topics.Subscribe(fanout.Disconnect, topics...); lastID != "" {
			opening = "event: " + gone + "\ndata: events may have been missed\n"
		}
	}
	return sub, opening + "id: " + s.id(sub.Stats().Last) + "\n\n"
}

// A stream is a response with beats, which WriteTo makes between two events. Each moves the write deadline on. A stalled
// write holds the beats up, so the deadline passes and ends it, however little is published.
type stream struct {
	http.ResponseWriter
	server *Server
	sub    *fanout.Subscription

	timer     *time.Timer
	heartbeat time.Time
	lastID    int64 // that a heartbeat or the opening has given

	deadline   time.Time
	noDeadline bool // can be set

	writing      time.Time // when the last write began
	stalledUntil time.Time // the end of the last call that took the whole timeout
}

// Write gives each piece of a long event its own time.
func (s *stream) Write(p []byte) (written int, err error) {
	const piece = 64 << 10
	for written < len(p) && err == nil {
		if s.writing = time.Now(); s.deadline.Sub(s.writing) < s.server.config.Timeout {
			if err := s.extendDeadline(); err != nil {
				return written, err
			}
		}
		var n int
		n, err = s.ResponseWriter.Write(p[written:min(written+piece, len(p))])
		written += n
	}
	if err != nil {
		s.noteStall()
	}
	return written, err
}

func (s *stream) Flush() error {
	defer s.noteStall()
	return http.NewResponseController(s.ResponseWriter).Flush()
}

// noteStall goes by the clock. HTTP/2 has the same error for a stalled client and for one that has left, and a wrapper's
// Flush may have none.
func (s *stream) noteStall() {
	if time.Since(s.writing) >= s.server.config.Timeout {
		s.stalledUntil = time.Now()
	}
}

// Unwrap lets WriteTo find SetWriteDeadline.
func (s *stream) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func (s *stream) open(opening string) error {
	s.heartbeat = time.Now().Add(s.server.config.Heartbeat)
	s.writing = time.Now()
	if err := s.extendDeadline(); err != nil {
		return err
	}
	if err := s.Flush(); err != nil { // while the status can still change
		return err
	}
	if _, err := io.WriteString(s, opening); err != nil {
		return err
	}
	return s.Flush()
}

// untilBeat is no longer than the timeout, so that a stall is noticed in twice that.
func (s *stream) untilBeat() time.Duration {
	return min(time.Until(s.heartbeat), s.server.config.Timeout)
}

// extendDeadline returns the end of the subscription, if it has come: the deadline that it set may now be undone.
func (s *stream) extendDeadline() error {
	s.deadline = time.Now().Add(max(s.untilBeat(), 0) + s.server.config.Timeout)
	s.noDeadline = errors.Is(http.NewResponseController(s.ResponseWriter).SetWriteDeadline(s.deadline), http.ErrNotSupported)
	if err := s.sub.Err(); err != io.EOF {
		return err
	}
	return nil
}

// Begin is for WriteTo.
func (s *stream) Begin(nudge func()) { s.timer = time.AfterFunc(s.untilBeat(), nudge) }

// Beat is for WriteTo, which then flushes. A heartbeat moves a quiet client's id past the events of other topics, or else
// those would soon push its place out of the history.
func (s *stream) Beat(given, through int64) (err error) {
	text := ""
	s.writing = time.Now()
	if now := s.writing; !now.Before(s.heartbeat) {
		// Without the blank line, a client that parses a block at a time would gather the comments, and may not reconnect.
		if s.heartbeat, text = now.Add(s.server.config.Heartbeat), ":\n\n"; through > max(given, s.lastID) {
			s.lastID, text = through, ":\nid: "+s.server.id(through)+"\n\n"
		}
	}
	s.timer.Reset(s.untilBeat())
	if err = s.extendDeadline(); err == nil && text != "" {
		_, err = io.WriteString(s, text)
	}
	return err
}

func (s *stream) stop() {
	if s.timer != nil {
		s.timer.Stop()
	}
}
