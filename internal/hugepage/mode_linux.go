//go:build !purego

package hugepage

import (
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
)

var wanted = sync.OnceValue(func() bool {
	return onRequest(os.DirFS("/sys/kernel/mm/transparent_hugepage")) && !disabledBy(os.Getenv("GODEBUG"))
})

// onRequest reports whether the kernel's settings give huge pages of Size to those who ask, and to nobody
// else. Only then can advice be undone: there is no call for "as before", only one for "never".
func onRequest(settings fs.FS) bool {
	read := func(name string) string {
		text, _ := fs.ReadFile(settings, name) // a missing file matches nothing
		return strings.TrimSpace(string(text))
	}
	mode := read("hugepages-2048kB/enabled")
	if mode == "" || strings.Contains(mode, "[inherit]") {
		mode = read("enabled")
	}
	return strings.Contains(mode, "[madvise]") && read("hpage_pmd_size") == strconv.Itoa(Size)
}

// disabledBy reports whether a value of GODEBUG tells the runtime to keep huge pages out of the heap.
func disabledBy(godebug string) (disabled bool) {
	for setting := range strings.SplitSeq(godebug, ",") {
		if value, ok := strings.CutPrefix(setting, "disablethp="); ok {
			if n, err := strconv.Atoi(value); err == nil {
				disabled = n != 0
			}
		}
	}
	return disabled
}
