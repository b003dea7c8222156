package fanout

import (
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

// bookkeeping is what a message adds to the lag besides its bytes. It covers an entry.
const bookkeeping = 64

// An entry is one message: a View of its own, a part of a pack, or nothing if it is empty.
type entry struct {
	start   int64 // the bytes and the bookkeeping of all the messages before it
	view    poolio.View
	pack    *pack
	offset  int            // in pack
	readers subscriberList // the subscribers that get it next
}

// Entries come in pooled pages, so that the log's own memory follows its length.
const pageSize = 64

type page [pageSize]entry

var pages = sync.Pool{New: func() any { return new(page) }}

// A log is a queue of numbered messages. The hub's lock guards it.
type log struct {
	// The messages are those from first up to next. The entry of next is there too, for its
	// start and its readers.
	first, next int64
	total       int64   // the start of next
	pages       []*page // a ring, whose length is a power of two

	pool    *poolio.Pool
	blocks  *mem.Pool // its inside
	filling *pack     // where small messages go; nil when nothing uses it
	maxPack int
}

func (l *log) open(pool *poolio.Pool, maxLag int64) {
	l.pool, l.maxPack = pool, packSize(maxLag/8, maxPack)
	l.blocks = option.Resolve([]poolio.Option{poolio.WithPool(pool)}).Pool
	l.pages = []*page{pages.Get().(*page)}
}

func (l *log) pageOf(n int64) **page { return &l.pages[uint64(n)/pageSize&uint64(len(l.pages)-1)] }

func (l *log) at(n int64) *entry { return &(*l.pageOf(n))[uint64(n)%pageSize] }

// size returns the length of message n.
func (l *log) size(n int64) int { return int(l.at(n+1).start - l.at(n).start - bookkeeping) }

// lag returns that of a subscriber whose next message is n, for n before next.
func (l *log) lag(n int64) int64 { return l.total - l.at(n+1).start }

func (l *log) retained() int64 { return l.total - l.at(l.first).start - (l.next-l.first)*bookkeeping }

// hasRoom reports whether the budget has room for a copy of n bytes.
func (l *log) hasRoom(n int) bool { return l.blocks.Affords(n) || n < minShared && l.fitsPack(n) }

// add appends the bytes of msg. It fails only if refusable, when the budget has no room for them.
func (l *log) add(msg poolio.View, refusable bool) (err error) {
	e, size := l.at(l.next), msg.Len()
	if size > 0 && (size >= minShared || !l.addToPack(e, msg)) {
		e.view, err = l.keep(msg, refusable)
		if err != nil {
			return err
		}
	}
	l.next++
	if l.next%pageSize == 0 {
		l.addPage()
	}
	l.total += int64(size) + bookkeeping
	l.at(l.next).start = l.total
	return nil
}

// keep returns a holder of msg's bytes. Unlike Clone, a Buffer copies into the hub's pool, and
// lets no small piece keep a large block in use.
func (l *log) keep(msg poolio.View, refusable bool) (poolio.View, error) {
	b := poolio.NewBuffer(poolio.WithPool(l.pool))
	_, err := b.WriteView(msg)
	if err != nil && !refusable {
		return msg.Clone(), nil
	}
	return b.Freeze(), err
}

// addPage adds the page of next.
func (l *log) addPage() {
	if *l.pageOf(l.next) != nil {
		old := log{pages: l.pages}
		l.pages = make([]*page, 2*len(l.pages))
		for n := l.first - l.first%pageSize; n < l.next; n += pageSize {
			*l.pageOf(n) = *old.pageOf(n)
		}
	}
	*l.pageOf(l.next) = pages.Get().(*page)
}

// dropFirst removes the first message, which has no readers.
func (l *log) dropFirst() {
	e := l.at(l.first)
	e.view.Release()
	if e.pack != nil {
		l.releasePack(e.pack)
	}
	*e = entry{}
	l.first++
	if l.first%pageSize == 0 {
		emptied := l.pageOf(l.first - 1)
		pages.Put(*emptied)
		*emptied = nil
	}
}

// view returns a new holder of message n.
func (l *log) view(n int64) poolio.View {
	e := l.at(n)
	if e.pack == nil {
		return e.view.Clone()
	}
	msg := e.pack.bytes[e.offset:][:l.size(n)]
	block, err := l.pool.Checkout(len(msg))
	if err != nil { // a spent budget must not stop the reading that would free it
		return poolio.ViewOf(append([]byte(nil), msg...))
	}
	return block.Freeze(copy(block.Bytes(), msg))
}
