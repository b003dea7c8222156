package mem

// This file has the thresholds for sharing or copying bytes, and for the sizes of blocks.

// Sizes of blocks.
const (
	// DefaultSize is that of a pool's blocks, a reader and a writer. At 64 KiB a system call's fixed
	// cost is a few percent of its copying, and a block still fits a core's cache many times over.
	DefaultSize = 64 << 10

	// SmallSize is bufio's default, and all that most connections need. Readers and writers start
	// with a block of this size.
	SmallSize = 4 << 10

	// CopySize is that of io.Copy's buffer, and so the most that unknown code is sure to expect.
	CopySize = 32 << 10

	// firstSize is the least block that a Buffer grows by.
	firstSize = 1 << 10
)

// Sharing a piece saves copying it, but keeps its whole block in use, or "pins" it.
const (
	// maxPin is how many times its own length a view may pin. Anything smaller is copied, which at
	// that size also costs no more than sharing does.
	maxPin = 16

	// A whole read's first block is only a guess, so its result pins at most maxReadPin times its
	// length, or smallRead bytes.
	maxReadPin = 4
	smallRead  = 512

	// A reader's frames are mostly kept together, and from longFrame bytes sharing them is faster
	// than copying. So they may pin up to maxFramePin times their length.
	longFrame   = 1 << 10
	maxFramePin = 64
)

// wasteful reports whether n bytes are too few to pin size bytes of blocks.
func wasteful(n int, size int64) bool { return size > minCopied && (size-1)/maxPin >= int64(n) }

// minCopied is the size of block up to which nothing is gained by moving out of it.
const minCopied = 64

// WorthSharing reports whether a reader's frame of n bytes should pin size bytes of blocks, into which
// filled bytes were read. The frame must be a good part of the blocks, or else its neighbours must: so
// frames that are all kept pin under four times their length, however they arrive.
func WorthSharing(n int, filled, size int64) bool {
	if n >= longFrame && int64(n) >= size/maxFramePin || !wasteful(n, size) {
		return filled > size/2 || int64(n) > size/4
	}
	return false
}

// Below these lengths a piece is copied to its neighbours, and not queued by itself.
const (
	// In a Chain, a shorter piece costs more to track than to copy.
	MinChained = 512

	// MinGathered is for a gathered write, where each piece is one more slice for the kernel to walk.
	MinGathered = 2 << 10

	// MinWrite is for a sink that needs a call for each piece. It is a full TLS record, and copying
	// it costs about as much as the system call that is saved.
	MinWrite = 16 << 10
)

// MaxQueue is how many times its size a writer queues in views before it sends them.
const MaxQueue = 16

// A length from outside is only a claim, and memory follows the bytes that arrive.
const (
	// TrustedClaim is the most that a whole read believes at once. Under a budget it is SmallSize.
	TrustedClaim = 1 << 20

	// ReadAhead is how many times the bytes received a claim may commit.
	ReadAhead = 8
)
