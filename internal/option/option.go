// Package option turns a list of poolio.Option into settings, for any package of the library.
package option

import (
	"math"

	"github.com/poolio/poolio/internal/mem"
)

// NoLimit is more bytes than any input has.
const NoLimit = math.MaxInt64

// Settings are what a list of options comes to.
type Settings struct {
	Pool  *mem.Pool
	Limit int64
	Hint  int64 // negative if the size is unknown
}

// A Value is the contents of a poolio.Option, which embeds it. The zero Value sets nothing.
type Value struct {
	pool              *mem.Pool
	n                 int64
	isLimit, isHinted bool
}

// Pool sets Settings.Pool.
func Pool(p *mem.Pool) Value { return Value{pool: p} }

// Limit sets Settings.Limit.
func Limit(n int64) Value { return Value{n: n, isLimit: true} }

// Hint sets Settings.Hint.
func Hint(n int64) Value { return Value{n: n, isHinted: true} }

func (v Value) value() Value { return v }

// An Option is poolio.Option, which this package cannot import.
type Option interface{ value() Value }

// Resolve returns the default settings as opts change them.
func Resolve[O Option](opts []O) Settings {
	return Apply(Settings{Pool: mem.Default, Limit: NoLimit, Hint: -1}, opts)
}

// Apply returns s as opts change it.
func Apply[O Option](s Settings, opts []O) Settings {
	for _, o := range opts {
		switch v := o.value(); {
		case v.pool != nil:
			s.Pool = v.pool
		case v.isLimit:
			s.Limit = v.n
		case v.isHinted:
			s.Hint = v.n
		}
	}
	return s
}
