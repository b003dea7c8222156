package fanout_test

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/testio"
)

// stream runs WriteTo in the background, and returns where its error will come.
func stream(s *fanout.Subscription, w io.Writer) <-chan error {
	end := make(chan error, 1)
	go func() {
		_, err := s.WriteTo(w)
		end <- err
	}()
	return end
}

// stalled returns a sink whose writes block until it is freed.
func stalled() (w io.Writer, free func()) {
	gate := make(chan struct{})
	return testio.WriterFunc(func(p []byte) (int, error) {
		<-gate
		return len(p), nil
	}), sync.OnceFunc(func() { close(gate) })
}

func TestBacklogIsOneSystemCall(t *testing.T) {
	wantEqual(t, "calls", testio.Fewest(func() int { return callsForABacklog(t) }), 1)
}

func callsForABacklog(t *testing.T) int {
	r := newRig(t, 0)
	r.send("[header]")
	s := r.join(fanout.Disconnect)
	want := []byte("[header]")
	for _, size := range []int{1, 100, 5000, 0, 1000, 1000, 20_000, 7} {
		_, _ = r.Write(testio.Bytes(size))
		want = append(want, testio.Bytes(size)...)
	}
	_ = r.Close()
	near, far := testio.Conns(t, "tcp")
	calls := testio.WriteCalls(t, func() {
		n, err := s.WriteTo(near)
		wantErr(t, err, nil)
		wantEqual(t, "written", n, int64(len(want)))
	})
	_ = near.Close()
	wantEqual(t, "the same bytes", bytes.Equal(testio.Drain(far)(), want), true)
	return calls
}

// A wrapper hides all of a sink's methods but Write.
type wrapper struct{ io.Writer }

func (w wrapper) Unwrap() io.Writer { return w.Writer }

func TestSinkIsFlushedWhenCaughtUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0)
		s := r.join(fanout.Disconnect)
		var sink testio.Sink
		r.send("a " + strings.Repeat("b", 3000) + " c")
		end := stream(s, wrapper{bufio.NewWriter(&sink)})
		synctest.Wait()
		wantEqual(t, "writes", len(sink.Writes), 1)
		r.send("d")
		_ = r.CloseWithError(testio.ErrBroken)
		wantErr(t, <-end, testio.ErrBroken)
		wantEqual(t, "bytes", len(sink.Data), 3003)
	})
}

func TestDoneWaitsForTheLastWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 0)
		s := r.join(fanout.Disconnect)
		w, free := stalled()
		end := stream(s, w)
		r.send("a")
		synctest.Wait()
		_ = r.Close()
		wantEqual(t, "done", isDone(s), false)
		free()
		wantErr(t, <-end, nil)
		wantErr(t, s.Err(), io.EOF)
	})
}

func TestFaultySinkEndsOnlyItsSubscription(t *testing.T) {
	r := newRig(t, 0)
	full, ended, panicky, other := r.join(fanout.Wait), r.join(fanout.Wait), r.join(fanout.Wait), r.join(fanout.Wait)
	text := "a " + strings.Repeat("b", 50_000) + " c"
	r.send(text)
	n, err := full.WriteTo(&testio.Sink{Room: 30_000})
	wantErr(t, err, testio.ErrBroken)
	wantErr(t, full.Err(), testio.ErrBroken)
	wantEqual(t, "written", n, 30_000)

	_, err = ended.WriteTo(testio.WriterFunc(func([]byte) (int, error) { return 0, io.EOF }))
	wantErr(t, err, io.EOF)

	func() {
		defer func() { wantEqual(t, "panic", recover(), "sink") }()
		_, _ = panicky.WriteTo(testio.WriterFunc(func([]byte) (int, error) { panic("sink") }))
	}()
	wantEqual(t, "subscribers", r.Stats().Subscribers, 1)
	_ = r.Close()
	wantRest(t, other, text, io.EOF)
}

func TestStalledSubscribersHoldOneBatchEach(t *testing.T) {
	for _, size := range []int{100, 1000, 5000, 100_000} {
		synctest.Test(t, func(t *testing.T) {
			const stuck = 5
			r := newRig(t, MiB)
			w, free := stalled()
			defer synctest.Wait()
			defer free()
			var got bytes.Buffer
			end := stream(r.join(fanout.Wait), &got)
			msg, count := testio.Bytes(size), 2*MiB/size
			for range stuck {
				s := r.join(fanout.Skip)
				for i := range count {
					_, _ = r.Write(msg)
					if i == count/4 {
						stream(s, w)
						synctest.Wait()
					}
				}
				wantAtMost(t, "Retained", r.Stats().Retained, int64(MiB+size))
			}
			synctest.Wait()
			blockPerByte := int64(1 + min(size/2048, 1)) // a message of its own lies in a block of up to twice its size
			wantAtMost(t, "InUse", r.pool.Stats().InUse, blockPerByte*(MiB+128*KiB+stuck*272*KiB))
			_ = r.Close()
			wantErr(t, <-end, nil)
			wantEqual(t, "the other got everything", bytes.Equal(got.Bytes(), bytes.Repeat(msg, stuck*count)), true)
		})
	}
}

func TestTinyMessagesBehindAStalledSubscriberStayBounded(t *testing.T) {
	r := rigOn(t, MiB, poolio.NewPool(poolio.PoolConfig{}))
	r.join(fanout.Skip)
	before := testio.LiveHeap()
	for i := range testio.Rounds(2_000_000) {
		_, _ = r.Write([]byte{1}[:i%2])
		if i%250_007 == 0 {
			wantAtMost(t, "heap", testio.LiveHeap()-before, MiB)
		}
	}
}

// flood publishes until s has ended.
func (r rig) flood(s *fanout.Subscription) {
	for msg := make([]byte, 16*KiB); !isDone(s); runtime.Gosched() {
		_, _ = r.Write(msg)
	}
}

func TestStalledWriteIsBrokenOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 100*KiB)
		for i, want := range []error{fanout.ErrSlow, poolio.ErrReleased, fanout.ErrSlow, poolio.ErrReleased} {
			conn, _ := net.Pipe()
			s, sink := r.join(fanout.Disconnect), io.Writer(wrapper{conn})
			if i >= 2 {
				sink = poolio.NewWriter(poolio.NewWriter(sink))
			}
			end := stream(s, sink)
			r.send("a")
			synctest.Wait()
			if want == fanout.ErrSlow {
				r.flood(s)
			} else {
				_ = s.Close()
			}
			wantErr(t, <-end, want)
		}
	})
}

func TestClosingAnIdleSubscriberLeavesItsSinkUsable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn, peer := net.Pipe()
		s := newRig(t, 0).join(fanout.Disconnect)
		end := stream(s, conn)
		synctest.Wait()
		_ = s.Close()
		wantErr(t, <-end, poolio.ErrReleased)
		received := testio.Drain(peer)
		_, _ = io.WriteString(conn, "goodbye")
		_ = conn.Close()
		wantEqual(t, "received", string(received()), "goodbye")
	})
}

// A middleware hides all of a ResponseWriter's other methods.
type middleware struct{ http.ResponseWriter }

func (m middleware) Unwrap() http.ResponseWriter { return m.ResponseWriter }

func TestResponseWriterIsFlushedAndBrokenOff(t *testing.T) {
	for _, version := range []int{1, 2} {
		r := newRig(t, 32*MiB) // more than the connection's buffers take
		s, end := r.join(fanout.Disconnect), make(chan error, 1)
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			end <- <-stream(s, middleware{w})
		}))
		server.EnableHTTP2 = version == 2
		server.StartTLS()
		resp, err := server.Client().Get(server.URL) // which returns only if the head is flushed
		wantErr(t, err, nil)
		wantEqual(t, "version", resp.ProtoMajor, version)
		r.send("hello")
		got := make([]byte, 5)
		_, _ = io.ReadFull(resp.Body, got)
		wantEqual(t, "the first message", string(got), "hello")
		r.flood(s)
		wantErr(t, <-end, fanout.ErrSlow)
		_ = resp.Body.Close()
		server.Close()
	}
}

func TestPacketSocketGetsEachMessageAsAPacket(t *testing.T) {
	r := newRig(t, 0)
	r.send("[header]")
	s := r.join(fanout.Wait)
	r.send("one two")
	_, _ = r.Write(make([]byte, 20*KiB))
	_ = r.Close()
	from, to := testio.UDP(t)
	_, err := s.WriteTo(from)
	wantErr(t, err, nil)
	for _, want := range []int{len("[header]"), 3, 3, 20 * KiB} {
		n, _ := to.Read(make([]byte, 64*KiB))
		wantEqual(t, "the packet's length", n, want)
	}
}
