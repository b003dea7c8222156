package poolio

import (
	"math"

	"github.com/poolio/poolio/internal/mem"
)

// An Option adjusts one call, or what that call makes, such as a Buffer or a Reader.
// It is a plain value, so passing it allocates nothing. Of two options of a kind the
// later wins, and the zero Option does nothing.
type Option struct {
	kind optionKind
	n    int64
	pool *Pool
}

type optionKind uint8

const (
	poolOption optionKind = iota + 1
	limitOption
	hintOption
)

// WithPool takes memory from p. Nil means the default pool.
func WithPool(p *Pool) Option { return Option{kind: poolOption, pool: p} }

// WithLimit lets n bytes pass, and makes any more an [ErrTooLarge]. A negative
// n counts as 0, and [math.MaxInt64] lifts the limit.
func WithLimit(n int64) Option { return Option{kind: limitOption, n: max(n, 0)} }

// WithSizeHint tells a whole read to expect n bytes; a negative n means that the
// size is unknown. A right hint saves a copy, and a wrong one never changes the
// result.
//
// It is safe to pass a size that a stranger claims, such as a Content-Length.
// On a hint alone, a read commits at most 1 MiB or eight times the bytes that
// have arrived, whichever is more.
func WithSizeHint(n int64) Option { return Option{kind: hintOption, n: n} }

const noLimit = math.MaxInt64

// settings are what a list of options comes to.
type settings struct {
	pool  *mem.Pool
	limit int64
	hint  int64 // negative if unknown
}

func apply(opts []Option) settings {
	return applyTo(settings{pool: defaultPool.blocks, limit: noLimit, hint: -1}, opts)
}

func applyTo(s settings, opts []Option) settings {
	for _, o := range opts {
		switch o.kind {
		case poolOption:
			s.pool = o.pool.mem()
		case limitOption:
			s.limit = o.n
		case hintOption:
			s.hint = o.n
		}
	}
	return s
}
