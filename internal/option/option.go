// Package option turns a list of poolio.Option into settings, for any package of the library.
package option

import (
	"context"
	"math"

	"github.com/poolio/poolio/internal/mem"
)

// NoLimit is more bytes than any input has.
const NoLimit = math.MaxInt64

// SpoolLimit is that of a spool.Config which gives none.
const SpoolLimit = 1 << 30

// Settings are what a list of options comes to.
type Settings struct {
	Pool  *mem.Pool
	Limit int64
	Hint  int64 // negative if the size is unknown

	// Waits says that Context has one. With the context here too, Settings would no longer fit in registers.
	Waits bool
}

// A Value is the contents of a poolio.Option, which embeds it. The zero Value sets nothing.
type Value struct {
	pool            *mem.Pool
	n               int64
	wait            context.Context
	isLimit, isHint bool
}

// Pool sets Settings.Pool.
func Pool(p *mem.Pool) Value { return Value{pool: p} }

// Limit sets Settings.Limit.
func Limit(n int64) Value { return Value{n: n, isLimit: true} }

// Hint sets Settings.Hint.
func Hint(n int64) Value { return Value{n: n, isHint: true} }

// Wait sets Settings.Waits.
func Wait(ctx context.Context) Value { return Value{wait: ctx} }

// Context returns that of the last Wait in a list, or nil.
func Context[O interface{ value() Value }](opts []O) (ctx context.Context) {
	for _, o := range opts {
		if wait := o.value().wait; wait != nil {
			ctx = wait
		}
	}
	return ctx
}

func (v Value) value() Value { return v }

// Defaults returns the settings of an empty list.
func Defaults() Settings { return Settings{Pool: mem.Default, Limit: NoLimit, Hint: -1} }

// With returns s as v changes it.
func (s Settings) With(v Value) Settings {
	switch {
	case v.pool != nil:
		s.Pool = v.pool
	case v.isLimit:
		s.Limit = v.n
	case v.isHint:
		s.Hint = v.n
	case v.wait != nil:
		s.Waits = true
	}
	return s
}

// Resolve returns the settings of a list of poolio.Option, which this package cannot import.
func Resolve[O interface{ value() Value }](opts []O) Settings {
	s := Defaults()
	for _, o := range opts {
		s = s.With(o.value())
	}
	return s
}
