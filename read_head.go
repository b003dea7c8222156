package poolio

import (
	"io"
	"os"

	"github.com/poolio/poolio/internal/mem"
)

// A head is the start of an input, in one block. The zero head has read nothing.
//
// Most whole reads are short, and much like the one before. For those, setting up
// a source and a chain would be a quarter of the cost. So a whole read tries one
// idle block first, and leaves every harder case to source.resume.
type head struct {
	block *mem.Block
	n     int
	err   error
}

// readHead reads until the block is full, or a read fails or brings nothing.
func readHead(r io.Reader, o settings) head {
	want := o.pool.Guess()
	if o.hint >= 0 {
		want = int(min(o.hint, int64(o.pool.BlockSize()-1))) + 1
	}
	want = max(want, minRead)
	// A block is under twice the size asked for, so this one cannot pass the limit.
	if _, file := r.(*os.File); file || int64(want) > o.limit/2 || want > o.pool.BlockSize() {
		return head{}
	}
	b := o.pool.Idle(want)
	if b == nil {
		return head{}
	}
	panicked := true
	defer func() {
		if panicked {
			b.Release()
		}
	}()
	buf, got := b.Bytes(), 0
	for {
		n, err := r.Read(buf[got:])
		if uint(n) > uint(len(buf)-got) {
			panicBadCount(r, n, len(buf)-got)
		}
		if got += n; err != nil || n == 0 || got == len(buf) {
			panicked = false
			return head{b, got, err}
		}
	}
}

// snug reports whether no smaller block would have done.
func (h head) snug() bool {
	size := len(h.block.Bytes())
	return h.n >= size/2 || size == minRead && h.n > 0
}

// resume makes h the start of s and of c, and returns its error.
func (s *source) resume(c *mem.Chain, h head) error {
	if h.block != nil {
		c.Open(h.block)
		c.Commit(h.n)
		s.got = int64(h.n)
	}
	return h.err
}
