package wait

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
)

func TestEachTurnWakesFewWaitersAndTheyGoInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const waiters = 1000
		var mu sync.Mutex
		var q Queue
		var order []int
		turns, looks := 0, 0
		cancel := make(chan struct{})
		for i := range waiters {
			go func() {
				mu.Lock()
				defer mu.Unlock()
				if q.Wait(&mu, map[bool]chan struct{}{true: cancel}[i%2 == 0], func() bool { looks++; return turns > 0 }) {
					turns--
					order = append(order, i)
				}
			}()
			synctest.Wait()
		}
		close(cancel)
		for range waiters / 2 {
			synctest.Wait()
			mu.Lock()
			turns++
			q.Wake()
			mu.Unlock()
		}
		synctest.Wait()
		if len(order) != waiters/2 || !slices.IsSorted(order) || !q.Empty() || looks > 2*waiters {
			t.Errorf("%d looks, and the order %v", looks, order)
		}
	})
}
