//go:build !race

package conformance

import (
	"io"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

func TestLargeFileAllocatesNothingInAWarmPool(t *testing.T) {
	f := testio.File(t, make([]byte, 6*MiB+1))
	pool := poolio.WithPool(poolio.NewPool(poolio.PoolConfig{}))
	wantAllocs(t, "ReadView", 0, func() {
		_, _ = f.Seek(0, io.SeekStart)
		v, _ := poolio.ReadView(f, pool)
		v.Release()
	})
}
