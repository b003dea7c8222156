package conformance

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

// Each timeout here is real: the peer reads only after one, and then only a part.
func TestTimeoutInAGatheredWriteLosesNothing(t *testing.T) {
	for i, network := range []string{"tcp", "unix"} {
		near, far := testio.Conns(t, network)
		_ = near.(interface{ SetWriteBuffer(int) error }).SetWriteBuffer(32 * KiB)
		p := checkedPool(t, poolio.PoolConfig{BlockSize: 20_000})
		w := poolio.NewWriter(near, poolio.WithPool(p))
		data, timeouts := testio.Bytes(6*MiB), 0
		var got []byte
		room := make([]byte, 300_000)
		_ = near.SetWriteDeadline(time.Now().Add(5 * time.Millisecond))
		writeMixed(t, w, p, data, rand.New(rand.NewPCG(uint64(i), 0)), func(err error) {
			wantErr(t, err, os.ErrDeadlineExceeded)
			timeouts++
			_ = far.SetReadDeadline(time.Now().Add(20 * time.Millisecond))
			n, _ := far.Read(room)
			got = append(got, room[:n]...)
			_ = near.SetWriteDeadline(time.Now().Add(2 * time.Millisecond))
			w.Resume()
		})
		_ = near.Close()
		_ = far.SetReadDeadline(time.Now().Add(time.Minute))
		rest, _ := io.ReadAll(far)
		wantBytes(t, append(got, rest...), data)
		wantEqual(t, "there were timeouts", timeouts > 5, true)
	}
}

// A deadline that has passed already makes Go turn down sendfile, and copy through a buffer of its own.
func TestTimeoutInReadFromLosesNothing(t *testing.T) {
	data := testio.Bytes(2 * MiB)
	for name, open := range copySources() {
		for _, wait := range []time.Duration{-time.Second, 20 * time.Millisecond} {
			t.Run(fmt.Sprint(name, " ", wait), func(t *testing.T) {
				for _, wrapped := range []bool{false, true} {
					near, far := testio.Conns(t, "tcp")
					tcp := near.(*net.TCPConn)
					_ = tcp.SetWriteBuffer(32 * KiB)
					if wrapped {
						near = struct{ *net.TCPConn }{tcp}
					}
					src, w := open(t, data), poolio.NewWriter(near, poolio.WithPool(pooliotest.NewPool(t)))
					copyAll := func() error {
						switch {
						case wrapped:
							return errOf(poolio.Copy(w, src, poolio.WithLimit(3*MiB)))
						case wait < 0:
							return errOf(w.ReadFrom(src))
						}
						return errOf(io.Copy(w, src))
					}
					_ = near.SetWriteDeadline(time.Now().Add(wait))
					wantErr(t, copyAll(), os.ErrDeadlineExceeded)
					received := testio.Drain(far)
					_ = tcp.SetWriteBuffer(MiB) // or the rest would wait for delayed acknowledgements
					_ = near.SetWriteDeadline(time.Now().Add(time.Minute))
					w.Resume()
					wantErr(t, errors.Join(copyAll(), w.Close(), near.Close()), nil)
					wantBytes(t, received(), data)
				}
			})
		}
	}
}

func TestMoreThan1024PiecesInOneFlush(t *testing.T) {
	near, far := testio.Conns(t, "tcp")
	received := testio.Drain(far)
	p := pooliotest.NewPool(t)
	payload := testio.Bytes(5000)
	v := viewIn(t, p, payload)
	defer v.Release()
	w := poolio.NewWriterSize(near, MiB, poolio.WithPool(p))
	var want []byte
	for i := range 1500 {
		_ = w.WriteBE(uint64(i), 2)
		_, _ = w.WriteView(v)
		want = append(append(want, byte(i>>8), byte(i)), payload...)
	}
	wantEqual(t, "Buffered", w.Buffered(), len(want))
	wantErr(t, w.Close(), nil)
	_ = near.Close()
	wantBytes(t, received(), want)
}

func TestHeaderAndPayloadsAreOneSystemCall(t *testing.T) {
	p := pooliotest.NewPool(t)
	payload := testio.Bytes(20 * KiB)
	held, lent := viewIn(t, p, payload), poolio.ViewOf(payload, payload)
	defer held.Release()
	defer lent.Release()
	for name, write := range map[string]func(*poolio.Writer){
		"views":      func(w *poolio.Writer) { _, _ = w.WriteView(held); _, _ = w.WriteView(held) },
		"lent views": func(w *poolio.Writer) { _, _ = w.WriteView(lent) },
		"a slice":    func(w *poolio.Writer) { _, _ = w.Write(slices.Concat(payload, payload)) },
	} {
		for _, network := range []string{"tcp", "unix"} {
			wantEqual(t, "calls for "+name+" over "+network, testio.Fewest(func() int {
				near, far := testio.Conns(t, network)
				_ = near.(interface{ SetWriteBuffer(int) error }).SetWriteBuffer(128 * KiB)
				w := poolio.NewWriterSize(near, 4*KiB, poolio.WithPool(p))
				calls := testio.WriteCalls(t, func() {
					_, _ = w.WriteString("head")
					write(w)
					wantErr(t, w.Close(), nil)
				})
				_ = near.Close()
				got, _ := io.ReadAll(far)
				wantBytes(t, got, slices.Concat([]byte("head"), payload, payload))
				return calls
			}), 1)
		}
	}
}

// writeFrames writes 200 headers, each before a view of size bytes, and returns their bytes.
func writeFrames(t *testing.T, sink io.Writer, size int) []byte {
	t.Helper()
	p := pooliotest.NewPool(t)
	payload := testio.Bytes(size)
	v := viewIn(t, p, payload)
	defer v.Release()
	w := poolio.NewWriter(sink, poolio.WithPool(p))
	for range 200 {
		_, _ = w.WriteString("head")
		_, _ = w.WriteView(v)
	}
	wantErr(t, w.Close(), nil)
	return bytes.Repeat(append([]byte("head"), payload...), 200)
}

func TestOtherSinksGetFewLargeWrites(t *testing.T) {
	for _, size := range []int{100, 5000, 20_000, 70_000} {
		near, _ := testio.Conns(t, "tcp")
		wrapper := &tappedConn{TCPConn: near.(*net.TCPConn)}
		want := writeFrames(t, wrapper, size)
		wantBytes(t, wrapper.tap.Data, want)
		most := 1 + len(want)/(16*KiB)
		wantAtMost(t, "writes on a wrapper", len(wrapper.tap.Writes), 1+len(want)/(4*KiB))
		wantAtMost(t, "the longest of those", slices.Max(wrapper.tap.Writes), max(size, 4*KiB))

		wantAtMost(t, "writes on a file", testio.Fewest(func() int {
			f := testio.File(t, nil)
			calls := testio.WriteCalls(t, func() { writeFrames(t, f, size) })
			got, _ := os.ReadFile(f.Name())
			wantBytes(t, got, want)
			return calls
		}), most)
	}
}

// A countedConn counts the writes on a connection.
type countedConn struct {
	net.Conn
	writes int
}

func (c *countedConn) Write(p []byte) (int, error) {
	c.writes++
	return c.Conn.Write(p)
}

func TestTLSGetsFullRecords(t *testing.T) {
	near, far := testio.Conns(t, "tcp")
	serverConfig, clientConfig := testio.TLSConfigs()
	clientConfig.DynamicRecordSizingDisabled = true
	raw := &countedConn{Conn: near}
	client := tls.Client(raw, clientConfig)
	received := testio.Drain(tls.Server(far, serverConfig))
	want := writeFrames(t, client, 5000)
	_ = client.CloseWrite()
	wantBytes(t, received(), want)
	wantAtMost(t, "records", raw.writes, len(want)/(16*KiB)+10)
}

func TestSizeBoundsADatagram(t *testing.T) {
	near, far := testio.UDP(t)
	v := viewIn(t, pooliotest.NewPool(t), make([]byte, 5000))
	defer v.Release()
	w := poolio.NewWriterSize(near, 8000)
	for range 3 {
		_, _ = w.WriteView(v)
	}
	wantErr(t, w.Close(), nil)
	n, _, _ := far.ReadFrom(make([]byte, 64*KiB))
	wantEqual(t, "the first datagram", n, 8000)
}
