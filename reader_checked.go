package poolio

import "github.com/poolio/poolio/internal/mem"

// A Reader of a checked pool is only a front. Its window is always empty, so every call takes its slow
// path, and there turns to the guard. The quick calls of other Readers so test nothing more.

// A guard has the Reader that does the work, and lends copies of its bytes.
type guard struct {
	r    *Reader
	loan *mem.Loan // nil if none is out
}

// guarded returns r, or a front for it if its pool is checked.
func (r *Reader) guarded() *Reader {
	if r.pool.Checked() {
		return &Reader{guard: &guard{r: r}}
	}
	return r
}

// worker returns the Reader that has r's state, for a call that a borrowed slice outlives.
func (r *Reader) worker() *Reader {
	if r.guard != nil {
		return r.guard.r
	}
	return r
}

// reading is worker for a call that ends a borrowed slice's life.
func (r *Reader) reading() *Reader {
	if r.guard != nil {
		return r.guard.expire()
	}
	return r
}

func (g *guard) expire() *Reader {
	if g.loan != nil {
		g.r.pool.EndLoan(g.loan)
		g.loan = nil
	}
	return g.r
}

// lend returns the results of a call that lends p, with a copy in its place.
func (g *guard) lend(p []byte, err error) ([]byte, error) {
	if len(p) == 0 {
		return p, err
	}
	g.loan = g.r.pool.Lend(p, g.r.mode == inPlace)
	return g.loan.Bytes(), err
}

// skipping is worker for a Discard or Skip of n bytes.
func (g *guard) skipping(n int) *Reader {
	if n > g.r.buffered() {
		g.expire()
	}
	return g.r
}

func (g *guard) readLine() ([]byte, bool, error) {
	line, isPrefix, err := g.expire().ReadLine()
	line, err = g.lend(line, err)
	return line, isPrefix, err
}

func (g *guard) readRange(n int, yield func([]byte)) error {
	return g.expire().ReadRange(n, func(piece []byte) {
		piece, _ = g.lend(piece, nil)
		defer g.expire()
		yield(piece)
	})
}
