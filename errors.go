package poolio

import (
	"bufio"
	"fmt"

	"github.com/poolio/poolio/internal/mem"
)

// These errors may come wrapped with the sizes involved. Test for them with
// [errors.Is].
var (
	// ErrTooLarge means that the input is past a limit.
	ErrTooLarge = mem.ErrTooLarge

	// ErrBudget means that the pool's budget has no room for the request now.
	ErrBudget = mem.ErrBudget

	// ErrReleased means that something was used after its Release or Close. Methods
	// that return no error panic with it.
	ErrReleased = mem.ErrReleased
)

// maxIntSize is the most bytes that an integer is read or written in.
const maxIntSize = 8

func intSizeError(n int) error {
	if n < 0 {
		return bufio.ErrNegativeCount
	}
	return fmt.Errorf("poolio: an integer has 1 to %d bytes, not %d", maxIntSize, n)
}
