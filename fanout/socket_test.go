package fanout_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/testio"
)

// A client is a subscriber on a bare connection.
type client struct {
	*fanout.Subscription
	near, far net.Conn
	ended     chan struct{}
	written   int64
	err       error
}

func (r rig) connect(policy fanout.Policy, network string) *client {
	c := &client{Subscription: r.join(policy), ended: make(chan struct{})}
	c.near, c.far = testio.Conns(r.t, network)
	_ = c.near.(interface{ SetWriteBuffer(int) error }).SetWriteBuffer(8 * KiB)
	go func() {
		defer close(c.ended)
		c.written, c.err = c.WriteTo(c.near)
		_ = c.near.Close()
	}()
	r.t.Cleanup(func() { _ = c.Close(); <-c.ended })
	return c
}

// paced publishes a message, and waits until the client has it.
func (r rig) paced(c *client, msg []byte) {
	r.t.Helper()
	_, _ = r.Write(msg)
	got := make([]byte, len(msg))
	_, err := io.ReadFull(c.far, got)
	wantErr(r.t, err, nil)
	wantEqual(r.t, "the same message", bytes.Equal(got, msg), true)
}

func TestPartialSendsLoseAndRepeatNothing(t *testing.T) {
	for seed := range testio.Rounds[uint64](4) {
		random := rand.New(rand.NewPCG(seed, 0))
		r := rigWith(t, fanout.Config{MaxLag: 16 * MiB, MaxDelay: time.Duration(seed%2) * 100 * time.Microsecond})
		data := testio.Bytes(400 * KiB)
		pacer := r.connect(fanout.Wait, "unix")
		var readers sync.WaitGroup
		for i := range 80 {
			c := r.connect(fanout.Policy(i%3), "unix")
			readers.Go(func() {
				var got bytes.Buffer
				for err := error(nil); err == nil; time.Sleep(time.Duration(i%4) * time.Millisecond) {
					_, err = io.CopyN(&got, c.far, int64(10+i)*KiB)
				}
				<-c.ended
				if !bytes.Equal(got.Bytes(), data) || c.written != int64(len(data)) || c.err != nil {
					t.Errorf("client %d got %d bytes, and %d were counted, with the error %v", i, got.Len(), c.written, c.err)
				}
			})
		}
		for rest := data; len(rest) > 0; {
			n := min(1+random.IntN(1<<random.IntN(16)), len(rest))
			r.paced(pacer, rest[:n])
			rest = rest[n:]
		}
		_ = r.Close()
		readers.Wait()
	}
}

func TestStalledConnectionsHoldNobodyUp(t *testing.T) {
	r := newRig(t, 100*KiB)
	stalled, broken, contended := r.connect(fanout.Disconnect, "unix"), r.connect(fanout.Disconnect, "unix"), r.connect(fanout.Disconnect, "unix")
	healthy := r.connect(fanout.Disconnect, "tcp")
	r.paced(healthy, []byte("first"))
	_ = broken.far.Close()

	// Another goroutine is stuck in a Write, and so has the connection's lock.
	go func() { _, _ = contended.near.Write(make([]byte, 4*MiB)) }()
	_, _ = io.CopyN(io.Discard, contended.far, KiB)

	for range 600 {
		r.paced(healthy, testio.Bytes(KiB))
	}
	for _, c := range []*client{stalled, contended, broken} {
		<-c.ended
		wantEqual(t, "it failed", c.err != nil && c.err == c.Err(), true)
	}
	wantErr(t, stalled.err, fanout.ErrSlow)
	_ = healthy.Close()
	<-healthy.ended
	wantErr(t, healthy.err, poolio.ErrReleased)
}

// The client is slow, so most of the hub's messages go out in parts.
func TestAnotherWriterNeverLandsInsideAMessage(t *testing.T) {
	const count, size = 100, 30_000
	r := newRig(t, 0)
	c := r.connect(fanout.Wait, "unix")
	go func() {
		for _, err := c.near.Write([]byte("!")); err == nil; _, err = c.near.Write([]byte("!")) {
			time.Sleep(50 * time.Microsecond)
		}
	}()
	msg, in := bytes.Repeat([]byte("m"), size), poolio.NewReader(c.far)
	defer in.Release()
	for range count {
		_, _ = r.Write(msg)
		wantErr(t, in.SkipUntil("m"), nil)
		rest, err := in.Next(size - 1)
		wantErr(t, err, nil)
		wantEqual(t, "the message is whole", bytes.Equal(rest, msg[1:]), true)
	}
}
