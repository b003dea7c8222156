package output

import (
	"cmp"
	"context"
	"reflect"
	"runtime"
	"time"

	"github.com/poolio/poolio/internal/wait"
)

// failures are a Batcher's failed turns, and who has yet to hear of them.
//
//	with no onError:  the next Write; and the next Flush, Sync or Close, since most loggers ignore a Write's error
//	with one:         that function, on a goroutine of its own; and a Flush, Sync or Close that waited for the turn
type failures struct {
	last     error
	lastTurn uint64
	final    error // after which nothing is written

	forWrite, forFlush error

	onError func(err error, records int)
	untold  bool // there is something for it
	dropped int  // records, since it was last called

	// Calls of it are asked for, and done, by number. The goroutine runs while done is behind.
	asked, done uint64
	listeners   wait.Queue // those who wait for a number
}

// OnError sets the function that hears of failed writes.
func (b *Batcher) OnError(f func(err error, records int)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failures.onError = f
}

func (f *failures) takeForWrite() error {
	err := f.forWrite
	f.forWrite = nil
	return err
}

// failed notes the error of the latest turn.
func (b *Batcher) failed(err error, dropped int) {
	f := &b.failures
	f.last, f.lastTurn = err, b.ended
	if f.onError == nil {
		f.forWrite, f.forFlush = err, cmp.Or(f.forFlush, err)
		return
	}
	f.untold, f.dropped = true, f.dropped+dropped
	// If the function's own write has failed, calling it again at once would never end. It hears with the next.
	if f.asked == f.done || !insideOnError() {
		b.askToTell()
	}
}

func (b *Batcher) askToTell() {
	f := &b.failures
	if f.asked++; f.asked == f.done+1 {
		go b.tell()
	}
}

// tell calls onError once, and starts again if more has been asked for meanwhile.
func (b *Batcher) tell() {
	f := &b.failures
	b.mu.Lock()
	number, onError, untold, err, dropped := f.asked, f.onError, f.untold, f.last, f.dropped
	f.untold, f.dropped = false, 0
	if untold && onError == nil {
		f.forFlush = cmp.Or(f.forFlush, err)
	}
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if f.done = number; f.asked > number {
			go b.tell()
		}
		f.listeners.Wake()
	}()
	if untold && onError != nil {
		callOnError(onError, err, dropped)
	}
}

//go:noinline
func callOnError(f func(error, int), err error, dropped int) { f(err, dropped) }

// insideOnError reports whether the caller is such a function, of any Batcher. Nothing but its stack can tell, since it
// calls the same methods as everybody else.
func insideOnError() bool {
	marker := reflect.ValueOf(callOnError).Pointer()
	var callers [256]uintptr
	for _, pc := range callers[:runtime.Callers(1, callers[:])] {
		if f := runtime.FuncForPC(pc - 1); f != nil && f.Entry() == marker {
			return true
		}
	}
	return false
}

// longestCall bounds the wait for onError. The caller may hold a lock that the function needs to log, as the Sync of
// zapcore.Lock does, and only time can tell that from a function that is slow.
const longestCall = 2 * time.Second

// settle ends a Flush, a Sync or a Close that began before the given turn. It waits until onError has heard of every
// failure so far, and returns what the call reports.
func (b *Batcher) settle(firstTurn uint64) error { return b.settleWithin(firstTurn, longestCall) }

func (b *Batcher) settleWithin(firstTurn uint64, longest time.Duration) error {
	f := &b.failures
	err := cmp.Or(f.final, f.forFlush)
	if f.lastTurn >= firstTurn {
		err = cmp.Or(err, f.last)
	}
	f.forWrite, f.forFlush = nil, nil
	if !f.untold && f.asked == f.done {
		return err
	}
	inside := insideOnError()
	if f.untold && (!inside || b.closed || f.asked == f.done) {
		b.askToTell()
	}
	if number := f.asked; !inside {
		patience, cancel := context.WithTimeout(context.Background(), longest)
		defer cancel()
		f.listeners.Wait(&b.mu, patience.Done(), func() bool { return f.done >= number })
	}
	return err
}
