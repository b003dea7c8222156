package conformance

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

// The models in this file give readers and writers a source, a sink or a callback that meddles: it
// releases, resets or drains its caller in the middle of a call. They also nest them.

var streamPools = []poolio.PoolConfig{
	{},
	{Checked: true},
	{Reserve: 4}, // which hands out at once the block that was last returned
	{BlockSize: 3000, Reserve: 2, Budget: 64 * MiB, Zero: true, Checked: true},
}

// A bystander is another user of a pool, who takes whatever blocks have just come back.
type bystander struct {
	pool   *poolio.Pool
	blocks []poolio.Block
}

var bystanderBytes = bytes.Repeat([]byte{0xEE}, 64*KiB)

func (b *bystander) arrive() {
	for _, size := range []int{64, 128, KiB, 4 * KiB, 16 * KiB, 64 * KiB} {
		if block, err := b.pool.Checkout(size); err == nil {
			copy(block.Bytes(), bystanderBytes)
			b.blocks = append(b.blocks, block)
		}
	}
}

func (b *bystander) leave(t testing.TB) {
	t.Helper()
	for _, block := range b.blocks {
		if !bytes.HasPrefix(bystanderBytes, block.Bytes()) {
			t.Error("another holder's block was written to")
		}
		block.Release()
	}
	b.blocks = nil
}

// A streamModel is what the two models have in common.
type streamModel struct {
	t        *testing.T
	random   *rand.Rand
	other    bystander
	meddling bool
	released bool
}

func newStreamModel(t *testing.T, seed uint64) streamModel {
	pool := poolio.NewPool(streamPools[seed%uint64(len(streamPools))])
	t.Cleanup(func() {
		wantErr(t, pool.Check(), nil)
		wantInUse(t, pool, 0)
	})
	return streamModel{t: t, random: rand.New(rand.NewPCG(seed, 0)), other: bystander{pool: pool}}
}

func (m *streamModel) size() int { return m.random.IntN(1 << m.random.IntN(18)) }

// sometimes does one of the deeds, or more often nothing.
func (m *streamModel) sometimes(deeds ...func()) {
	if m.meddling || m.released || m.random.IntN(8) > 0 {
		return
	}
	m.meddling = true
	deeds[m.random.IntN(len(deeds))]()
	m.meddling = false
	if len(m.other.blocks) < 30 {
		m.other.arrive()
	}
}

func FuzzMeddlingWithReadersAndWriters(f *testing.F) {
	for seed := range testio.Rounds[uint64](120) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		t.Run("reader", (&meddledReader{seed: seed}).run)
		t.Run("writer", (&meddledWriter{seed: seed}).run)
	})
}

// A meddledReader knows that whatever a call returns ends at Offset in the present input.
type meddledReader struct {
	streamModel
	seed   uint64
	r      *poolio.Reader
	input  []byte
	resets int
	kept   []modelView
}

var modelText = text(rand.New(rand.NewPCG(3, 3)), 600*KiB)

func (m *meddledReader) newSource() io.Reader {
	m.input = modelText[m.random.IntN(300*KiB):]
	source, resets := &testio.Stream{Data: m.input, Step: m.size()}, m.resets
	return testio.ReaderFunc(func(p []byte) (int, error) {
		wantEqual(m.t, "a read of the source before a Reset", resets, m.resets)
		m.meddle()
		if m.random.IntN(50) == 0 {
			return 0, os.ErrDeadlineExceeded
		}
		return source.Read(p)
	})
}

func (m *meddledReader) reset() {
	m.resets++
	m.released = false
	m.r.Reset(m.newSource())
	if m.random.IntN(2) == 0 {
		m.r.BeforeRead(func() error { m.meddle(); return nil })
	}
}

func (m *meddledReader) meddle() {
	m.sometimes(
		func() { m.r.Release(); m.released = true },
		m.reset,
		func() { _, _ = m.r.Discard(m.r.Buffered()) },
		func() { _, _ = m.r.Next(m.random.IntN(m.r.Buffered() + 1)) },
		func() { m.take(m.r, m.random.IntN(m.r.Buffered()+1)) },
		func() { // enough lines to start the line index, which must not outlast the call
			buffered, _ := m.r.Peek(min(m.r.Buffered(), m.r.Size()))
			for range min(bytes.Count(buffered, []byte("\n")), 12) {
				m.consumed(m.r.ReadSlice('\n'))
			}
		},
	)
}

// consumed checks the bytes that a call has just consumed.
func (m *meddledReader) consumed(got []byte, err error) {
	m.t.Helper()
	if m.released {
		return
	}
	if !slices.Contains([]error{nil, io.EOF, io.ErrUnexpectedEOF, os.ErrDeadlineExceeded, bufio.ErrBufferFull, poolio.ErrReleased}, err) {
		m.t.Fatal(err)
	}
	end := int(m.r.Offset())
	wantBytes(m.t, got, m.input[end-len(got):end])
}

func (m *meddledReader) take(r *poolio.Reader, n int) {
	v, err := r.Take(n)
	m.kept = append(m.kept, modelView{v, v.AppendTo(nil)})
	m.consumed(v.AppendTo(nil), err)
}

func (m *meddledReader) run(t *testing.T) {
	m.streamModel = newStreamModel(t, m.seed)
	m.r = poolio.NewReader(nil, poolio.WithPool(m.other.pool))
	if size := []int{0, 0, 100, 4 * KiB, 32 * KiB}[m.random.IntN(5)]; size > 0 {
		m.r = poolio.NewReaderSize(nil, size, poolio.WithPool(m.other.pool))
	}
	defer m.r.Release()
	m.reset()
	for range 150 {
		r := m.r
		if r.Size() >= 4*KiB && m.random.IntN(4) == 0 {
			r = poolio.NewReader(m.r, poolio.WithPool(m.other.pool))
		}
		m.step(r)
		if r != m.r {
			r.Release()
		}
		m.other.leave(t)
		if m.released || int(m.r.Offset()) == len(m.input) {
			m.reset()
		}
	}
	m.r.Release()
	held := 0
	for _, v := range m.kept {
		wantBytes(t, v.AppendTo(nil), v.want)
		held += max(64*v.Len(), 64)
		defer v.Release()
	}
	wantAtMost(t, "memory of the kept frames", m.other.pool.Stats().InUse, int64(held))
}

func (m *meddledReader) step(r *poolio.Reader) {
	n := m.size()
	// passed checks a piece that is given to a callback or a sink, before and after that meddles.
	passed := func(piece []byte) {
		before := bytes.Clone(piece)
		wantEqual(m.t, "the piece is a part of the input", bytes.Contains(modelText, piece), true)
		m.meddle()
		wantBytes(m.t, piece, before)
	}
	switch m.random.IntN(9) {
	case 0:
		m.consumed(r.Next(n))
	case 1:
		m.take(r, n)
	case 2:
		p := make([]byte, n)
		n, err := r.Read(p)
		m.consumed(p[:n], err)
	case 3, 4:
		line, err := r.ReadSlice('\n')
		m.consumed(line, err)
		wantEqual(m.t, "a line end inside a line", bytes.IndexByte(line[:max(len(line)-1, 0)], '\n'), -1)
	case 5:
		line, err := r.ReadUntil("\r\n")
		m.consumed(line, err)
		wantEqual(m.t, "the first line end", bytes.Index(line, []byte("\r\n")), max(len(line)-2, -1))
	case 6:
		m.consumed(nil, r.ReadRange(n, passed))
	case 7:
		_, err := r.CopyN(testio.WriterFunc(func(p []byte) (int, error) {
			if m.random.IntN(4) == 0 {
				return 0, os.ErrDeadlineExceeded
			}
			passed(p)
			return len(p), nil
		}), int64(n))
		m.consumed(nil, err)
	default:
		if ahead, _ := r.Peek(n); !m.released {
			wantBytes(m.t, ahead, m.input[m.r.Offset():][:len(ahead)])
		}
	}
}

// A meddledWriter writes bytes below 0x80, and its sources and sinks write acks between them. Both
// must arrive, once and in order, unless they reset or release the Writer.
type meddledWriter struct {
	streamModel
	seed     uint64
	w        *poolio.Writer
	accepted []byte
	acks     int
	got      []byte
}

const ack = 0xAC

var modelASCII = bytes.Map(func(c rune) rune { return c & 0x7f }, bytes.ToValidUTF8(testio.Bytes(600*KiB), nil))

func (m *meddledWriter) meddle() {
	m.sometimes(
		func() {
			if m.w.WriteByte(ack) == nil {
				m.acks++
			}
		},
		func() { _ = m.w.Flush() },
		func() { _ = m.w.Flush() },
		func() {
			m.released = m.random.IntN(10) == 0
			if m.released {
				m.w.Release()
			}
		},
		func() {
			m.released = m.random.IntN(10) == 0
			if m.released {
				m.w.Reset(io.Discard)
			}
		},
	)
}

func (m *meddledWriter) Write(p []byte) (n int, err error) {
	if m.meddling { // an ack is flushed from inside a call
		m.got = append(m.got, p...)
		return len(p), nil
	}
	n = len(p)
	if m.random.IntN(8) == 0 {
		n, err = m.random.IntN(n+1), os.ErrDeadlineExceeded
	}
	before := bytes.Clone(p)
	m.meddle()
	wantBytes(m.t, p, before)
	m.got = append(m.got, p[:n]...)
	return n, err
}

func (m *meddledWriter) run(t *testing.T) {
	m.streamModel = newStreamModel(t, m.seed)
	pool, size := poolio.WithPool(m.other.pool), []int{0, 100, 4 * KiB, 32 * KiB}[m.random.IntN(4)]
	m.w = poolio.NewWriterSize(m, size, pool)
	defer m.w.Release()
	w := m.w
	if w.Size() >= 4*KiB && m.random.IntN(2) == 0 {
		w = poolio.NewWriter(m.w, pool)
		defer w.Release()
	}
	resume := func(err error) bool {
		m.other.leave(t)
		if err == nil || m.released {
			return false
		}
		wantErr(t, err, os.ErrDeadlineExceeded)
		w.Resume()
		return true
	}
	for i := 0; i < 60 && !m.released; i++ {
		resume(m.step(w))
		wantAtMost(t, "InUse", m.other.pool.Stats().InUse, 16*int64(len(m.accepted)+m.acks-len(m.got))+8*64*KiB)
	}
	for !m.released && (resume(w.Flush()) || !m.released && m.w.Buffered() > 0) { //nolint:revive // the call is the loop's work
	}
	got := bytes.ReplaceAll(m.got, []byte{ack}, nil)
	if m.released {
		n := min(len(got), len(m.accepted))
		wantBytes(t, got[:n], m.accepted[:n])
		return
	}
	wantBytes(t, got, m.accepted)
	wantEqual(t, "acks", len(m.got)-len(got), m.acks)
}

func (m *meddledWriter) step(w *poolio.Writer) (err error) {
	data := modelASCII[m.random.IntN(100*KiB):][:m.size()]
	var n int
	switch m.random.IntN(6) {
	case 0:
		n, err = w.Write(data)
	case 1:
		n, err = w.WriteString(string(data))
	case 2:
		n, err = w.Write(append(w.AvailableBuffer(), data...))
	case 3:
		v := viewIn(m.t, m.other.pool, data)
		defer v.Release()
		n, err = w.WriteView(v)
	case 4:
		source := &testio.Stream{Data: data, Step: 1 + len(data)/10}
		var read int64
		read, err = w.ReadFrom(testio.ReaderFunc(func(p []byte) (int, error) {
			m.meddle()
			return source.Read(p)
		}))
		n = int(read)
		if !m.released {
			wantEqual(m.t, "bytes taken from the source", len(data)-len(source.Data), n)
		}
	default:
		return w.Flush()
	}
	m.accepted = append(m.accepted, data[:n]...)
	if err == nil && n < len(data) {
		return fmt.Errorf("wrote %d of %d bytes with no error", n, len(data))
	}
	return err
}
