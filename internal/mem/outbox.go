package mem

// An Outbox holds a writer's unsent bytes. They are copied to one block, in runs, and other holders'
// pieces are queued between the runs.
//
//	to send:  [ run 1 ] [ a view's piece ] [ run 2 ] [ a view's piece ] [ run 3 ]
//	block:    [ run 1 | run 2 | run 3 | Room         | not used ]
//	          0                       used           size
//
// Room is empty whenever it must not be written to: with no block, and while the Outbox is stopped. So
// the quick calls test one length, and inline.
type Outbox struct {
	chain Chain
	size  int

	// loanAt is one more than where the last Lend began, or 0. If used has moved on, a write has ended the loan.
	loanAt int

	// blockSize is the size of block to take. It is SmallSize until that has been too little, so that
	// many connections with short replies hold no more than they would with bufio.
	blockSize int

	pool    *Pool
	stopped bool

	// Measured says that the user knows how much is free, and so may count on a Lend having all of it.
	// Until then a Lend offers only the small block, which is all that a short reply needs.
	Measured bool
}

// maxWhole is the most bytes that PutWhole is given. A block has that many even if the size is less.
const maxWhole = 8

// Init sets up a Writer's Outbox, or sets up again one that is empty.
func (o *Outbox) Init(p *Pool, size int) {
	o.pool, o.size, o.blockSize, o.chain.kind = p, size, min(size, SmallSize), kindWriter
	o.stopped = false
	o.endRoomAt(size)
}

// InitBatch sets up a BatchWriter's Outbox, which takes blocks of the full size.
func (o *Outbox) InitBatch(p *Pool, size int) {
	o.pool, o.size, o.blockSize, o.chain.kind = p, size, size, kindBatchWriter
}

// Pool returns the pool that Init was given.
func (o *Outbox) Pool() *Pool { return o.pool }

// Size returns how many bytes can be copied in.
func (o *Outbox) Size() int { return o.size }

// Len returns the number of unsent bytes.
func (o *Outbox) Len() int { return o.chain.Len() }

// Available returns how many more bytes can be copied in.
func (o *Outbox) Available() int { return max(o.size-o.used(), 0) }

func (o *Outbox) used() int { return len(o.chain.tail) }

// Tail returns the slice whose spare capacity is Room, for a quick call that appends to it.
func (o *Outbox) Tail() *[]byte { return &o.chain.tail }

// Room returns the free space that is at hand. Extend adds what was put there.
func (o *Outbox) Room() []byte { return o.chain.Room() }

// Extend appends the first n bytes of Room.
func (o *Outbox) Extend(n int) { o.chain.Extend(n) }

// Put copies in what is Available of data, and returns the rest.
func Put[T string | []byte](o *Outbox, data T) T {
	o.loanAt = 0
	if len(data) == 0 || o.stopped {
		return data
	}
	n := copy(o.makeRoom(len(data)), data)
	o.Extend(n)
	return data[n:]
}

// PutWhole copies in up to maxWhole bytes, even if they pass the size.
func (o *Outbox) PutWhole(p []byte) {
	if o.used() > 0 && len(p) > o.Available() {
		o.chain.close()
	}
	o.makeRoom(len(p))
	o.endRoomAt(max(o.size, len(p)))
	o.Extend(copy(o.Room(), p))
}

// Share queues a new reference to a piece.
func (o *Outbox) Share(piece Piece) {
	o.loanAt = 0
	o.chain.share(o.pool, piece)
}

// Lend returns free space as an empty slice. Its block is kept until the next write.
func (o *Outbox) Lend(slow func(*Outbox) []byte) []byte {
	tail := o.chain.tail
	o.loanAt = len(tail) + 1
	if cap(tail) == o.size {
		return tail[len(tail):]
	}
	return slow(o)
}

// LendSlow is Lend for an Outbox that has no block of the full size at hand.
func (o *Outbox) LendSlow() []byte {
	if o.Available() == 0 {
		return nil
	}
	defer o.Stop(o.stopped)
	if o.Measured || o.used() > SmallSize/2 {
		return o.makeRoom(o.size)[:0]
	}
	return o.makeRoom(1)[:0]
}

// Measure is Available for the user. While a slice from Lend is out, it is the capacity of that.
func (o *Outbox) Measure() int {
	if b := o.chain.block; !o.Measured && b != nil && o.OnLoan() {
		return min(len(b.buf), o.size) - o.used()
	}
	o.Measured = true
	return o.Available()
}

// OnLoan reports whether a slice from Lend may still be in use.
func (o *Outbox) OnLoan() bool { return o.loanAt == o.used()+1 }

// makeRoom makes Room at least n bytes, or all that is Available, and returns it.
func (o *Outbox) makeRoom(n int) []byte {
	c := &o.chain
	if n > o.blockSize-o.used() {
		o.blockSize = o.size
	}
	if c.block == nil {
		c.open(o.pool.Working(max(o.blockSize, maxWhole)))
	} else if len(c.block.buf) < o.blockSize {
		larger := o.pool.Working(o.blockSize)
		copy(larger.buf[c.read:], c.tail[c.read:])
		c.block.Release()
		c.block, c.tail = larger, larger.buf[:o.used()]
	}
	o.endRoomAt(o.size)
	return c.Room()
}

func (o *Outbox) endRoomAt(end int) {
	if c := &o.chain; c.block != nil {
		c.tail = c.block.buf[:o.used():max(min(end, len(c.block.buf)), o.used())]
	}
}

// Stop makes Room empty, or with false undoes that.
func (o *Outbox) Stop(stopped bool) {
	o.stopped = stopped
	if stopped {
		o.endRoomAt(0)
	} else {
		o.endRoomAt(o.size)
	}
}

// TakeRoom takes out all that is Available, which is not nothing, for a source to read into.
func (o *Outbox) TakeRoom() Room {
	o.loanAt = 0
	n := len(o.makeRoom(o.size))
	o.endRoomAt(MaxBlock) // as Commit expects of the run that the room follows
	room := o.chain.takeRoom()
	room.Bytes = room.Bytes[:n]
	return room
}

// Commit takes a Room back, and appends its first n bytes.
func (o *Outbox) Commit(room Room, n int) {
	o.chain.Commit(room, n)
	o.Stop(o.stopped)
}

// Detach moves the unsent bytes to an empty chain, for a sink to write.
func (o *Outbox) Detach(to *Chain) {
	o.loanAt = 0
	o.chain.Detach(to)
}

// Reattach undoes Detach, but for the first sent bytes. The rest move to the start of the block.
func (o *Outbox) Reattach(from *Chain, sent int) {
	from.skip(sent)
	if from.done.list == nil && from.block.private() {
		from.tail, from.read = from.tail[:copy(from.tail, from.tail[from.read:])], 0
	}
	o.chain.Reattach(from)
	o.Stop(o.stopped)
}

// RenewLoan makes a loan that was out before Detach last until the next write.
// The user has flushed to get more room than was lent, so the next Lend has all of it.
func (o *Outbox) RenewLoan() { o.loanAt, o.Measured = o.used()+1, true }

// Drop is like Release, but keeps a block that is on loan.
func (o *Outbox) Drop() {
	if !o.OnLoan() {
		o.Release()
		return
	}
	o.chain.skip(o.Len())
	o.chain.tail, o.chain.read = o.chain.tail[:0], 0
	o.RenewLoan()
}

// Release drops the unsent bytes, and gives up the blocks.
func (o *Outbox) Release() {
	o.loanAt = 0
	o.chain.Release()
}
