package testio

import (
	"fmt"
	"os"
	"runtime"
	"testing"
)

// WriteCalls returns how many system calls that write f makes, as Linux counts them.
// Elsewhere it skips the test.
func WriteCalls(t testing.TB, f func()) int {
	t.Helper()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	count := func() (writes int) {
		text, err := os.ReadFile("/proc/thread-self/io")
		if err == nil {
			var other int64
			_, err = fmt.Sscanf(string(text), "rchar: %d\nwchar: %d\nsyscr: %d\nsyscw: %d", &other, &other, &other, &writes)
		}
		if err != nil {
			t.Skip("this system does not count a thread's system calls:", err)
		}
		return writes
	}
	before := count()
	f()
	return count() - before
}

// Fewest returns the least result of three tries that each count with WriteCalls. The system may
// add a call to any one: the runtime wakes its network poller with a write, and a socket may
// take a write in parts.
func Fewest(try func() int) int { return min(try(), try(), try()) }
