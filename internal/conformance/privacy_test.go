package conformance

import (
	"bufio"
	"bytes"
	"io"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
	"github.com/poolio/poolio/spool"
)

// public is the byte of the views that tenants give each other. What lies round it in a block is the giver's.
const public = '+'

// paint fills p with c, and returns it.
func paint(p []byte, c byte) []byte {
	if len(p) > 0 {
		p[0] = c
		for n := 1; n < len(p); n *= 2 {
			copy(p[n:], p[:n])
		}
	}
	return p
}

// A tenant is one of several holders in a pool. It writes its mark on all the memory that it may, and looks for
// strange bytes in all that it is shown. Its Buffer, Writer and Reader last from turn to turn, and so does what
// they remember of their blocks.
type tenant struct {
	t *testing.T
	*rand.Rand
	mark  byte
	marks []byte
	pool  *poolio.Pool
	in    poolio.Option
	gifts *[]poolio.View

	buffer *poolio.Buffer
	writer *poolio.Writer
	reader *poolio.Reader
}

const longestTurn = 80 * KiB

// see checks p up to its capacity.
func (h *tenant) see(p []byte) {
	p = p[:cap(p)]
	left := len(p)
	for _, c := range []byte{h.mark, 0, public, '\n', '"', ',', '[', ']'} {
		if left -= bytes.Count(p, []byte{c}); left == 0 {
			return
		}
	}
	rest := bytes.TrimLeft(p, string([]byte{h.mark, 0, public})+"\n\",[]")
	h.t.Fatalf("holder %c was shown %d strange bytes of %d: %q at %d\n%s", h.mark, left, len(p), rest[0], len(p)-len(rest), debug.Stack())
}

func (h *tenant) seeResult(p []byte, _ error) { h.see(p) }

// use checks free space, and leaves the mark on all of it.
func (h *tenant) use(p []byte) []byte {
	h.see(p)
	return paint(p[:cap(p)], h.mark)
}

// seeView also releases v.
func (h *tenant) seeView(v poolio.View, _ error) {
	defer v.Release()
	for chunk := range v.Chunks() {
		h.see(chunk)
	}
	switch h.IntN(5) {
	case 0:
		h.see(v.Bytes())
	case 1:
		h.see(v.AppendTo(nil))
	case 2:
		_, _ = v.WriteTo(h.sink())
	case 3:
		opened := v.Open()
		_, _ = io.Copy(h.sink(), opened)
		_ = opened.Close()
	}
}

// size favours a few classes of block, so that tenants often get each other's.
func (h *tenant) size() int {
	return 1 + h.IntN([]int{40, 600, 4 * KiB, 4 * KiB, 16 * KiB, 16 * KiB, 40 * KiB, longestTurn}[h.IntN(8)])
}

func (h *tenant) data() []byte { n := h.size(); return h.marks[:n:n] }

// source returns n bytes. It is honest, or scribbles on all its room, or counts what it did not write, or is known
// and so gets memory that has not been cleared.
func (h *tenant) source(n int) io.Reader {
	manner, step, end := h.IntN(5), max(h.size(), n/16), io.EOF
	if manner == 4 {
		return bytes.NewReader(h.marks[:n])
	}
	if h.IntN(8) == 0 {
		end = testio.ErrBroken
	}
	var r io.Reader = testio.ReaderFunc(func(p []byte) (int, error) {
		h.see(p)
		got := min(len(p), step, n)
		switch manner {
		case 0:
			paint(p[:got], h.mark)
		case 1, 2:
			paint(p[:cap(p)], h.mark)
		}
		if got == 0 {
			return 0, end
		}
		if manner != 3 {
			p[h.IntN(got)] = '\n'
		}
		n -= got
		return got, nil
	})
	if h.IntN(8) == 0 { // which passes long rooms on
		r = bufio.NewReaderSize(r, 16<<(8*h.IntN(2)))
	}
	return r
}

func (h *tenant) sink() io.Writer {
	return testio.WriterFunc(func(p []byte) (int, error) {
		h.see(p)
		if h.IntN(16) == 0 {
			return len(p) / 2, testio.ErrBroken
		}
		return len(p), nil
	})
}

// give leaves a view for any tenant, from the middle of a block whose rest is private.
func (h *tenant) give() {
	before, n := h.IntN(2)*h.size()/4, h.size()/2+1
	var whole poolio.View
	if h.IntN(2) == 0 {
		block := checkout(h.t, h.pool, before+n+n/2)
		paint(h.use(block.Bytes())[before:][:n], public)
		whole = block.Freeze(before + n)
	} else { // from a block that the Buffer remembers
		h.buffer.Reset()
		h.buffer.Grow(before + n)
		room := h.use(h.buffer.AvailableBuffer())
		paint(room[before:][:n], public)
		_, _ = h.buffer.Write(room[:before+n])
		whole = h.buffer.Freeze()
	}
	defer whole.Release()
	*h.gifts = append(*h.gifts, whole.Slice(before, before+n))
}

// gift returns a view of which the caller is the only holder.
func (h *tenant) gift() poolio.View {
	if len(*h.gifts) == 0 {
		h.give()
	}
	v := (*h.gifts)[0]
	*h.gifts = (*h.gifts)[1:]
	return v
}

func (h *tenant) passGift(write func(poolio.View) (int, error)) {
	v := h.gift()
	defer v.Release()
	_, _ = write(v)
}

func (h *tenant) checkOut() {
	block, err := h.pool.Checkout(h.size())
	if h.IntN(2) == 0 {
		block.Release()
		block, err = h.pool.CheckoutContext(h.t.Context(), h.size())
	}
	wantErr(h.t, err, nil)
	h.seeView(block.Freeze(h.IntN(len(h.use(block.Bytes()))+1)), nil)
}

func (h *tenant) useBuffer() {
	b := h.buffer
	switch h.IntN(13) {
	case 0:
		_, _ = b.Write(h.data())
	case 1:
		h.passGift(b.WriteView)
	case 2: // which leaves it the giver's block
		v := h.gift()
		n, _ := b.WriteView(v)
		v.Release()
		b.Truncate(b.Len() - h.IntN(n))
	case 3:
		b.Truncate(h.IntN(b.Len() + 1))
	case 4:
		b.Reset()
	case 5:
		b.Release()
	case 6:
		b.Grow(h.size())
	case 7:
		_, _ = b.ReadFrom(h.source(h.size()))
	case 8:
		h.see(b.Bytes())
	case 9:
		h.seeView(b.Take(h.IntN(b.Len() + 1)))
	case 10:
		_, _ = b.WriteTo(h.sink())
	case 11:
		h.see(b.Detach())
	case 12:
		h.seeView(b.Freeze(), nil)
	}
	if h.IntN(2) == 0 {
		room := h.use(b.AvailableBuffer())
		_, _ = b.Write(room[:h.IntN(len(room)+1)/4])
	}
}

func (h *tenant) useWriter() {
	w := h.writer
	w.Resume()
	switch h.IntN(10) {
	case 0, 1:
		_, _ = w.Write(h.data())
	case 2:
		h.passGift(w.WriteView)
	case 3, 4:
		_ = w.Flush()
	case 5:
		_, _ = w.ReadFrom(h.source(h.size()))
	case 6:
		w.Reset(h.sink())
	case 7: // on a pipe its size grows
		pr, pw := poolio.Pipe(MiB, h.in)
		w.Reset(pw)
		for range 4 {
			_, _ = w.Write(h.marks[:h.size()/4])
			h.passGift(w.WriteView)
			if h.IntN(2) == 0 {
				h.use(w.AvailableBuffer())
			}
		}
		_, _ = w.ReadFrom(h.source(h.size()))
		_ = w.Flush()
		h.use(w.AvailableBuffer())
		_ = pw.Close()
		_, _ = pr.WriteTo(h.sink())
		_ = pr.Close()
		w.Reset(h.sink())
	case 8:
		w.Release()
		h.writer = sized(h.IntN(2)*h.size(), h.sink(), poolio.NewWriter, poolio.NewWriterSize, h.in)
		w = h.writer
	case 9:
		outer := poolio.NewWriterSize(w, h.size(), h.in)
		h.use(outer.AvailableBuffer())
		_ = outer.Close()
	}
	if h.IntN(2) == 0 {
		room := h.use(w.AvailableBuffer())
		_, _ = w.Write(room[:h.IntN(len(room)+1)/2])
	}
}

func (h *tenant) useReader() {
	r := h.reader
	var err error
	var p []byte
	switch h.IntN(14) {
	case 0:
		p, err = r.Peek(h.size())
	case 1:
		p, err = r.Next(h.size())
	case 2:
		p, err = r.ReadSlice('\n')
	case 3:
		p, _, err = r.ReadLine()
	case 4:
		p, err = r.ReadBytes('\n')
	case 5:
		p, err = r.ReadUntil("\n")
	case 6:
		h.seeView(r.Take(h.size()))
	case 7:
		err = r.ReadRange(h.size(), h.see)
	case 8:
		p = make([]byte, h.size())
		_, err = r.Read(p)
	case 9:
		_, err = r.CopyN(h.sink(), int64(h.size()))
	case 10:
		for line := range r.Lines() {
			if h.see(line); h.IntN(4) == 0 {
				break
			}
		}
	case 11:
		_, _ = r.WriteTo(h.sink())
		err = io.EOF
	case 12:
		r.Release()
		h.reader = sized(h.IntN(2)*h.size(), h.source(2*h.size()), poolio.NewReader, poolio.NewReaderSize, h.in)
	case 13: // a reader that has been in the giver's block
		v := h.gift()
		other := v.NewReader()
		v.Release()
		h.seeResult(other.Next(h.IntN(other.Buffered())))
		other.Reset(h.source(h.size()))
		h.seeResult(other.Peek(1))
		other.Release()
	}
	if h.see(p); err != nil {
		r.Reset(h.source(2 * h.size()))
	}
}

func (h *tenant) scan() {
	s := poolio.NewScanner(h.source(h.size()), h.in)
	defer s.Release()
	if h.IntN(2) == 0 {
		s.Buffer(make([]byte, h.size()), MiB)
	}
	if h.IntN(2) == 0 {
		s.Split(func(data []byte, atEOF bool) (int, []byte, error) {
			h.see(data)
			return bufio.ScanLines(data, atEOF)
		})
	}
	for s.Scan() {
		h.see(s.Bytes())
	}
	h.see(s.Bytes())
}

func (h *tenant) readWhole() {
	n := h.size()
	opts := []poolio.Option{h.in, poolio.WithSizeHint(int64([]int{-1, -1, n, h.size()}[h.IntN(4)]))}
	switch h.IntN(5) {
	case 0:
		opts = append(opts, poolio.WithWait(h.t.Context()))
	case 1:
		opts = append(opts, poolio.WithLimit(int64(h.size())))
	}
	switch h.IntN(4) {
	case 0:
		h.seeResult(poolio.ReadAll(h.source(n), opts...))
	case 1:
		h.seeResult(poolio.AppendAll(make([]byte, 1, h.size()), h.source(n), opts...))
	case 2:
		h.seeView(poolio.ReadView(h.source(n), opts...))
	case 3:
		_, _ = poolio.Copy(h.sink(), h.source(n), opts...)
	}
}

func (h *tenant) usePipe() {
	r, w := poolio.Pipe(MiB, h.in)
	defer func() { _ = r.Close() }()
	_, _ = w.Write(h.data())
	h.passGift(w.WriteView)
	_, _ = w.ReadFrom(h.source(h.size()))
	_ = w.Close()
	_, _ = r.WriteTo(h.sink())
}

func (h *tenant) useSpool() {
	c := spool.Config{Pool: h.pool}
	if h.IntN(8) == 0 {
		c.Memory, c.Dir = 5000, h.t.TempDir()
	}
	b := spool.New(c)
	defer func() { _ = b.Close() }()
	for range 2 {
		_, _ = b.Write(h.marks[:h.size()/8])
		_, _ = b.ReadFrom(h.source(h.size()))
	}
	r := b.Open()
	defer func() { _ = r.Close() }()
	_, _ = io.Copy(h.sink(), r)
}

func (h *tenant) useHTTP() {
	n := h.size()
	body, length := io.NopCloser(h.source(n)), int64([]int{-1, n}[h.IntN(2)])
	request := (&http.Request{Body: body, ContentLength: length, Header: http.Header{}}).WithContext(h.t.Context())
	switch h.IntN(4) {
	case 0:
		h.seeView(httpbuf.ReadRequestBody(request, MiB, h.in))
	case 1:
		h.seeView(httpbuf.ReadResponseBody(&http.Response{StatusCode: http.StatusOK, Body: body, ContentLength: length}, MiB, h.in))
	case 2:
		if release, err := httpbuf.BufferBody(request, spool.Config{Pool: h.pool}); err == nil {
			_, _ = io.Copy(h.sink(), request.Body)
			_ = request.Body.Close()
			release()
		}
	case 3:
		buffers := httpbuf.ProxyPool(h.pool)
		buffers.Put(h.use(buffers.Get()))
	}
}

func (h *tenant) writeJSON() {
	value := []string{string(h.data()), string(h.mark)}
	switch h.IntN(5) {
	case 0:
		h.seeResult(jsonbuf.Marshal(value))
	case 1:
		h.seeResult(jsonbuf.Append(make([]byte, 0, h.size()), value))
	case 2:
		_ = jsonbuf.NewEncoder(h.sink(), h.in).Encode(value)
	case 3:
		b := jsonbuf.New(h.in)
		b.Value(value)
		h.seeView(b.Finish())
	case 4:
		b := jsonbuf.NewStream(h.sink(), h.in)
		b.Value(value)
		b.String(value[0])
		_ = b.Close()
	}
}

func (h *tenant) sendMessages() {
	hub := fanout.New(fanout.Config{Pool: h.pool})
	taking, writing := hub.Subscribe(fanout.Disconnect), hub.Subscribe(fanout.Disconnect)
	defer func() { _ = taking.Close() }()
	batches := poolio.NewBatchWriter(h.sink(), h.size(), time.Hour, h.in)
	defer func() { _ = batches.Close() }()
	for range 3 {
		record := h.marks[:h.size()/4+1]
		_, _ = hub.Write(record)
		_, _ = batches.Write(record[:len(record):len(record)])
		h.seeView(taking.Next(h.t.Context()))
	}
	h.passGift(func(v poolio.View) (int, error) { return 0, hub.Publish(v) })
	_ = hub.Close()
	_, _ = writing.WriteTo(h.sink())
}

func takeTurns(t *testing.T, p *poolio.Pool, seed uint64, turns int, calls ...func(*tenant)) {
	random := rand.New(rand.NewPCG(seed, 1))
	var gifts []poolio.View
	var tenants []*tenant
	for _, mark := range []byte("XYZ") {
		h := &tenant{t: t, Rand: random, mark: mark, pool: p, in: poolio.WithPool(p), gifts: &gifts}
		h.marks = paint(make([]byte, 2*longestTurn), mark)
		h.buffer, h.writer, h.reader = poolio.NewBuffer(h.in), poolio.NewWriter(h.sink(), h.in), poolio.NewReader(h.source(h.size()), h.in)
		tenants = append(tenants, h)
	}
	for range turns {
		h := tenants[random.IntN(len(tenants))]
		if len(gifts) < 2 {
			h.give()
		}
		call := calls[random.IntN(len(calls))]
		for range 1 + random.IntN(3) {
			call(h)
		}
	}
	for _, h := range tenants {
		h.buffer.Release()
		h.writer.Release()
		h.reader.Release()
	}
	for _, v := range gifts {
		v.Release()
	}
	wantErr(t, p.Check(), nil)
	wantInUse(t, p, 0)
}

func TestNoHolderSeesAnothersBytes(t *testing.T) {
	for i, c := range []struct {
		name string
		poolio.PoolConfig
	}{
		{"plain", poolio.PoolConfig{}},
		{"reserve", poolio.PoolConfig{Reserve: 8}},
		{"small reserve", poolio.PoolConfig{BlockSize: 4 * KiB, Reserve: 3}},
		{"budget", poolio.PoolConfig{Budget: 16 * MiB}},
		{"odd blocks", poolio.PoolConfig{BlockSize: 3001}},
		{"large odd blocks", poolio.PoolConfig{BlockSize: 100_003, Reserve: 2}},
		{"zero", poolio.PoolConfig{Zero: true}},
		{"zero and dirty", poolio.PoolConfig{Zero: true, Dirty: true}},
		{"checked", poolio.PoolConfig{Checked: true}},
	} {
		t.Run(c.name, func(t *testing.T) {
			takeTurns(t, poolio.NewPool(c.PoolConfig), uint64(i), testio.Rounds(1000),
				(*tenant).checkOut, (*tenant).useBuffer, (*tenant).useWriter, (*tenant).useReader, (*tenant).scan,
				(*tenant).readWhole, (*tenant).usePipe, (*tenant).useSpool, (*tenant).useHTTP, (*tenant).writeJSON,
				(*tenant).sendMessages)
			// These remember which block they have cleared, and by themselves they meet it again more often.
			takeTurns(t, poolio.NewPool(c.PoolConfig), uint64(i), testio.Rounds(2000),
				(*tenant).useBuffer, (*tenant).useBuffer, (*tenant).useWriter, (*tenant).useReader)
		})
	}
}

// freeSpaces each make a holder, and return a call that shows its free space and then gives the block back.
var freeSpaces = map[string]func(p *poolio.Pool, show func([]byte)) func(){
	"Checkout": func(p *poolio.Pool, show func([]byte)) func() {
		return func() {
			block, _ := p.Checkout(4 * KiB)
			show(block.Bytes())
			block.Release()
		}
	},
	"Buffer": func(p *poolio.Pool, show func([]byte)) func() {
		b := poolio.NewBuffer(poolio.WithPool(p))
		return func() {
			b.Grow(KiB)
			show(b.AvailableBuffer())
			b.Release()
		}
	},
	"Writer": func(p *poolio.Pool, show func([]byte)) func() {
		w := poolio.NewWriter(nowhere, poolio.WithPool(p))
		return func() {
			show(w.AvailableBuffer())
			_ = w.WriteByte(0)
			_ = w.Flush()
		}
	},
	"Reader": func(p *poolio.Pool, show func([]byte)) func() {
		r := poolio.NewReader(nil, poolio.WithPool(p))
		return func() {
			// It draws on the reserve once a read has filled its room.
			full := bytes.NewReader(make([]byte, 4*KiB))
			r.Reset(struct{ io.Reader }{io.MultiReader(full, showingSource(show))})
			_ = r.Skip(5 * KiB)
			r.Release()
		}
	},
	"Copy": func(p *poolio.Pool, show func([]byte)) func() {
		return func() { _, _ = poolio.Copy(nowhere, showingSource(show), poolio.WithPool(p)) }
	},
	"ProxyPool": func(p *poolio.Pool, show func([]byte)) func() {
		buffers := httpbuf.ProxyPool(p)
		return func() {
			room := buffers.Get()
			show(room)
			buffers.Put(room)
		}
	},
}

func showingSource(show func([]byte)) io.Reader {
	return testio.ReaderFunc(func(p []byte) (int, error) {
		show(p)
		return 0, io.EOF
	})
}

// A holder gets one block again and again, and others have it between some of those times.
func TestOnlyADirtyPoolShowsWhatOthersLeftInABlock(t *testing.T) {
	for name, holder := range freeSpaces {
		for _, dirty := range []bool{false, true} {
			t.Run(name+map[bool]string{true: ", dirty"}[dirty], func(t *testing.T) {
				for _, c := range []poolio.PoolConfig{{Reserve: 1}, {Reserve: 1, Zero: true}} {
					c.Dirty = dirty
					p, seen := poolio.NewPool(c), false
					look := holder(p, func(room []byte) {
						room = room[:cap(room)]
						seen = seen || bytes.IndexByte(room, 'Y') >= 0
						paint(room, 'X')
					})
					for _, others := range []int{0, 0, 1, 0, 2, 1, 3} {
						for range others {
							other := checkout(t, p, 64*KiB)
							paint(other.Bytes(), 'Y')
							other.Release()
						}
						look()
					}
					wantEqual(t, "another's bytes seen", seen, dirty && !c.Zero)
				}
			})
		}
	}
}

// The Buffer has cleared the block, and gets it back in a view after just one other holder has had it.
func TestBlockThatComesBackInAViewIsClearedAgain(t *testing.T) {
	for _, first := range []bool{false, true} { // or else the block is new to the pool, and to the Buffer
		p := poolio.NewPool(poolio.PoolConfig{BlockSize: 4 * KiB, Reserve: 1})
		b := poolio.NewBuffer(poolio.WithPool(p))
		if first {
			b.Grow(KiB)
			_ = b.AvailableBuffer()
			b.Release()
		}
		other := checkout(t, p, 4*KiB)
		paint(paint(other.Bytes(), 'Y')[KiB:3*KiB], public)
		whole := other.Freeze(4 * KiB)
		part := whole.Slice(KiB, 3*KiB)
		whole.Release()
		_, _ = b.WriteView(part)
		part.Release()
		for _, shorten := range []func(){func() { b.Truncate(KiB) }, b.Reset} {
			shorten()
			room := b.AvailableBuffer()
			wantEqual(t, "has room", cap(room) > 0, true)
			wantEqual(t, "another's bytes", strings.Count(string(room[:cap(room)]), "Y"), 0)
		}
		b.Release()
	}
}
