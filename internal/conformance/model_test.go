package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

// A model runs random calls on Buffers and Views, and the same on plain slices.
type model struct {
	t       testing.TB
	random  *rand.Rand
	pools   []*poolio.Pool
	buffers []*modelBuffer
	views   []modelView
	stale   []poolio.View
	inbox   chan modelView // views on their way between models

	meddling bool // a source or a sink is using the Buffer that called it
}

type modelBuffer struct {
	*poolio.Buffer
	want    []byte
	longest int // that it has been
}

type modelView struct {
	poolio.View
	want []byte
}

var modelPools = []poolio.PoolConfig{
	{},
	{BlockSize: 7},
	{BlockSize: KiB},
	{BlockSize: 3000, Reserve: 4, Zero: true},
	{BlockSize: 2 * KiB, Budget: 40_000},
}

var modelData = testio.Bytes(64 * KiB)

func TestBuffersAndViewsAgreeWithSlices(t *testing.T) {
	for seed := range testio.Rounds[uint64](40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { runModels(t, seed, 1) })
	}
}

func TestViewsPassBetweenGoroutines(t *testing.T) {
	for seed := range testio.Rounds[uint64](10) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { runModels(t, seed, 4) })
	}
}

func FuzzBuffersAndViews(f *testing.F) {
	f.Add(uint64(1 << 40))
	f.Fuzz(func(t *testing.T, seed uint64) { runModels(t, seed, 1) })
}

// runModels runs some models at once. They share two pools, one of them checked,
// and hand views to each other.
func runModels(t *testing.T, seed uint64, count int) {
	kinds := uint64(len(modelPools))
	unchecked := poolio.NewPool(modelPools[seed/kinds%kinds])
	pools := []*poolio.Pool{checkedPool(t, modelPools[seed%kinds]), unchecked}
	inbox := make(chan modelView, 8)
	var wg sync.WaitGroup
	for i := range uint64(count) {
		m := &model{t: t, random: rand.New(rand.NewPCG(seed, i)), pools: pools, inbox: inbox}
		wg.Go(func() { t.Run("model", m.run) })
	}
	wg.Wait()
	close(inbox)
	for v := range inbox {
		v.Release()
	}
	wantInUse(t, unchecked, 0)
	wantEqual(t, "Leaked", unchecked.Stats().Leaked, 0)
}

func (m *model) run(t *testing.T) {
	m.t = t
	for i := range 3 {
		b := poolio.NewBuffer(poolio.WithPool(m.pools[i/2]))
		defer b.Release()
		m.buffers = append(m.buffers, &modelBuffer{Buffer: b})
	}
	for range 600 {
		b := m.buffers[m.random.IntN(len(m.buffers))]
		switch m.random.IntN(5) {
		case 0, 1:
			m.fill(b)
		case 2:
			m.drain(b)
		default:
			m.useView()
		}
		wantEqual(t, "Len", b.Len(), len(b.want))
		wantBytes(t, []byte(b.String()), b.want)
		b.longest = max(b.longest, b.Len())
		wantAtMost(t, "room", cap(b.AvailableBuffer()), 2*b.longest+128*KiB)
	}
	for len(m.views) > 0 {
		m.release(0)
	}
}

// size returns a number up to most, as often small as large.
func (m *model) size(most int) int { return m.random.IntN(min(most, 1<<m.random.IntN(15)) + 1) }

func (m *model) data() []byte {
	return modelData[m.random.IntN(32*KiB):][:m.size(16*KiB)]
}

// wrote notes the outcome of a write, which only a budget may refuse.
func (m *model) wrote(b *modelBuffer, data []byte, n int, err error) {
	if errors.Is(err, poolio.ErrBudget) {
		data, err = nil, nil
	}
	wantErr(m.t, err, nil)
	wantEqual(m.t, "written", n, len(data))
	b.want = append(b.want, data...)
}

func (m *model) fill(b *modelBuffer) {
	data := m.data()
	switch m.random.IntN(8) {
	case 0:
		n, err := b.Write(data)
		m.wrote(b, data, n, err)
	case 1:
		n, err := b.WriteString(string(data))
		m.wrote(b, data, n, err)
	case 2:
		if c := byte(len(data)); b.WriteByte(c) == nil {
			b.want = append(b.want, c)
		}
	case 3:
		b.Grow(len(data))
		n, err := b.Write(append(b.AvailableBuffer(), data...))
		m.wrote(b, data, n, err)
	case 4:
		m.readFrom(b, data)
	case 5:
		for range m.size(12) {
			m.writeView(b)
			wantBytes(m.t, b.Bytes(), b.want)
		}
	default:
		m.writeView(b)
	}
}

func (m *model) writeView(b *modelBuffer) {
	if len(m.views) > 0 && len(b.want) < 64*KiB {
		v := m.views[m.random.IntN(len(m.views))]
		n, err := b.WriteView(v.View)
		m.wrote(b, v.want, n, err)
	}
}

// readFrom reads a source that sometimes fills or drains b before it gives its bytes.
func (m *model) readFrom(b *modelBuffer, data []byte) {
	source := &testio.Stream{Data: data, Step: m.size(KiB)}
	n, err := b.ReadFrom(testio.ReaderFunc(func(p []byte) (int, error) {
		if !m.meddling && m.random.IntN(2+len(data)/max(source.Step, 1)) == 0 {
			m.meddling = true
			[]func(*modelBuffer){m.fill, m.drain}[m.random.IntN(2)](b)
			m.meddling = false
		}
		n, err := source.Read(p)
		b.want = append(b.want, p[:n]...)
		b.longest = max(b.longest, len(b.want))
		return n, err
	}))
	wantEqual(m.t, "read", int(n), len(data)-len(source.Data))
	if !errors.Is(err, poolio.ErrBudget) {
		wantErr(m.t, err, nil)
		wantEqual(m.t, "left in the source", len(source.Data), 0)
	}
}

// writeTo writes to a sink that takes about n bytes, and sometimes first writes to b or empties it.
func (m *model) writeTo(b *modelBuffer, n int) {
	sink, offered, emptied := testio.Sink{Room: n}, b.want, false
	b.want = nil // for what the sink writes
	written, _ := b.WriteTo(testio.WriterFunc(func(p []byte) (int, error) {
		switch m.random.IntN(8) {
		case 0:
			data := m.data()
			n, err := b.Write(data)
			m.wrote(b, data, n, err)
		case 1:
			[]func(){b.Reset, b.Release}[n%2]()
			b.want, emptied = nil, true
		}
		return sink.Write(p)
	}))
	wantBytes(m.t, sink.Data, offered[:written])
	if !emptied {
		b.want = slices.Concat(offered[written:], b.want)
	}
}

func (m *model) drain(b *modelBuffer) {
	n := m.size(len(b.want))
	var got []byte
	switch m.random.IntN(12) {
	case 0:
		got = make([]byte, n)
		n, _ = b.Read(got)
	case 1:
		if c, err := b.ReadByte(); err == nil {
			got = []byte{c}
		}
		n = min(1, len(b.want))
	case 2:
		m.writeTo(b, n)
		return
	case 3, 4:
		b.Truncate(len(b.want) - n)
		b.want = b.want[:len(b.want)-n]
		return
	case 5:
		wantBytes(m.t, b.Bytes(), b.want)
		if n > 0 { // as in a bytes.Buffer, the slice is the contents
			b.Bytes()[n-1]++
			b.want[n-1]++
		}
		return
	case 6:
		[]func(){b.Reset, b.Release}[n%2]()
		b.want = nil
		return
	case 7:
		n = len(b.want)
		got = m.keep(b.Freeze(), b.want)
	default:
		v, err := b.Take(n)
		wantErr(m.t, err, nil)
		got = m.keep(v, b.want[:n])
	}
	wantBytes(m.t, got, b.want[:n])
	b.want = b.want[n:]
}

func (m *model) useView() {
	if len(m.views) == 0 || m.random.IntN(6) == 0 {
		m.newView()
		return
	}
	at := m.random.IntN(len(m.views))
	v := m.views[at]
	i := m.size(len(v.want))
	j := i + m.size(len(v.want)-i)
	switch m.random.IntN(8) {
	case 0:
		m.keep(v.Clone(), v.want)
	case 1, 2:
		m.keep(v.Slice(i, j), v.want[i:j])
	case 3:
		wantBytes(m.t, v.Bytes(), v.want)
	case 4:
		got := make([]byte, j-i)
		_, _ = v.ReadAt(got, int64(i))
		wantBytes(m.t, got, v.want[i:j])
	case 5:
		clone := v.Clone()
		select {
		case m.inbox <- modelView{clone, v.want}:
		case other := <-m.inbox:
			clone.Release()
			m.keep(other.View, other.want)
		}
	default:
		m.release(at)
	}
	if len(m.stale) > 0 {
		m.stale[m.random.IntN(len(m.stale))].Release()
	}
}

func (m *model) newView() {
	data, pool := m.data(), m.pools[m.random.IntN(2)]
	switch m.random.IntN(3) {
	case 0:
		split := m.size(len(data))
		m.keep(poolio.ViewOf(data[:split], data[split:]), data)
	case 1:
		if b, err := pool.Checkout(len(data) + m.size(16*KiB)); err == nil {
			m.keep(b.Freeze(copy(b.Bytes(), data)), data)
			b.Release()
		}
	default:
		if v, err := poolio.ReadView(&testio.Stream{Data: data}, poolio.WithPool(pool)); err == nil {
			m.keep(v, data)
		}
	}
}

// keep adds a view to those that the model holds, and returns its bytes.
func (m *model) keep(v poolio.View, want []byte) []byte {
	if len(m.views) >= 12 {
		m.release(0)
	}
	m.views = append(m.views, modelView{v, bytes.Clone(want)})
	return v.AppendTo(nil)
}

// release checks that a view has lasted, and lets it go.
func (m *model) release(at int) {
	v := m.views[at]
	wantEqual(m.t, "Len", v.Len(), len(v.want))
	chunks := chunksOf(v.View)
	wantBytes(m.t, bytes.Join(chunks, nil), v.want)
	if slices.ContainsFunc(chunks, func(c []byte) bool { return len(c) == 0 || cap(c) != len(c) }) {
		m.t.Fatal("a chunk is empty or has spare capacity")
	}
	v.Release()
	m.views = slices.Delete(m.views, at, at+1)
	m.stale = append(m.stale, v.View)
}
