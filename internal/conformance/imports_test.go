package conformance

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Either would make a static command dynamic.
func TestRootAndJSONImportNeitherNetNorCgoOnLinux(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "./jsonbuf")
	list.Dir = projectRoot
	list.Env = append(list.Environ(), "GOOS=linux", "GOARCH=amd64", "CGO_ENABLED=1")
	out, err := list.Output()
	wantErr(t, err, nil)
	for name, want := range map[string]bool{"io": true, "net": false, "runtime/cgo": false} {
		wantEqual(t, "imports "+name, slices.Contains(strings.Fields(string(out)), name), want)
	}
}
