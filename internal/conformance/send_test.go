package conformance

import (
	"io"
	"net"
	"slices"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

func TestThousandsOfPiecesArriveOverASocket(t *testing.T) {
	data := testio.Bytes(300 * KiB)
	v := viewIn(t, checkedPool(t, poolio.PoolConfig{BlockSize: 100}), data)
	defer v.Release()
	for _, network := range []string{"tcp", "unix"} {
		near, far := testio.Conns(t, network)
		received := testio.Drain(far)
		for range 2 {
			n, err := v.WriteTo(near)
			wantErr(t, err, nil)
			wantEqual(t, "written", n, int64(len(data)))
		}
		_ = near.Close()
		wantBytes(t, received(), slices.Concat(data, data))
	}
}

// A tappedConn overrides Write, and inherits the rest of a connection.
type tappedConn struct {
	*net.TCPConn
	tap testio.Sink
}

func (c *tappedConn) Write(p []byte) (int, error) { return c.tap.Write(p) }

func TestWrapperOfAConnectionIsNotBypassed(t *testing.T) {
	near, _ := testio.Conns(t, "tcp")
	conn := &tappedConn{TCPConn: near.(*net.TCPConn)}
	v := poolio.ViewOf([]byte("head"), []byte("body"))
	defer v.Release()
	_, err := v.WriteTo(conn)
	wantErr(t, err, nil)
	wantEqual(t, "tapped", string(conn.tap.Data), "headbody")
}

func TestPlainSinkGetsFewLargeWrites(t *testing.T) {
	data := testio.Bytes(MiB)
	for _, sizes := range [][]int{{100}, {11, 70 * KiB}, {20 * KiB, 1, 1, 40 * KiB}} {
		var pieces [][]byte
		for rest := data; len(rest) > 0; {
			n := min(sizes[len(pieces)%len(sizes)], len(rest))
			pieces, rest = append(pieces, rest[:n]), rest[n:]
		}
		v := poolio.ViewOf(pieces...)
		var sink testio.Sink
		_, err := v.WriteTo(&sink)
		v.Release()
		wantErr(t, err, nil)
		wantBytes(t, sink.Data, data)
		if smallest := slices.Min(sink.Writes[:len(sink.Writes)-1]); smallest < 16*KiB {
			t.Errorf("pieces of %v: a write of %d bytes", sizes, smallest)
		}
	}
}

func TestFaultySinkLosesNoByteAndNoBlock(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{BlockSize: KiB})
	data := testio.Bytes(100 * KiB)
	b := poolio.NewBuffer(poolio.WithPool(p))
	_, _ = b.Write(data)

	sink := testio.Sink{Room: 50_000}
	n, err := b.WriteTo(&sink)
	wantErr(t, err, testio.ErrBroken)
	wantEqual(t, "written", n, 50_000)

	_, err = b.WriteTo(testio.WriterFunc(func(p []byte) (int, error) { return sink.Write(p[:0]) }))
	wantErr(t, err, io.ErrShortWrite)

	for _, count := range []int{-1, MiB} {
		n, err = b.WriteTo(testio.WriterFunc(func([]byte) (int, error) { return count, nil }))
		wantEqual(t, "a bad count is an error", err != nil && n == 0, true)
	}
	wantPanic(t, "sink", func() {
		_, _ = b.WriteTo(testio.WriterFunc(func([]byte) (int, error) { panic("sink") }))
	})

	sink.Room = 0
	_, err = b.WriteTo(&sink)
	wantErr(t, err, nil)
	wantBytes(t, sink.Data, data)
}
