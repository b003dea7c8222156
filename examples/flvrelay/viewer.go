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
	first  *checkpoint // or nil
}

// newViewer is called with the stream's lock, so the latest checkpoint is that of the key that it starts at.
func newViewer(s *stream) *viewer {
	v := &viewer{stream: s, subscription: s.hub.Subscribe(fanout.Skip), first: s.latest.Load()}
	v.read = v.subscription.Stats().Last
	return v
}

// play writes the stream to out until either fails or ends.
func (v *viewer) play(out *response) error {
	var batch [32]poolio.View
	if v.first != nil {
		setup := v.first.after(-1)
		out.add(setup)
		setup.Release()
		v.sent, v.first = v.first.newest(), nil
	}
	for {
		if err := out.flush(); err != nil {
			return err
		}
		n, err := v.subscription.NextBatch(context.Background(), batch[:])
		if err != nil {
			return err
		}
		last := v.subscription.Stats().Last
		for i, msg := range batch[:n] {
			if v.catchUp(out, last-int64(n-1-i)) {
				out.add(msg)
			}
			msg.Release()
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
