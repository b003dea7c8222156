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

	// countsOnTimeout says that a write which times out tells how much it has sent.
	countsOnTimeout = runtime.GOOS != "windows"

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
	if o.progress == nil && countsOnTimeout {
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
		err := o.sendPiece(next, progress)
		next.Release()
		o.mu.Lock()
		o.err = err
	}
	o.queue.Release()
	o.progress = nil
}

// sendPiece begins its write again now and then. The system would end it only once much of the socket's buffer is
// free, and until then a slow client would look like one that has stopped.
func (o *outbox) sendPiece(v poolio.View, progress chan<- struct{}) error {
	rest := v.NewReader()
	defer rest.Release()
	for {
		if countsOnTimeout {
			_ = o.conn.SetWriteDeadline(time.Now().Add(grace / 4))
		}
		n, err := rest.WriteTo(o.conn)
		if n > 0 {
			select {
			case progress <- struct{}{}:
			default:
			}
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
	}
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
