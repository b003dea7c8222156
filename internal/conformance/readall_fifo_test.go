//go:build linux || darwin

package conformance

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

func TestReadFileOfAFIFO(t *testing.T) {
	name := filepath.Join(t.TempDir(), "fifo")
	wantErr(t, syscall.Mkfifo(name, 0o600), nil)
	data := testio.Bytes(300 * KiB)
	written := make(chan error)
	go func() { written <- os.WriteFile(name, data, 0) }()
	got, err := poolio.ReadFile(name)
	wantErr(t, err, nil)
	wantErr(t, <-written, nil)
	wantBytes(t, got, data)
}
