package conformance

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

// The tests in this file run over every kind of source, and several sizes and pools.

// withTimeouts has every other read time out, some of them after giving data.
func withTimeouts(data []byte) io.Reader {
	random := rand.New(rand.NewPCG(uint64(len(data)), 0))
	source, calls := &testio.Stream{Data: data}, 0
	return testio.ReaderFunc(func(p []byte) (n int, err error) {
		source.Step = 1 + random.IntN(1<<random.IntN(14))
		calls++
		if calls%2 == 0 || random.IntN(4) == 0 {
			n, err = source.Read(p)
		}
		if calls%2 == 1 && err == nil {
			err = os.ErrDeadlineExceeded
		}
		return n, err
	})
}

func readerSources() map[string]func(*testing.T, []byte) io.Reader {
	all := copySources()
	return map[string]func(*testing.T, []byte) io.Reader{
		"stream": all["stream"], "file": all["file"], "tcp": all["tcp"], "unix": all["unix"],
		"one byte":      func(_ *testing.T, data []byte) io.Reader { return &testio.Stream{Data: data, Step: 1} },
		"data with EOF": func(_ *testing.T, data []byte) io.Reader { return iotest.DataErrReader(bytes.NewReader(data)) },
		"timeouts":      func(_ *testing.T, data []byte) io.Reader { return withTimeouts(data) },
		"tls": func(t *testing.T, data []byte) io.Reader {
			near, far := testio.Conns(t, "tcp")
			server, client := testio.TLSConfigs()
			sender := tls.Server(far, server)
			go func() {
				_, _ = sender.Write(data)
				_ = sender.Close()
			}()
			return tls.Client(near, client)
		},
	}
}

// An opener returns a Reader of data, which the test need not release.
type opener func(data []byte) *poolio.Reader

func eachReader(t *testing.T, test func(*testing.T, opener, *poolio.Pool)) {
	run := func(name string, p func(*testing.T) *poolio.Pool, open func(*testing.T, *poolio.Pool, []byte) *poolio.Reader) {
		t.Run(name, func(t *testing.T) {
			p := p(t)
			test(t, func(data []byte) *poolio.Reader {
				r := open(t, p, data)
				t.Cleanup(r.Release)
				return r
			}, p)
		})
	}
	checked := func(c poolio.PoolConfig) func(*testing.T) *poolio.Pool {
		return func(t *testing.T) *poolio.Pool { return checkedPool(t, c) }
	}
	plain := func(t *testing.T) *poolio.Pool {
		p := poolio.NewPool(poolio.PoolConfig{})
		t.Cleanup(func() { wantInUse(t, p, 0) })
		return p
	}
	for name, source := range readerSources() {
		for size, pool := range map[int]func(*testing.T) *poolio.Pool{
			0:        checked(poolio.PoolConfig{}),
			16:       plain,
			100:      checked(poolio.PoolConfig{BlockSize: 100}),
			4 * KiB:  checked(poolio.PoolConfig{BlockSize: 8 * KiB, Reserve: 2, Budget: 64 * MiB, Zero: true}),
			64 * KiB: plain,
		} {
			run(fmt.Sprint(name, " size ", size), pool, func(t *testing.T, p *poolio.Pool, data []byte) *poolio.Reader {
				if size == 0 {
					return poolio.NewReader(source(t, data), poolio.WithPool(p))
				}
				return poolio.NewReaderSize(source(t, data), size, poolio.WithPool(p))
			})
		}
	}
	for _, size := range []int{3, 1000, 64 * KiB} {
		pool := checked(poolio.PoolConfig{BlockSize: size})
		if size < 64 {
			pool = plain // a checked pool takes long over so many blocks
		} else {
			run(fmt.Sprint("view in blocks of ", size), pool, func(t *testing.T, p *poolio.Pool, data []byte) *poolio.Reader {
				v := viewIn(t, p, data)
				defer v.Release()
				return v.NewReader()
			})
		}
		run(fmt.Sprint("view lent in pieces of ", size), pool, func(t *testing.T, _ *poolio.Pool, data []byte) *poolio.Reader {
			lent := bytes.Clone(data)
			var pieces [][]byte
			for at := 0; at < len(lent); at += size {
				pieces = append(pieces, lent[at:min(at+size, len(lent))]) // with their neighbours as capacity
			}
			t.Cleanup(func() { wantBytes(t, lent, data) })
			v := poolio.ViewOf(pieces...)
			defer v.Release()
			return v.NewReader()
		})
	}
}

// patiently repeats a call for as long as it times out.
func patiently[T any](f func() (T, error)) (T, error) {
	for {
		if v, err := f(); !errors.Is(err, os.ErrDeadlineExceeded) {
			return v, err
		}
	}
}

// A readerModel makes random calls on a Reader, and knows from a plain slice what they
// must return.
type readerModel struct {
	t      *testing.T
	random *rand.Rand
	r      *poolio.Reader
	rest   []byte
	kept   []modelView
}

func TestReaderAgreesWithASlice(t *testing.T) {
	eachReader(t, func(t *testing.T, open opener, p *poolio.Pool) {
		seed := uint64(crc32.ChecksumIEEE([]byte(t.Name())))
		for i, size := range []int{0, 5, 300, 300, 5000, 5000, testio.Rounds(400 * KiB)} {
			random := rand.New(rand.NewPCG(seed, uint64(i)))
			data := text(random, size)
			m := readerModel{t: t, random: random, r: open(data), rest: data}
			for len(m.rest) > 0 {
				m.step()
				wantEqual(t, "Offset", m.r.Offset(), int64(size-len(m.rest)))
			}
			m.step()
			_, err := patiently(m.r.ReadByte)
			wantEqual(t, "error", err, io.EOF)
			for _, v := range m.kept {
				wantBytes(t, v.AppendTo(nil), v.want)
				v.Release()
			}
			wantInUse(t, p, 0) // with no Release
		}
	})
}

// whole checks a call that returns n bytes or consumes nothing. A negative n is an item
// that has no end.
func (m *readerModel) whole(n int, got []byte, err error) {
	m.t.Helper()
	switch {
	case n >= 0 && n <= len(m.rest):
		wantErr(m.t, err, nil)
		wantBytes(m.t, got, m.rest[:n])
		m.rest = m.rest[n:]
	case len(m.rest) == 0:
		wantEqual(m.t, "error", err, io.EOF)
	default:
		wantEqual(m.t, "error", err, io.ErrUnexpectedEOF)
		all, err := m.r.Peek(m.r.Buffered())
		wantErr(m.t, err, nil)
		wantBytes(m.t, all, m.rest)
	}
}

// streamed checks a call that passes n bytes or as many as there are, and goes on from
// where a timeout left it.
func (m *readerModel) streamed(n int, pass func(left int) error) (passed []byte) {
	m.t.Helper()
	start := m.r.Offset()
	done := 0
	_, err := patiently(func() (int, error) {
		done = int(m.r.Offset() - start)
		return 0, pass(n - done)
	})
	switch {
	case n <= len(m.rest):
		wantErr(m.t, err, nil)
	case done == len(m.rest):
		wantEqual(m.t, "error", err, io.EOF)
	default:
		wantEqual(m.t, "error", err, io.ErrUnexpectedEOF)
	}
	n = min(n, len(m.rest))
	passed, m.rest = m.rest[:n], m.rest[n:]
	return passed
}

func (m *readerModel) borrowed(p []byte) []byte {
	wantEqual(m.t, "spare capacity", cap(p)-len(p), 0)
	return p
}

func (m *readerModel) step() {
	t, r := m.t, m.r
	n := m.random.IntN(1 << m.random.IntN(8))
	if len(m.rest) > 2*KiB && m.random.IntN(4) == 0 {
		n = m.random.IntN(1 << m.random.IntN(18))
	}
	delim := []string{"\n", "\r\n", "世", "\r\n\r\n", "bcbc,"}[m.random.IntN(5)]
	end := bytes.Index(m.rest, []byte(delim))
	if end >= 0 {
		end += len(delim)
	} else if len(m.rest) > 5000 {
		return // or the test would soon be over
	}

	switch m.random.IntN(14) {
	case 0, 1:
		got, err := patiently(func() ([]byte, error) { return r.Next(n) })
		m.whole(n, m.borrowed(got), err)
	case 2, 3:
		v, err := patiently(func() (poolio.View, error) { return r.Take(n) })
		m.kept = append(m.kept, modelView{v, m.rest[:v.Len()]})
		m.whole(n, v.AppendTo(nil), err)
	case 4:
		got, err := patiently(func() ([]byte, error) { return r.ReadUntil(delim) })
		m.whole(end, m.borrowed(got), err)
	case 5:
		m.integer(1 + n%8)
	case 6:
		var got []byte
		want := m.streamed(n, func(left int) error {
			return r.ReadRange(left, func(p []byte) { got = append(got, m.borrowed(p)...) })
		})
		wantBytes(t, got, want)
	case 7:
		var sink testio.Sink
		want := m.streamed(n, func(left int) error { _, err := r.CopyN(&sink, int64(left)); return err })
		wantBytes(t, sink.Data, want)
	case 8:
		m.streamed(n, r.Skip)
	case 9:
		_, err := patiently(func() (int, error) { return 0, r.SkipUntil(delim) })
		wantEqual(t, "failed", err != nil, end < 0)
		if end < 0 {
			end = len(m.rest)
		}
		m.rest = m.rest[end:]
	case 10:
		// One try, which may leave the bytes so far in a chain of blocks.
		v, err := r.Take(n)
		defer v.Release()
		if err == nil {
			m.whole(n, v.AppendTo(nil), nil)
		}
	case 11:
		m.peekAndDiscard(n)
	default:
		m.bufioCall(n)
	}
}

func (m *readerModel) integer(n int) {
	var word [8]byte
	switch m.random.IntN(3) {
	case 0:
		v, err := patiently(func() (uint64, error) { return m.r.ReadBE(n) })
		binary.BigEndian.PutUint64(word[:], v)
		wantBytes(m.t, word[:8-n], make([]byte, 8-n))
		m.whole(n, word[8-n:], err)
	case 1:
		v, err := patiently(func() (uint64, error) { return m.r.ReadLE(n) })
		binary.LittleEndian.PutUint64(word[:], v)
		wantBytes(m.t, word[n:], make([]byte, 8-n))
		m.whole(n, word[:n], err)
	default:
		v, err := patiently(m.r.ReadUvarint)
		want, n := binary.Uvarint(m.rest)
		wantEqual(m.t, "number", v, want)
		switch {
		case n > 0:
			m.whole(n, m.rest[:n], err)
		case n == 0 && len(m.rest) < binary.MaxVarintLen64:
			m.whole(-1, nil, err)
		default:
			wantEqual(m.t, "an overflow", strings.Contains(fmt.Sprint(err), "64 bits"), true)
		}
	}
}

// peekAndDiscard uses a slice after passing it, as programs written for bufio do.
func (m *readerModel) peekAndDiscard(n int) {
	n = min(n, m.r.Size(), len(m.rest))
	got, err := patiently(func() ([]byte, error) { return m.r.Peek(n) })
	wantErr(m.t, err, nil)
	want := m.rest[:n]
	for range 2 {
		skip := m.random.IntN(min(m.r.Buffered(), 2*n+100) + 1)
		if skip%2 == 0 {
			_, err = m.r.Discard(skip)
		} else {
			err = m.r.Skip(skip)
		}
		wantErr(m.t, err, nil)
		m.rest = m.rest[skip:]
	}
	wantBytes(m.t, m.borrowed(got), want)
}

// bufioCall makes a call that consumes some bytes whatever its error, and may give one back.
func (m *readerModel) bufioCall(n int) {
	var got []byte
	switch m.random.IntN(4) {
	case 0:
		got = make([]byte, n)
		n, _ = m.r.Read(got)
		got = got[:n]
	case 1:
		got, _ = m.r.ReadBytes('\n')
	case 2:
		var err error
		got, err = m.r.ReadSlice('\n')
		wantAtMost(m.t, "length", len(m.borrowed(got)), m.r.Size())
		wantEqual(m.t, "complete", err == nil, bytes.IndexByte(got, '\n') >= 0)
		wantEqual(m.t, "cut early", err == bufio.ErrBufferFull && len(got) < m.r.Size(), false)
	default:
		_, size, _ := m.r.ReadRune()
		got = m.rest[:size]
	}
	wantBytes(m.t, got, m.rest[:len(got)])
	m.rest = m.rest[len(got):]
	if len(got) > 0 && m.random.IntN(3) == 0 {
		want := got[len(got)-1]
		wantErr(m.t, m.r.UnreadByte(), nil)
		c, _ := m.r.ReadByte()
		wantEqual(m.t, "the byte given back", c, want)
	}
}

func TestItemsSplitAtAnyBoundaryReadAsInOnePiece(t *testing.T) {
	data := slices.Concat([]byte{1, 2, 3, 4, 5, 6}, binary.AppendUvarint(nil, 1<<63), []byte("😀one\r\ntwo\r\n\r\n\r\nabaabab!"))
	for split := range data {
		v := poolio.ViewOf(data[:split], data[split:])
		defer v.Release()
		stream := io.MultiReader(bytes.NewReader(data[:split]), bytes.NewReader(data[split:]))
		for _, r := range []*poolio.Reader{v.NewReader(), poolio.NewReaderSize(stream, 16, poolio.WithPool(checkedPool(t, poolio.PoolConfig{})))} {
			got := fmt.Sprintln(r.ReadBE(3)) + fmt.Sprintln(r.ReadLE(3)) + fmt.Sprintln(r.ReadUvarint()) + fmt.Sprintln(r.ReadRune())
			line, _, _ := r.ReadLine()
			got += fmt.Sprintf("%q ", line)
			line, _ = r.ReadUntil("\r\n\r\n")
			got += fmt.Sprintf("%q ", line)
			got += fmt.Sprint(r.SkipUntil("abab"), " ")
			got += fmt.Sprintln(r.ReadString(0))
			wantEqual(t, fmt.Sprint("split at ", split), got, fmt.Sprint(0x010203, " <nil>\n", 0x060504, " <nil>\n", uint64(1<<63), " <nil>\n",
				'😀', " ", utf8.UTFMax, " <nil>\n", `"one" "two\r\n\r\n" <nil> ! EOF`, "\n"))
		}
	}
}

func TestLastLineStaysIntactUntilTheNextCall(t *testing.T) {
	eachReader(t, func(t *testing.T, open opener, p *poolio.Pool) {
		r := open([]byte("last line"))
		_, _ = patiently(func() ([]byte, error) { return r.Peek(10) })
		line, err := r.ReadSlice('\n')
		if errors.Is(err, os.ErrDeadlineExceeded) {
			err = io.EOF
		}
		wantErr(t, err, io.EOF)
		other := checkout(t, p, r.Size())
		clear(other.Bytes())
		other.Release()
		wantEqual(t, "Buffered", r.Buffered(), 0)
		wantEqual(t, "line", string(line), "last line")
	})
}

func TestReaderHoldsNothingOnceItHasReturnedEOF(t *testing.T) {
	eachReader(t, func(t *testing.T, open opener, p *poolio.Pool) {
		for name, toTheEnd := range map[string]func(*poolio.Reader) error{
			"Read":       func(r *poolio.Reader) error { _, err := r.Read(make([]byte, 7)); return err },
			"ReadRune":   func(r *poolio.Reader) error { _, _, err := r.ReadRune(); return err },
			"ReadLine":   func(r *poolio.Reader) error { _, _, err := r.ReadLine(); return err },
			"ReadString": func(r *poolio.Reader) error { _, err := r.ReadString('\n'); return err },
			"ReadBytes":  func(r *poolio.Reader) error { _, err := r.ReadBytes('\n'); return err },
			"Discard":    func(r *poolio.Reader) error { _, err := r.Discard(100); return err },
			"WriteTo":    func(r *poolio.Reader) error { _, err := r.WriteTo(nowhere); return cmp.Or(err, io.EOF) },
		} {
			r := open([]byte("one\ntwo"))
			for toTheEnd(r) != io.EOF { //nolint:revive // the call is the loop's work
			}
			wantEqual(t, "in use after "+name, p.Stats().InUse, 0)
			wantEqual(t, "Offset", r.Offset(), 7)
		}
	})
}
