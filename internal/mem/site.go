package mem

import (
	"fmt"
	"runtime"
	"strings"
)

// A site is a call stack, deep enough to get past the library's own frames.
type site [16]uintptr

const (
	module = "github.com/poolio/poolio"

	// The user's call and two callers: enough to see through a helper.
	framesShown = 3
)

func here() (s site) {
	runtime.Callers(3, s[:])
	return s
}

// String lists the first frames outside the library, each on a new line.
func (s site) String() string {
	var b strings.Builder
	frames := runtime.CallersFrames(s[:])
	for shown, more := 0, true; more && shown < framesShown; {
		var f runtime.Frame
		if f, more = frames.Next(); isUsers(f) {
			fmt.Fprintf(&b, "\n\t%s:%d in %s", f.File, f.Line, f.Function)
			shown++
		}
	}
	return b.String()
}

func isUsers(f runtime.Frame) bool {
	if strings.HasSuffix(f.File, "_test.go") {
		return true
	}
	for _, prefix := range []string{module + ".", module + "/", "runtime.", "testing."} {
		if strings.HasPrefix(f.Function, prefix) {
			return false
		}
	}
	return f.Function != ""
}
