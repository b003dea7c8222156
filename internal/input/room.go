package input

import (
	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
)

// This file decides where the next read goes, and how long it is.

const (
	// waitingSize is the block of a reader that waits under TLS, and holds most requests. The read is a little
	// shorter, since one that fills its room is taken to mean that more has come, and messages tend to have
	// round sizes.
	waitingSize = 512
	waitingRead = waitingSize - 3

	// The read that ends an item of longItem bytes or more takes only longSlack bytes beyond it: enough for
	// the next header, and little to move when the item after that needs the whole block.
	longItem  = 32 << 10
	longSlack = 512

	// itemAhead is how many times the bytes received an item's claimed length may commit.
	itemAhead = 4
)

// room returns the room for a read, with a reference of its own. Its error is the budget's.
func (in *Input) room(want Want) (_ mem.Room, err error) {
	in.leases.Close()
	have := in.Len()
	least := in.leastRoom(want)
	if want.Pieces && !in.source.KeepsBounds() {
		if in.rest.Empty() && have < min(mem.MinChained, in.size) {
			want = Want{Len: have + 1} // so few bytes are better moved than left as a piece
		} else if room, ok := in.roomAfterLast(least); ok {
			return room, nil
		} else if want.Len > in.size {
			return mem.Room{}, in.pool.Refusal(want.Len - have)
		}
	}
	var ask int
	switch {
	case have == 0 && in.mayWait():
		ask = in.roomToWaitIn(least)
	case want.Len > in.size || min(want.Len, want.Copied) >= longItem && in.bufioSize < in.size:
		if ask, err = in.roomForLong(want, least); err != nil {
			return mem.Room{}, err
		}
	default:
		ask = in.roomForShort(want.Len, least)
	}
	if !in.source.Stream() && least <= mem.CopySize {
		ask = min(ask, mem.CopySize)
	}
	return mem.Room{Bytes: in.Bytes[in.end : in.end+ask], Block: in.block.Retain()}, nil
}

// leastRoom returns what bufio would offer a source that is not known, since that may need room for a whole message.
func (in *Input) leastRoom(want Want) int {
	have := in.Len()
	switch {
	case in.source.Stream():
		return 1
	case in.source.KeepsBounds():
		return max(in.size, in.bufioSize)
	case want.Copied > in.size && want.Len > in.size && in.pool.Budgeted(): // a claim must not hold what others need
		return max(in.bufioSize, min(want.Copied-have, mem.CopySize, have))
	case want.Copied > in.size: // which is only a claim
		return max(in.bufioSize, min(want.Copied-have, mem.CopySize))
	case want.Copied > 0: // bufio would be empty by now, and read the rest straight to the user
		return max(in.bufioSize, want.Copied-have)
	}
	return in.bufioSize - have%in.bufioSize
}

// SetBufioSize is for a scanner, since bufio's has a buffer that grows.
func (in *Input) SetBufioSize(n int) {
	if !in.source.Stream() {
		in.bufioSize = max(in.bufioSize, n)
	}
}

// mayWait reports whether the next read may be a long wait, with a block in hand.
func (in *Input) mayWait() bool {
	kind := in.source.Kind
	return !in.filled && kind != foreign.File && kind != foreign.Memory && !in.waitsWithNoBlock()
}

// ExpectMore has the next read take full room, even after a short one. A relay would otherwise pass each
// TLS record on in two writes.
func (in *Input) ExpectMore() { in.filled = in.filled || !in.waitsWithNoBlock() }

// waitingRoom returns the length of a read that may wait.
func (in *Input) waitingRoom() int {
	if in.onConnection() {
		return min(waitingRead, in.size)
	}
	return in.bufioSize
}

func (in *Input) onConnection() bool {
	return in != nil && (in.source.Kind == foreign.TLS || in.source.Socket())
}

// Bypassed reports whether a read of n bytes should go straight to the user, as it would bring no more into a
// block. Precondition: nothing is buffered.
func (in *Input) Bypassed(n int) bool {
	switch {
	case in.shared != nil:
		return n >= in.shared.inner.Size()
	case in.mayWait():
		return n >= in.waitingRoom()
	}
	return n >= in.readSize || n >= in.size && !in.source.KeepsBounds()
}

// The roomFor methods, and roomToWaitIn, leave all the unread bytes in the front piece. They return how much of the
// free space after them to ask for, which is at least least.

func (in *Input) roomToWaitIn(least int) int {
	ask := max(in.waitingRoom(), least)
	if in.block.Size() >= 2*int64(ask) || !in.slide(ask) {
		in.setFront(mem.Piece{}, false)
		in.moveTo(in.pool.GetTight(ask, mem.Overdraw))
	}
	return ask
}

// roomForShort is for an item that fits the size. It refills one block in place, so that it stays in cache, for
// as long as nobody shares it.
func (in *Input) roomForShort(want, least int) int {
	have := in.Len()
	total := max(min(in.readSize, in.size), want, have+least)
	oversized := cap(in.Bytes)/4 > max(total, waitingSize) && !in.block.Reserved()
	fits := !oversized && (have > 0 && in.hasFree(total-have) || in.slide(total))
	if !fits {
		if have == 0 {
			in.setFront(mem.Piece{}, false) // first, so that the budget or the reserve has it to give
		}
		in.moveTo(in.pool.Get(total, mem.Overdraw))
	}
	return total - have
}

// roomForLong is for an item that needs a block of its own size. That size is only a claim until a good part of
// the bytes have come.
func (in *Input) roomForLong(want Want, least int) (int, error) {
	have, end, exact := in.Len(), want.Len, want.Copied > 0
	if exact && (end > in.size || in.pool.Plain()) {
		end += min(longSlack, in.size, mem.MaxBlock-end)
	} else if exact { // a budget or a reserve is planned around the size
		end += min(longSlack, in.size-end)
	}
	size, believed := end, in.size
	if in.pool.Budgeted() {
		believed = min(in.readSize, in.size)
	}
	if have < want.Len/itemAhead && want.Len > believed && in.block.Size() < int64(end) {
		size = max(itemAhead*have, believed)
	}
	smallest, enough := want.Len, want.Len-have // the block that would do, and the free space
	if !exact || size < want.Len {
		smallest, enough = min(ample(have), size), 1
	}
	least = min(least, mem.MaxBlock-have)
	size, smallest = max(size, have+least), max(smallest, have+least)
	if !in.hasFree(max(enough, least)) && !in.slide(size) {
		b, err := in.newBlock(size, smallest, want.Len, false)
		if err != nil {
			return 0, err
		}
		in.moveTo(b)
	}
	ask := min(cap(in.Bytes)-in.end, end-have)
	if !exact {
		ask = min(ask, in.size)
	}
	return max(ask, least), nil
}

// roomAfterLast returns room for an item that may lie in several blocks, if the budget allows.
func (in *Input) roomAfterLast(least int) (mem.Room, bool) {
	last := mem.Piece{Data: in.Bytes[:in.end], Block: in.block}
	if !in.rest.Empty() {
		last = *in.rest.Last()
	}
	b, free := last.Block, cap(last.Data)-len(last.Data)
	if in.mayFill(b) && free >= least {
		b.Retain()
	} else { // at twice the least room, a block is at least half full when it is left
		b = in.pool.GetUpTo(max(in.readSize, mem.SmallSize, 2*least), max(mem.MinChained, least), true)
		free = int(b.Size())
	}
	if b == nil {
		return mem.Room{}, false
	}
	all := b.Bytes()
	return mem.Room{Bytes: all[len(all)-free:][:max(min(free, in.readSize, in.size), least)], Block: b}, true
}

// mayFill reports whether a read may go to b. Another reader's pool may not wipe what this one reads, and a read
// that is under way has the free space.
func (in *Input) mayFill(b *mem.Block) bool { return b.Of(in.pool) && !in.calls.Active() }

// hasFree reports whether n more bytes can be read to just after the unread ones.
func (in *Input) hasFree(n int) bool {
	return cap(in.Bytes)-in.end >= n && in.rest.Empty() && in.mayFill(in.block)
}

// slide moves the unread bytes to the start of their block, if that is private and has at least size bytes. It
// reports whether it did.
func (in *Input) slide(size int) bool {
	if !in.rest.Empty() || !in.mayFill(in.block) || !in.block.Private() || in.block.Size() < int64(size) {
		return false
	}
	all := in.block.Bytes()
	n := copy(all, in.Front())
	in.offset += int64(in.At)
	in.Bytes, in.At = all, 0
	in.setEnd(n)
	return true
}

// moveTo copies all the unread bytes to b, which becomes the front with the caller's reference to it.
func (in *Input) moveTo(b *mem.Block) {
	in.moveFront(b, false)
	if !in.rest.Empty() {
		in.pull(in.rest.Len())
	}
}

// newBlock returns a block of size bytes for an item of the given length. If the budget has a say, the block may
// have as few as least.
func (in *Input) newBlock(size, least, item int, forPeek bool) (*mem.Block, error) {
	switch {
	case min(size, item) <= in.size:
		return in.pool.Get(size, mem.Overdraw), nil
	case forPeek:
		return in.pool.GetTight(size, mem.Allocate), nil
	}
	if b := in.pool.GetUpTo(size, least, true); b != nil {
		return b, nil
	}
	return nil, in.pool.Refusal(least)
}

// ample returns the least that n bytes must grow to, for their growth to take linear time.
func ample(n int) int { return n + n/4 + 1 }

// adapt learns from a read that brought n bytes into room for asked. Long reads save system calls, and short ones
// keep a block small for the frames that are taken from it.
func (in *Input) adapt(n, asked int, want Want) {
	const growth = 4
	if n == 0 {
		return
	}
	in.filled = n == asked
	switch have := in.Len(); {
	case n == waitingRead && in.filled: // a full read of so little does not show that the source is fast
	case have >= in.readSize && in.readSize < in.size && in.pool.Affords(growth*in.readSize):
		in.readSize = min(growth*in.readSize, in.longestRead())
	case have < in.readSize/8 && in.readSize > in.bufioSize:
		in.readSize = max(in.readSize/2, in.bufioSize)
	}
	if !in.filled && want.Len <= mem.SmallSize {
		in.shrink()
	}
}

func (in *Input) longestRead() int {
	if in.source.Stream() {
		return in.size
	}
	return min(in.size, max(mem.CopySize, in.bufioSize))
}

// shrink moves a few unread bytes out of a larger block. They may be a short reply that its reader lends, and then
// holds for as long as it lies unused.
func (in *Input) shrink() {
	size, larger := mem.SmallSize, 2*mem.SmallSize // which is what a few bytes and bufio's room need
	if in.onConnection() && in.Len() <= waitingSize {
		size, larger = waitingSize, waitingSize
	}
	if cap(in.Bytes) > larger && in.Len() <= size && in.bufioSize <= mem.SmallSize && !in.block.Reserved() {
		in.moveTo(in.pool.GetTight(size, mem.Overdraw))
	}
}
