package main

import (
	"context"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
)

// A viewer reads by message and not with WriteTo, since it has to see where the hub has skipped
// some: they may have changed the setup.
type viewer struct {
	stream       *stream
	subscription *fanout.Subscription

	read   int64       // the number of the last message from the hub
	sent   int64       // the client has the setup as of this message
	resume *checkpoint // after a gap, until the client has had it
}

// newViewer is called with the stream's lock, so the hub's header is that of the latest checkpoint.
func newViewer(s *stream) *viewer {
	v := &viewer{stream: s, subscription: s.hub.Subscribe(fanout.Skip)}
	if c := s.latest.Load(); c != nil {
		v.sent = c.newest()
	}
	v.read = v.subscription.Stats().Last
	return v
}

// play writes the stream to out until either fails or ends.
func (v *viewer) play(out *response) error {
	var batch [32]poolio.View
	for headers := 1; ; headers = 0 {
		n, err := v.subscription.NextBatch(context.Background(), batch[:])
		if err != nil {
			return err
		}
		last := v.subscription.Stats().Last
		for i, msg := range batch[:n] {
			if i < headers || v.catchUp(out, last-int64(n-1-i)) {
				out.add(msg)
			}
			msg.Release()
		}
		if err := out.flush(); err != nil {
			return err
		}
	}
}

// catchUp writes the setup that the client lacks for message n, and reports whether to send that
// message. Only the latest setup is kept, so frames that are older than it are dropped.
func (v *viewer) catchUp(out *response, n int64) bool {
	if n != v.read+1 {
		v.resume = v.stream.latest.Load()
	}
	v.read = n
	if v.resume != nil {
		if n < v.resume.number {
			return false
		}
		missed := v.resume.after(v.sent)
		defer missed.Release()
		out.add(missed)
		v.resume = nil
	}
	v.sent = max(v.sent, n)
	return true
}
