// Package spool holds a body of any size in bounded memory, and lets it be read any number of times.
//
// A [Buffer] keeps its first bytes in pooled memory and the rest in a temporary file. [Buffer.Open] returns
// readers that are independent of it and of each other. It is what a proxy needs to try an upload again;
// for that, see httpbuf.BufferBody.
package spool

import (
	"cmp"
	"fmt"
	"io"
	"math/bits"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

// Config sets up a Buffer. The zero Config is a good one.
type Config struct {
	// Memory is how many bytes are kept in pooled memory. The rest goes to a file. Zero means 1 MiB.
	Memory int64

	// Limit is how many bytes there may be in all. Zero means 1 GiB, and math.MaxInt64 lifts it.
	Limit int64

	// Dir is the folder of the file. Empty means os.TempDir(), which may itself be in memory.
	Dir string

	// Pool has the memory. A spent budget never fails a write: the first 4 KiB then go to ordinary memory, and
	// the rest to the file. Nil means the default pool.
	Pool *poolio.Pool
}

// The first block is small, so that a source that is silent holds little.
const minBlock, maxBlock = 4 << 10, 64 << 10

// A Buffer is bytes that only grow. End it with Close.
//
// One goroutine at a time may write to it. Size, Open and Close may be called from any.
type Buffer struct {
	config Config
	blocks *mem.Pool // the inside of config.Pool

	mu      sync.Mutex
	held    contents
	spilled bool // new bytes go to the file
	closed  bool
	holders int // itself, its readers, and a ReadFrom
}

// New returns an empty Buffer, which holds nothing yet. It panics if a size in c is negative.
func New(c Config) *Buffer {
	if c.Memory < 0 || c.Limit < 0 {
		panic(fmt.Sprintf("spool: a size in Config is negative: Memory is %d and Limit %d", c.Memory, c.Limit))
	}
	c.Memory, c.Limit = cmp.Or(c.Memory, 1<<20), cmp.Or(c.Limit, option.SpoolLimit)
	b := &Buffer{config: c, blocks: option.Resolve([]poolio.Option{poolio.WithPool(c.Pool)}).Pool, holders: 1}
	b.held.owner = b
	return b
}

// Size returns the number of bytes that have been written.
func (b *Buffer) Size() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.held.size
}

// Write appends p. If that would pass the limit, it writes nothing and returns [poolio.ErrTooLarge]. After an
// error of the file's, such as a full disk, the bytes that it counted can be read, and it may be tried again.
//
// Each write to the file is a system call, so put a [poolio.Writer] in front of many short ones.
func (b *Buffer) Write(p []byte) (n int, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.closed:
		return 0, poolio.ErrReleased
	case int64(len(p)) > b.config.Limit-b.held.size:
		return 0, b.tooLarge()
	}
	for n < len(p) {
		room := b.room()
		if len(room) == 0 {
			spilled, err := b.spill(p[n:])
			return n + spilled, err
		}
		part := copy(room, p[n:])
		b.held.extend(part)
		n += part
	}
	return n, nil
}

func (b *Buffer) tooLarge() error {
	return fmt.Errorf("spool: %w", mem.LimitError(b.config.Limit))
}

// room returns free memory at the end of the bytes, if there may be any.
func (b *Buffer) room() []byte {
	c := &b.held
	left := min(b.config.Memory, b.config.Limit) - c.size
	if b.spilled || left <= 0 {
		return nil
	}
	if len(c.free) == 0 {
		// Only a power of two fills its block.
		size := 1 << (bits.Len64(uint64(min(max(3*c.size, minBlock), maxBlock, max(left, minBlock)))) - 1)
		block := b.blocks.TryCheckout(int(min(int64(size), left)))
		var whole mem.Piece
		switch {
		case block.Len() > 0:
			whole = block.Pieces()[0]
		case c.size == 0: // a few bytes are not worth a file, whatever the budget says
			whole = mem.UserPiece(make([]byte, min(minBlock, left)))
		default:
			return nil
		}
		c.free = whole.Data
		c.parts = append(c.parts, part{c.size, whole, block})
	}
	return c.free
}

func (b *Buffer) spill(p []byte) (n int, err error) {
	c := &b.held
	if c.file == nil {
		c.file, err = createFile(b.config.Dir)
		if err != nil {
			return 0, fmt.Errorf("spool: no file for the bytes past %d: %w", c.size, err)
		}
	}
	b.spilled = true
	n, err = c.file.Write(p)
	c.size += int64(n)
	if err != nil {
		err = fmt.Errorf("spool: after %d bytes: %w", c.size, err)
	}
	return n, err
}

// ReadFrom appends the bytes of r until its end. If they pass the limit, it keeps those up to it and returns
// [poolio.ErrTooLarge]. While it fills the file it uses one more block, which a budget never refuses,
// of a size that follows the bytes so far.
func (b *Buffer) ReadFrom(r io.Reader) (int64, error) {
	if !b.hold() {
		return 0, poolio.ErrReleased
	}
	defer b.letGo()
	var source foreign.Limited
	source.Open(r, option.NoLimit)
	start := b.Size()
	var err error
	for more := !source.KeepsBounds(); more && err == nil; { // a room could be too small for a packet
		more, err = b.readToMemory(&source)
	}
	for err == nil {
		err = b.readToFile(&source)
	}
	if err == io.EOF {
		err = nil
	}
	return b.Size() - start, err
}

// readToMemory makes one read, without the lock, and reports whether there was room for one.
func (b *Buffer) readToMemory(source *foreign.Limited) (bool, error) {
	b.mu.Lock()
	room := mem.Room{Bytes: b.room()}
	if len(room.Bytes) > 0 {
		room.Block = b.held.parts[len(b.held.parts)-1].Block
	}
	b.mu.Unlock()
	if len(room.Bytes) == 0 {
		return false, nil
	}
	n, err := source.ReadAtLeast(room, 1)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return false, poolio.ErrReleased
	}
	b.held.extend(n)
	return true, err
}

// readToFile makes one read into a block, and writes that. The bytes may still go to memory, if there is some again.
func (b *Buffer) readToFile(source *foreign.Limited) error {
	size := b.Size()
	left := b.config.Limit - size
	want := max(int(min(max(size, minBlock), maxBlock)), source.LeastRoom())
	block := b.blocks.Get(want, mem.Overdraw)
	defer block.Release()
	if left < int64(want) && !source.KeepsBounds() {
		want = int(left) + 1
	}
	n, err := source.ReadAtLeast(mem.Room{Bytes: block.Bytes()[:want], Block: block}, 1)
	if int64(n) > left {
		n, err = int(left), b.tooLarge()
	}
	if _, failed := b.Write(block.Bytes()[:n]); failed != nil {
		return failed
	}
	return err
}

// Open returns a reader of the bytes so far, which is a holder of its own until its Close. It is like that of
// [poolio.View.Open] in every way. It panics with [poolio.ErrReleased] if b is closed.
func (b *Buffer) Open() io.ReadSeekCloser {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		panic(poolio.ErrReleased)
	}
	b.holders++
	soFar := b.held
	return foreign.Open(&soFar, soFar.size)
}

// Close ends the writing. The memory and the file go once every reader is closed too. A second call does
// nothing, and each returns nil.
func (b *Buffer) Close() error {
	b.mu.Lock()
	again := b.closed
	b.closed = true
	b.mu.Unlock()
	if !again {
		b.letGo()
	}
	return nil
}

// hold adds a holder, and reports whether b is open.
func (b *Buffer) hold() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed {
		b.holders++
	}
	return !b.closed
}

func (b *Buffer) letGo() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.holders--
	if b.holders > 0 {
		return
	}
	for _, p := range b.held.parts {
		p.holder.Release()
	}
	if b.held.file != nil {
		discardFile(b.held.file)
	}
	b.held = contents{size: b.held.size}
}
