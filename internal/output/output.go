// Package output has the insides of Writer, BatchWriter and Pipe.
package output

import (
	"errors"
	"io"
	"os"
	"runtime"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
)

// An Output holds a writer's unsent bytes, its sink and its error. The bytes are copied to one block, in runs,
// and other holders' pieces are queued between the runs.
//
//	to send:  [ run 1 ] [ a view's piece ] [ run 2 ] [ a view's piece ] [ run 3 ]
//	block:    [ run 1 | run 2 | run 3 | Room         | not used ]
//	          0                       used           size
//
// Room is empty whenever it must not be written to: with no block, and after an error. So the quick calls test
// one length, and inline.
type Output struct {
	chain mem.Chain
	pool  *mem.Pool

	// size starts at bufio's, so that many connections with short replies hold no more than they would with bufio.
	// It grows to maxSize for writes that do not fit.
	size, maxSize int
	grows         bool // the size was left to the sink

	sink  foreign.Sink
	err   error
	calls foreign.Calls

	// loanAt is one more than where the last Lend began, or 0. If used has moved on, a write has ended the loan.
	loanAt  int
	cleaner mem.Cleaner
	clean   bool // Room has been cleaned, and the block has not changed since
}

// MaxWhole is the most bytes that WriteWhole is given. A block has that many even if the size is less.
const MaxWhole = 10

// Open drops the unsent bytes and any error. A size of 0 leaves the size to the sink.
func (o *Output) Open(sink foreign.Sink, p *mem.Pool, size int) {
	o.calls.Reset(o.pool, "Writer")
	onLoan := o.onLoan()
	if onLoan { // the block stays, as bufio's does
		o.chain.Rewind(o.Len())
	} else {
		o.release()
	}
	o.sink, o.pool, o.err, o.chain.Role = sink, p, nil, mem.AsWriter
	o.size, o.maxSize, o.grows = size, size, size == 0
	if o.grows {
		o.size, o.maxSize = mem.SmallSize, sink.BufferSize()
	}
	o.changed()
	if onLoan {
		o.loanAt = 1
	}
}

// Release drops the unsent bytes, and makes the error ErrReleased.
func (o *Output) Release() {
	o.calls.Reset(o.pool, "Writer")
	o.release()
	o.sink, o.err = foreign.Sink{}, mem.ErrReleased
}

func (o *Output) release() {
	o.loanAt, o.clean = 0, false
	o.chain.Release()
}

// Unpool moves the unsent bytes to ordinary memory, for a writer that may never be released.
func (o *Output) Unpool() {
	o.loanAt = 0
	o.chain.Unpool(o.pool, max(o.size, MaxWhole))
	o.changed()
}

// Pool returns the pool that Open was given.
func (o *Output) Pool() *mem.Pool { return o.pool }

// Err returns the error that has stuck.
func (o *Output) Err() error { return o.err }

// Resume clears the error, unless the count that came with it cannot be relied on.
func (o *Output) Resume() {
	if CountIsExact(o.err) {
		o.err = nil
		o.changed()
	}
}

// CountIsExact reports whether a write that failed with err has sent just the bytes that it counted. On Windows a
// write that times out is cancelled, and Go reports none of what had gone out by then.
func CountIsExact(err error) bool {
	return runtime.GOOS != "windows" || !errors.Is(err, os.ErrDeadlineExceeded)
}

// Size returns how many bytes can be copied in.
func (o *Output) Size() int { return o.size }

// GrowTo makes the size at least n, as far as it may grow.
func (o *Output) GrowTo(n int) { o.growFor(n - o.used()) }

// Len returns the number of unsent bytes.
func (o *Output) Len() int { return o.chain.Len() }

// Available returns how many more bytes can be copied in.
func (o *Output) Available() int { return max(o.size-o.used(), 0) }

func (o *Output) used() int { return len(o.chain.Tail) }

// Tail returns the slice whose spare capacity is Room, for a quick call that appends to it.
func (o *Output) Tail() *[]byte { return &o.chain.Tail }

// Room returns the free space that is at hand. Extend adds what was put there.
func (o *Output) Room() []byte { return o.chain.Room() }

// Extend appends the first n bytes of Room.
func (o *Output) Extend(n int) { o.chain.Extend(n) }

// MakeRoom makes Room all that is Available, and returns it. It has an earlier holder's bytes.
func (o *Output) MakeRoom() []byte {
	if o.chain.Block == nil {
		o.chain.Open(o.pool.Get(max(o.size, MaxWhole), mem.Overdraw))
		o.clean = false
	} else if o.chain.Block.Size() < int64(o.size) {
		o.chain.MoveTail(o.pool.Get(o.size, mem.Overdraw))
		o.clean = false
	}
	o.chain.EndRoomAt(o.size)
	return o.Room()
}

// growFor makes the size larger if n more bytes do not fit, and it may grow.
func (o *Output) growFor(n int) {
	const growth = 4
	for n > o.Available() && o.size < o.maxSize {
		o.resize(min(growth*o.size, o.maxSize))
	}
}

func (o *Output) resize(size int) {
	o.size = size
	o.changed()
}

// changed comes after a change of the block, the size or the error.
func (o *Output) changed() {
	o.clean = false
	if o.err != nil {
		o.chain.EndRoomAt(0)
	} else {
		o.chain.EndRoomAt(o.size)
	}
}

// IsClean reports whether Room is all that is Available, and may be shown to the user.
func (o *Output) IsClean() bool { return o.clean }

// LendClean is Lend for an Output that IsClean.
func (o *Output) LendClean() []byte {
	tail := o.chain.Tail
	o.loanAt = len(tail) + 1
	return tail[len(tail):]
}

// Lend returns all that is Available as an empty slice, for the user. Its block is kept until the next write.
func (o *Output) Lend() []byte {
	if o.Available() == 0 {
		return nil
	}
	o.MakeRoom()
	room := o.chain.Clean(&o.cleaner)
	o.changed()
	o.loanAt, o.clean = o.used()+1, o.err == nil
	return room[:0]
}

// onLoan reports whether a slice from Lend may still be in use.
func (o *Output) onLoan() bool { return o.loanAt == o.used()+1 }

// Flush sends all the unsent bytes, and gives back the block unless it is on loan.
func (o *Output) Flush() error {
	if o.err != nil {
		return o.err
	}
	onLoan := o.onLoan()
	o.send(nil, onLoan)
	if onLoan {
		o.loanAt = o.used() + 1
	}
	return o.err
}

// makeSpace is Flush for a writer that has more to write, and so keeps its block.
func (o *Output) makeSpace() { o.send(nil, true) }

// send writes the unsent bytes. A socket can be given more pieces to write after them, and send returns how many
// bytes of those it took.
func (o *Output) send(more []mem.Piece, keepBlock bool) int {
	var unsent mem.Chain // apart from o, which the sink may use
	o.chain.Detach(&unsent)
	o.loanAt, o.clean = 0, false
	own, sent, current := unsent.Len(), 0, true
	defer func() {
		if !current || sent >= own && !keepBlock {
			unsent.Release()
			return
		}
		unsent.Rewind(min(sent, own))
		o.chain.Reattach(&unsent)
		o.changed()
	}()
	var err error
	current = o.calls.Run(func() {
		switch {
		case more != nil:
			var one [1]mem.Piece
			sent, err = o.sink.Gather(unsent.Pieces(&one), more)
		case o.sink.Stream():
			sent, err = o.sink.Send(&unsent, foreign.JoinSize)
		default: // in bufio's writes
			sent, err = o.sink.Send(&unsent, o.size)
		}
	})
	if current {
		o.fail(err)
	}
	return max(sent-own, 0)
}

// call runs any other call on the sink.
func (o *Output) call(f func() error) {
	var err error
	if o.calls.Run(func() { err = f() }) {
		o.fail(err)
	}
}

// fail makes an error stick, unless it is nil.
func (o *Output) fail(err error) {
	if err != nil {
		o.err = err
		o.changed()
	}
}

// Sink returns what Open was given.
func (o *Output) Sink() foreign.Sink { return o.sink }

// SinkOf is a method of poolio.Writer's that is not exported, for the library's other packages, and w is such a writer.
// It returns what that writes to, or nil.
var SinkOf func(w io.Writer) io.Writer
