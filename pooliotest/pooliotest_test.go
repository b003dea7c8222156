package pooliotest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/poolio/poolio/pooliotest"
)

// A spy is a test that records its failure instead of failing.
type spy struct {
	testing.TB
	cleanup func()
	failure string
}

func (s *spy) Cleanup(f func()) { s.cleanup = f }

func (s *spy) Errorf(format string, args ...any) { s.failure = fmt.Sprintf(format, args...) }

//pooliovet:ignore it breaks the rules on purpose
func TestFailsAtTheEndOnlyIfSomethingIsHeld(t *testing.T) {
	for _, release := range []bool{true, false} {
		s := &spy{TB: t}
		b, err := pooliotest.NewPool(s).Checkout(10)
		if err != nil {
			t.Fatal(err)
		}
		if release {
			b.Release()
		}
		s.cleanup()
		if failed := strings.Contains(s.failure, "pooliotest_test.go"); failed == release {
			t.Errorf("released: %v; failure: %q", release, s.failure)
		}
	}
}
