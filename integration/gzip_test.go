package integration_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

func gunzip(r io.Reader) ([]byte, error) {
	zr, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(zr)
}

func TestACompressedUploadArrivesIntact(t *testing.T) {
	for _, data := range [][]byte{nil, testio.Bytes(300_000)} {
		synctest.Test(t, func(t *testing.T) {
			pool := pooliotest.NewPool(t)
			client := pipeClient(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if got, err := gunzip(r.Body); err == nil && bytes.Equal(got, data) {
					w.WriteHeader(http.StatusCreated)
				}
			}))
			reply, err := client.Post("http://localhost/", "application/gzip", gzipped(bytes.NewReader(data), poolio.WithPool(pool)))
			if err != nil {
				t.Fatal(err)
			}
			_ = reply.Body.Close()
			if reply.StatusCode != http.StatusCreated {
				t.Errorf("%d bytes arrived changed", len(data))
			}
		})
	}
}

func TestACutInputIsNoWholeGzipStream(t *testing.T) {
	src := io.MultiReader(bytes.NewReader(testio.Bytes(100_000)), iotest.ErrReader(testio.ErrBroken))
	got, err := io.ReadAll(gzipped(src, poolio.WithPool(pooliotest.NewPool(t))))
	if !errors.Is(err, testio.ErrBroken) {
		t.Errorf("reading: %v", err)
	}
	if _, err := gunzip(bytes.NewReader(got)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("decompressing: %v", err)
	}
}

// The input never ends, so the bubble ends only if Close stops the goroutine.
func TestClosingStopsTheCompression(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := pooliotest.NewPool(t)
		body := gzipped(rand.NewChaCha8([32]byte{}), poolio.WithPool(pool))
		synctest.Wait()
		if n := pool.Stats().InUse; n == 0 || n > 128<<10 {
			t.Errorf("a full pipe holds %d bytes", n)
		}
		_ = body.Close()
		synctest.Wait()
	})
}
