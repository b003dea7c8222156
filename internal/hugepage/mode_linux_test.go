//go:build !purego

package hugepage

import (
	"testing"
	"testing/fstest"
)

// Wanted is for the tests outside the package.
var Wanted = wanted

func TestAdviceIsOnlyForAKernelThatWaitsToBeAsked(t *testing.T) {
	const always, madvise, never = "[always] madvise never\n", "always [madvise] never\n", "always madvise [never]\n"
	const inherit, size = "always [inherit] madvise never\n", "2097152\n"
	for _, c := range []struct {
		mode, modeOfSize, size string
		want                   bool
	}{
		{madvise, "", size, true},
		{madvise, inherit, size, true},
		{never, madvise, size, true},
		{madvise, always, size, false},
		{madvise, never, size, false},
		{always, inherit, size, false},
		{never, "", size, false},
		{madvise, inherit, "536870912\n", false},
		{"", "", "", false},
	} {
		settings := fstest.MapFS{}
		for name, text := range map[string]string{"enabled": c.mode, "hugepages-2048kB/enabled": c.modeOfSize, "hpage_pmd_size": c.size} {
			if text != "" {
				settings[name] = &fstest.MapFile{Data: []byte(text)}
			}
		}
		if got := onRequest(settings); got != c.want {
			t.Errorf("%#v: got %v", c, got)
		}
	}
}

func TestGODEBUGDisablesAdvice(t *testing.T) {
	for godebug, want := range map[string]bool{
		"":                          false,
		"disablethp=1":              true,
		"gctrace=1,disablethp=1":    true,
		"disablethp=1,disablethp=0": false,
		"disablethp=1,disablethp=x": true,
		"notdisablethp=1":           false,
	} {
		if got := disabledBy(godebug); got != want {
			t.Errorf("GODEBUG=%s: disabled is %v, want %v", godebug, got, want)
		}
	}
}
