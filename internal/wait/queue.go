// Package wait has the queue in which goroutines wait their turn.
package wait

import (
	"sync"
	"time"
)

// A Queue lets goroutines through in the order that they came. Only the first is ever woken, and it
// wakes the next as it leaves, so a turn costs the same however many are waiting.
//
//	Wake ──► first ◄─► waiter ◄─► last ◄── Wait
//
// The caller's own lock guards a Queue, and is held for every call. The zero Queue is empty.
type Queue struct {
	// Recheck, if set, is how often the first waiter looks again without being woken.
	Recheck time.Duration

	first, last *waiter
}

// Waiters are not reused, because a channel cannot leave the synctest bubble that made it.
type waiter struct {
	woken      chan struct{}
	prev, next *waiter
}

// Empty reports whether nobody is waiting.
func (q *Queue) Empty() bool { return q.first == nil }

// Wait gives up mu until the caller is first and ready returns true, or until cancel is closed. It
// reports whether ready did. Whoever may have made ready true must call Wake.
func (q *Queue) Wait(mu *sync.Mutex, cancel <-chan struct{}, ready func() bool) bool {
	if q.Empty() && ready() {
		return true
	}
	w := q.join()
	defer q.leave(w)
	for {
		var recheck <-chan time.Time
		if q.Recheck > 0 && q.first == w {
			recheck = time.After(q.Recheck)
		}
		mu.Unlock()
		select {
		case <-w.woken:
		case <-recheck:
		case <-cancel:
			mu.Lock()
			return false
		}
		mu.Lock()
		if ready() {
			return true
		}
	}
}

// Wake has the first waiter look again.
func (q *Queue) Wake() {
	if q.first != nil {
		select {
		case q.first.woken <- struct{}{}:
		default:
		}
	}
}

func (q *Queue) join() *waiter {
	w := &waiter{woken: make(chan struct{}, 1), prev: q.last}
	if q.last == nil {
		q.first = w
	} else {
		q.last.next = w
	}
	q.last = w
	return w
}

func (q *Queue) leave(w *waiter) {
	if w.next == nil {
		q.last = w.prev
	} else {
		w.next.prev = w.prev
	}
	if w.prev == nil {
		q.first = w.next
		q.Wake()
	} else {
		w.prev.next = w.next
	}
}
