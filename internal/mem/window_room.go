package mem

// This file decides where a reader's next read goes, and how long it is.

// ReadSize returns how many bytes a read into an empty Window asks for.
func (w *Window) ReadSize() int { return w.readSize }

// TakeRoom returns the room for a read, on the way to having want bytes. It ends the loans. Its error is
// the budget's. Precondition: Len is less than want.
func (w *Window) TakeRoom(want int, need Need) (Room, error) {
	w.EndLoans()
	// The commonest case of roomForShort comes first, which is worth 5% to a relay of short packets.
	if want < SmallSize && need != Spread && w.mode == Growing && cap(w.Bytes) == w.readSize && w.slide(w.readSize) {
		return w.roomInFront(w.readSize - w.end), nil
	}
	w.closeBatch()
	w.pinRoom()
	have := w.Len()
	var ask int
	var err error
	switch {
	case w.mode == Packets:
		ask, err = w.roomForPacket(want, need)
	case need == Spread && (w.rest.list != nil || have >= min(minChained, w.Size)):
		if room, ok := w.roomAfterLast(want); ok {
			w.roomsOut++
			return room, nil
		}
		if want > w.Size {
			return Room{}, w.Pool.refuse(want - have)
		}
		ask = w.roomForShort(want) // the working block can hold it after all
	case need == Spread:
		ask = w.roomForShort(have + 1)
	case want > w.Size || need == Exact && w.mode == Growing && want >= longItem:
		ask, err = w.roomForLong(want, need)
	default:
		ask = w.roomForShort(want)
	}
	if err != nil {
		return Room{}, err
	}
	return w.roomInFront(ask), nil
}

// TakeWaitingRoom is TakeRoom for a read that may wait for long. Precondition: nothing is buffered.
func (w *Window) TakeWaitingRoom(stream bool) Room {
	size, ask := SmallSize, SmallSize
	if stream {
		size, ask = waitingSize, WaitingRead
	}
	w.EndLoans()
	w.closeBatch()
	w.pinRoom()
	if w.block.size() != int64(size) || !w.slide(size) {
		w.setFront(Piece{}, false)
		w.moveTo(w.Pool.overdraw(size, false))
	}
	return w.roomInFront(min(ask, w.Size))
}

// Shrink moves a few unread bytes out of a larger block. They may be a short reply that its reader lends,
// and then holds for as long as it lies unused. A stream's may go to a waiting block. Precondition: nothing
// is on loan.
func (w *Window) Shrink(stream bool) {
	size := SmallSize
	if stream && w.Len() <= waitingSize {
		size = waitingSize
	}
	if cap(w.Bytes) > size && w.Len() <= size && w.mode == Growing && !w.block.reserved() {
		w.moveTo(w.Pool.overdraw(size, false))
	}
}

func (w *Window) roomInFront(n int) Room {
	w.show()
	w.roomsOut++
	w.unpinnedRoom = true
	return Room{w.Bytes[w.end : w.end+n], w.block}
}

// pinRoom comes before anything that may release or overwrite the front block.
func (w *Window) pinRoom() {
	if w.unpinnedRoom {
		w.block.retain()
		w.unpinnedRoom = false
	}
}

// Commit takes a Room back, and appends its first n bytes.
func (w *Window) Commit(room Room, n int) {
	w.roomsOut--
	if w.unpinnedRoom { // and so it still follows the front piece
		w.unpinnedRoom = false
		w.end += n
		w.show()
	} else {
		w.commitPinned(room, n)
	}
	w.EndLoans() // any that the source took
	// A waiting room that has filled says nothing of how much has come.
	if (w.readSize > SmallSize || w.Len() >= SmallSize) && n > 0 && w.mode == Growing && (n != WaitingRead || cap(room.Bytes) != waitingSize) {
		w.adapt()
	}
}

// CommitPart is like Commit, but leaves the rest of the room out. It reports whether it could.
func (w *Window) CommitPart(room *Room, n int) bool {
	if !w.unpinnedRoom || n == len(room.Bytes) || w.mode == Packets || w.checked != nil {
		return false
	}
	w.end += n
	w.Bytes, room.Bytes = w.Bytes[:w.end], room.Bytes[n:]
	return true
}

func (w *Window) commitPinned(room Room, n int) {
	defer room.block.Release()
	switch {
	case n == 0:
	case w.rest.list != nil && w.rest.last().precedes(room):
		last := w.rest.last()
		last.data = last.data[:len(last.data)+n]
		w.rest.size += n
	case w.rest.list == nil && (&Piece{w.Bytes[:w.end], w.block}).precedes(room):
		w.end += n
		w.show()
	default:
		w.rest.push(Piece{room.Bytes[:n], room.block.retain()})
		if w.checked != nil {
			w.holder = w.checked.track(w.holder, kindReader)
		}
	}
}

// adapt fits the length of reads to what the last one brought. Long reads save system calls, and short
// ones keep a block small for the frames that are taken from it.
func (w *Window) adapt() {
	const growth = 4
	switch have := w.Len(); {
	case have >= w.readSize && w.readSize < w.Size && w.Pool.affords(growth*w.readSize):
		w.readSize = min(growth*w.readSize, w.Size)
	case have < w.readSize/8 && w.readSize > SmallSize:
		w.readSize /= 2
	}
}

// The roomFor methods leave all the unread bytes in the front piece, and return how much of the free
// space after them to ask for.

// roomForShort is for an item of up to Size bytes. It refills one block in place, so that it stays in
// cache, for as long as nobody shares it.
func (w *Window) roomForShort(want int) int {
	have, total := w.Len(), max(min(w.readSize, w.Size), want)
	oversized := cap(w.Bytes)/4 > max(total, minCopied) && !w.block.reserved()
	fits := !oversized && (have > 0 && w.hasFree(total-have) || w.slide(total))
	if !fits {
		if have == 0 && w.block != nil {
			w.setFront(Piece{}, false) // first, so that the budget or the reserve has it to give
		}
		w.moveTo(w.Pool.Working(total))
	}
	return total - have
}

// roomForLong is for an item that needs a block of its own size. That size is only a claim until a good
// part of the bytes have come.
func (w *Window) roomForLong(want int, need Need) (int, error) {
	have, end := w.Len(), want
	if need == Exact {
		most := MaxBlock
		if want <= w.Size && w.Pool.quick == 0 {
			most = w.Size // a budget or a reserve is planned around the working block
		}
		end += min(longSlack, w.Size, most-want)
	}
	believed := w.Size
	if w.Pool.budget != nil {
		believed = min(w.readSize, w.Size)
	}
	size := end
	if have < want/itemAhead && want > believed && w.block.size() < int64(end) {
		size = max(itemAhead*have, believed)
	}
	least, enough := want, want-have
	if need == AtMost || size < want { // any room will do for now
		least, enough = min(ample(have), size), 1
	}
	if !w.hasFree(enough) && !w.slide(size) {
		b, err := w.newBlock(size, least, want, need)
		if err != nil {
			return 0, err
		}
		w.moveTo(b)
	}
	ask := min(cap(w.Bytes)-w.end, end-have)
	if need != Exact || w.mode == Fixed {
		ask = min(ask, w.Size)
	}
	return ask, nil
}

// roomForPacket is for a source that drops whatever part of a packet does not fit.
func (w *Window) roomForPacket(want int, need Need) (int, error) {
	have := w.Len()
	least := min(have+max(w.Size, w.readSize), MaxBlock)
	if !w.hasFree(least-have) && !w.slide(least) {
		b, err := w.newBlock(least+min(have/4, MaxBlock-least), least, want, need)
		if err != nil {
			return 0, err
		}
		w.moveTo(b)
	}
	return least - have, nil
}

// roomAfterLast returns room for an item that may lie in several blocks, if the budget allows.
func (w *Window) roomAfterLast(want int) (Room, bool) {
	last := Piece{w.Bytes[:w.end], w.block}
	if w.rest.list != nil {
		last = *w.rest.last()
	}
	b, free := last.block, cap(last.data)-len(last.data)
	if w.mayFill(b) && free >= min(want-w.Len(), minRoom) {
		b.retain()
	} else {
		b = w.Pool.getUpTo(max(w.readSize, SmallSize), minChained, true)
		free = int(b.size())
	}
	if b == nil {
		return Room{}, false
	}
	return Room{b.buf[len(b.buf)-free:][:min(free, w.readSize, w.Size)], b}, true
}

// mayFill reports whether a read may go to b. Another reader's pool may not wipe what this one reads.
func (w *Window) mayFill(b *Block) bool { return b != nil && b.pool == w.Pool && w.roomsOut == 0 }

// hasFree reports whether n more bytes can be read to just after the unread ones.
func (w *Window) hasFree(n int) bool {
	return w.rest.list == nil && w.mayFill(w.block) && cap(w.Bytes)-w.end >= n
}

// slide moves the unread bytes to the start of their block, if that is private and has at least size
// bytes. It reports whether it did, and leaves them to be shown.
func (w *Window) slide(size int) bool {
	b := w.block
	if w.rest.list != nil || !w.mayFill(b) || b.others.Load() != 0 || len(b.buf) < size {
		return false
	}
	w.offset += int64(w.At)
	w.At, w.end, w.Bytes = 0, copy(b.buf, w.Bytes[w.At:w.end]), b.buf
	return true
}

// moveTo copies all the unread bytes to b, which becomes the front with the caller's reference to it.
func (w *Window) moveTo(b *Block) {
	w.moveFront(b, false)
	if w.rest.list != nil {
		w.pull(w.rest.size)
	}
}

// newBlock returns a block of size bytes for an item of the given length. If the budget has a say, the
// block may have as few as least.
func (w *Window) newBlock(size, least, item int, need Need) (*Block, error) {
	switch {
	case min(size, item) <= w.Size:
		return w.Pool.Working(size), nil
	case need == Peeked:
		return w.Pool.GetAnyway(size), nil
	}
	if b := w.Pool.getUpTo(size, least, true); b != nil {
		return b, nil
	}
	return nil, w.Pool.refuse(least)
}

// ample returns the least that n bytes must grow to, for their growth to take linear time.
func ample(n int) int { return n + n/4 + 1 }
