package conformance

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"net"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/spool"
)

func TestReadLineKeepsHalfALineAtATimeout(t *testing.T) {
	const input = "PAY 1000\r\nlast"
	eachPool(t, func(t *testing.T, p *poolio.Pool) {
		for cut := 1; cut <= strings.IndexByte(input, '\n'); cut++ {
			source := &testio.Stream{Data: []byte(input[:cut]), Err: os.ErrDeadlineExceeded}
			r := poolio.NewReader(source, poolio.WithPool(p))
			for range 2 {
				line, isPrefix, err := r.ReadLine()
				wantErr(t, err, os.ErrDeadlineExceeded)
				wantEqual(t, "a line came with the error", len(line) > 0 || isPrefix, false)
				wantEqual(t, "Buffered", r.Buffered(), cut)
			}
			*source = testio.Stream{Data: []byte(input[cut:])}
			for _, want := range []string{"PAY 1000", "last"} {
				line, _, err := r.ReadLine()
				wantErr(t, err, nil)
				wantEqual(t, "the line", string(line), want)
			}
			_, _, err := r.ReadLine()
			wantErr(t, err, io.EOF)
			r.Release()
		}
	})
}

// A kernel copy would have read bytes that it then cannot write.
func TestWriteToBetweenConnectionsGoesOnAfterATimeout(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a timeout in a write is final here")
	}
	data := testio.Bytes(200_000)
	for _, networks := range [][2]string{{"tcp", "tcp"}, {"unix", "tcp"}, {"tcp", "unix"}} {
		src, feeder := testio.Conns(t, networks[0])
		dst, drain := testio.Conns(t, networks[1])
		testio.Feed(t, feeder, data)
		received := testio.Drain(drain)
		r := poolio.NewReader(src, poolio.WithPool(checkedPool(t, poolio.PoolConfig{})))
		var total int64
		for _, late := range []net.Conn{dst, src, dst, nil} {
			if late != nil {
				wantErr(t, late.SetDeadline(time.Unix(1, 0)), nil)
			}
			n, err := r.WriteTo(dst)
			if total += n; late == nil {
				wantErr(t, err, nil)
				break
			}
			wantErr(t, err, os.ErrDeadlineExceeded)
			wantErr(t, late.SetDeadline(time.Time{}), nil)
		}
		r.Release()
		wantErr(t, dst.Close(), nil)
		wantBytes(t, received(), data)
		wantEqual(t, "the sum of the counts", total, int64(len(data)))
	}
}

// A sink takes a little and fails, again and again. The work that shows without a clock is the memory that each
// call allocates and the bytes that it offers, and neither may grow with the length of the rest.
func TestResumedWriteToDoesTheSameWorkHoweverMuchIsLeft(t *testing.T) {
	for name, open := range map[string]func(*poolio.Pool, int) io.ReadSeekCloser{
		"view": func(p *poolio.Pool, pieces int) io.ReadSeekCloser {
			v := piecesIn(p, pieces, 512)
			defer v.Release()
			return v.Open()
		},
		"spool": func(p *poolio.Pool, pieces int) io.ReadSeekCloser {
			b := spool.New(spool.Config{Pool: p, Memory: math.MaxInt32})
			defer func() { _ = b.Close() }()
			for range pieces / 8 {
				_, _ = b.Write(lateData)
			}
			return b.Open()
		},
	} {
		t.Run(name, func(t *testing.T) {
			work := func(pieces int) (offered, allocated int) {
				r := open(poolio.NewPool(poolio.PoolConfig{}), pieces)
				defer func() { _ = r.Close() }()
				sink := testio.WriterFunc(func(p []byte) (int, error) {
					offered += len(p)
					return 1, testio.ErrBroken
				})
				pr, closed := poolio.Pipe(1) // known, so that its failure costs no new block
				_ = pr.Close()
				allocated = math.MaxInt
				for range 20 {
					wantErr(t, errOf(io.Copy(sink, r)), testio.ErrBroken)
					allocated = min(allocated, allocatedBy(func() { _, _ = io.Copy(closed, r) }))
				}
				at, _ := r.Seek(0, io.SeekCurrent)
				wantEqual(t, "the offset", at, 20)
				return offered, allocated
			}
			offered, allocated := work(600)
			moreOffered, moreAllocated := work(3000)
			wantAtMost(t, "bytes offered", moreOffered, offered)
			wantAtMost(t, "bytes allocated by a call", moreAllocated, allocated+KiB)
		})
	}
}

func TestUvarintIsWrittenWholeOrNotAtAllAndReadBack(t *testing.T) {
	values := []uint64{0, math.MaxUint64}
	for shift := 7; shift < 64; shift += 7 {
		values = append(values, 1<<shift-1, 1<<shift)
	}
	var want []byte
	for _, v := range values {
		want = binary.AppendUvarint(want, v)
	}
	in := poolio.WithPool(checkedPool(t, poolio.PoolConfig{}))
	for _, size := range []int{1, 3, 10, 16, 4 * KiB} {
		for room := 1; room <= len(want); room += 3 {
			sink := testio.Sink{Room: room}
			w := poolio.NewWriterSize(&sink, size, in)
			for _, v := range values {
				before := len(sink.Data) + w.Buffered()
				if err := w.WriteUvarint(v); err != nil {
					wantErr(t, err, testio.ErrBroken)
					wantEqual(t, "bytes after a failure", len(sink.Data)+w.Buffered(), before)
					sink.Room = 0
					w.Resume()
					wantErr(t, w.WriteUvarint(v), nil)
				}
			}
			sink.Room = 0
			wantErr(t, w.Close(), nil)
			wantBytes(t, sink.Data, want)
			wantErr(t, w.WriteUvarint(1), poolio.ErrReleased)
		}
	}
	r := poolio.NewReader(bytes.NewReader(want), in)
	defer r.Release()
	for _, v := range values {
		got, err := r.ReadUvarint()
		wantErr(t, err, nil)
		wantEqual(t, "read back", got, v)
	}
}
