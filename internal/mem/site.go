package mem

import (
	"fmt"
	"iter"
	"reflect"
	"runtime"
	"strings"
)

// A site is a call stack, deep enough to get past the library's frames and the standard library's.
type site [32]uintptr

const (
	module = "github.com/poolio/poolio"

	// The user's call and two callers: enough to see through a helper.
	framesShown = 3
)

func here() (s site) {
	runtime.Callers(3, s[:])
	return s
}

// calledBack reports whether the user's code that called the library was itself called by the library.
func calledBack() bool {
	stack := make([]uintptr, 4096)
	runtime.Callers(2, stack)
	outside := false
	for f := range framesOf(stack) {
		if outside && isOurs(f) {
			return true
		}
		outside = !isOurs(f)
	}
	return false
}

func framesOf(stack []uintptr) iter.Seq[runtime.Frame] {
	return func(yield func(runtime.Frame) bool) {
		frames := runtime.CallersFrames(stack)
		for f, more := frames.Next(); f.Function != "" && yield(f) && more; {
			f, more = frames.Next()
		}
	}
}

// String lists the first frames of the user's, each on a new line. On a goroutine that has none, such
// as one of net/http's, it lists the standard library's.
func (s site) String() string {
	var users, others []string
	for f := range framesOf(s[:]) {
		line := fmt.Sprintf("\n\t%s:%d in %s", f.File, f.Line, f.Function)
		switch {
		case isOurs(f):
		case isStandard(f):
			others = append(others, line)
		default:
			users = append(users, line)
		}
	}
	if len(users) == 0 {
		users = others
	}
	if standardRoot() != "" { // or else the first few may all be the standard library's
		users = users[:min(len(users), framesShown)]
	}
	return strings.Join(users, "")
}

// entry returns the library's function that was called from outside, without the module's path.
func (s site) entry() (name string) {
	for f := range framesOf(s[:]) {
		if !isOurs(f) {
			break
		}
		name = strings.TrimPrefix(f.Function, module+"/")
	}
	return name
}

func isOurs(f runtime.Frame) bool {
	rest, ok := strings.CutPrefix(f.Function, module)
	return ok && strings.IndexAny(rest, "./") == 0 && !strings.HasSuffix(f.File, "_test.go") &&
		!strings.HasPrefix(rest, "/examples/") && !strings.HasPrefix(rest, "/cmd/")
}

func isStandard(f runtime.Frame) bool {
	root := standardRoot()
	return root != "" && strings.HasPrefix(f.File, root) || strings.HasPrefix(f.Function, "runtime.") || strings.HasPrefix(f.Function, "testing.")
}

// standardRoot returns the directory of the standard library's source, or "" in a build with -trimpath.
func standardRoot() string {
	known := runtime.FuncForPC(reflect.ValueOf(strings.Fields).Pointer())
	file, _ := known.FileLine(known.Entry())
	return strings.TrimSuffix(file, "strings/strings.go")
}
