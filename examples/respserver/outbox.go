package main

import (
	"errors"
	"net"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/poolio/poolio"
)

const (
	// shortWait is about the longest that the server waits for a client to take its replies, before it reads on.
	shortWait = 20 * time.Millisecond

	// piece is how many bytes of replies are gathered, or sent from the queue, at once.
	piece = 256 << 10
)

var errNotReading = errors.New("the client does not read its replies")

// An outbox holds a client's replies. Many clients send all of a pipeline before they read, so the server must go on
// reading while its write is stuck. Only then does a connection get a second goroutine.
//
//	replies ──flush──► conn, or if that is stuck: queue ──send──► conn
type outbox struct {
	replies  poolio.Buffer
	conn     net.Conn
	limit    int       // of the bytes in the queue
	deadline time.Time // that conn has for writes

	mu       sync.Mutex
	queue    poolio.Buffer
	progress chan struct{} // while send runs; it is closed when that ends
	err      error         // of send
}

// flush sends the replies, or queues them.
func (o *outbox) flush() error {
	if o.replies.Len() == 0 {
		return nil
	}
	if err := o.awaitRoom(); err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.progress == nil && runtime.GOOS != "windows" { // where a write that times out does not say how much it sent
		if now := time.Now(); o.deadline.Sub(now) < shortWait/2 { // moving it for every write would cost more
			o.deadline = now.Add(shortWait)
			_ = o.conn.SetWriteDeadline(o.deadline) // or else the write will fail too
		}
		if _, err := o.replies.WriteTo(o.conn); !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
	}
	rest := o.replies.Freeze()
	defer rest.Release()
	_, err := o.queue.WriteView(rest)
	if o.progress == nil {
		o.progress, o.deadline = make(chan struct{}, 1), time.Time{}
		_ = o.conn.SetWriteDeadline(o.deadline)
		go o.send(o.progress)
	}
	return err
}

// send runs until the queue is empty.
func (o *outbox) send(progress chan<- struct{}) {
	defer close(progress)
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.queue.Len() > 0 && o.err == nil {
		next, _ := o.queue.Take(min(o.queue.Len(), piece)) // which it has
		o.mu.Unlock()
		_, err := next.WriteTo(o.conn)
		next.Release()
		select {
		case progress <- struct{}{}:
		default:
		}
		o.mu.Lock()
		o.err = err
	}
	o.queue.Release()
	o.progress = nil
}

// awaitRoom returns once the queue is within its limit. A client that is merely slow is waited for.
func (o *outbox) awaitRoom() error {
	for {
		o.mu.Lock()
		queued, progress, err := o.queue.Len(), o.progress, o.err
		o.mu.Unlock()
		if err != nil || queued <= o.limit {
			return err
		}
		select {
		case <-progress:
		case <-time.After(grace):
			_ = o.conn.Close() // which ends send
			return errNotReading
		}
	}
}

// close sends the last replies, and leaves nothing held.
func (o *outbox) close() error {
	defer o.replies.Release()
	err := o.flush()
	o.mu.Lock()
	progress := o.progress
	o.mu.Unlock()
	if progress != nil {
		for range progress { //nolint:revive // it waits for the end
		}
	}
	return errors.Join(err, o.err)
}
