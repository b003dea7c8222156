package poolio

import (
	"context"

	"github.com/poolio/poolio/internal/option"
)

// An Option adjusts one call, or what that call makes, such as a Buffer or a Reader.
// It is a plain value, so passing it allocates nothing. Of two options of a kind the
// later wins, and the zero Option does nothing.
type Option struct{ optionValue }

type optionValue = option.Value

// WithPool takes memory from p. Nil means the default pool.
func WithPool(p *Pool) Option { return Option{option.Pool(p.mem())} }

// WithLimit lets n bytes pass, and makes any more an [ErrTooLarge]. A negative
// n counts as 0, and [math.MaxInt64] lifts the limit.
func WithLimit(n int64) Option { return Option{option.Limit(max(n, 0))} }

// WithSizeHint tells a whole read to expect n bytes; a negative n means that the
// size is unknown. A right hint saves a copy, and a wrong one never changes the
// result.
//
// It is safe to pass a size that a stranger claims, such as a Content-Length.
// On a hint alone, a read commits at most 1 MiB or eight times the bytes that
// have arrived, whichever is more. Under a budget, 4 KiB takes the place of 1 MiB.
//
// [WithWait] differs: it sets the whole hint aside, and bytes beyond it may be refused.
func WithSizeHint(n int64) Option { return Option{option.Hint(n)} }

// WithWait has a whole read wait for the pool's budget, where it would get [ErrBudget]. With no budget it
// does nothing.
//
// With a known size or a hint, the read first waits its turn until the budget can set that much aside. It is never
// refused within that amount, and gives back what it did not use. A size that can never fit is ErrBudget at once.
// A read of unknown size waits for 4 KiB. If its input is longer, it waits either for its whole limit or to be the
// one such read that goes on a block at a time.
//
// Reads that wait while their callers hold other memory of the pool, such as a Reader's, can deadlock.
//
// ctx bounds only the waits. A source that is silent keeps what was set aside, so a server needs a read timeout. Read
// an HTTP body with package httpbuf, whose waiting holds up no other stream of an HTTP/2 connection.
func WithWait(ctx context.Context) Option { return Option{option.Wait(ctx)} }

// resolve is option.Resolve in a form that inlines.
func resolve(opts []Option) option.Settings { return apply(option.Defaults(), opts) }

func apply(s option.Settings, opts []Option) option.Settings {
	for _, o := range opts {
		s = s.With(o.optionValue)
	}
	return s
}
