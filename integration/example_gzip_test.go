package integration_test

import (
	"compress/gzip"
	"io"
	"log"
	"os"
	"strings"

	"github.com/poolio/poolio"
)

// gzipped compresses src while the result is read. The reader gets any error of src.
//
// Closing the result stops the work, as an http.Client does for a request's body. Close does not wait for the goroutine,
// which may go on reading src until gzip next writes.
func gzipped(src io.Reader, opts ...poolio.Option) io.ReadCloser {
	r, w := poolio.Pipe(64<<10, opts...)
	go func() {
		zw := gzip.NewWriter(w)
		_, err := io.Copy(zw, src)
		if err == nil {
			err = zw.Close() // only now, so that a cut input never looks whole
		}
		_ = w.CloseWithError(err)
	}()
	return r
}

func Example_gzip() {
	body := gzipped(strings.NewReader("hello, world"))
	defer func() { _ = body.Close() }()
	zr, err := gzip.NewReader(body)
	if err == nil {
		_, err = io.Copy(os.Stdout, zr)
	}
	if err != nil {
		log.Print(err)
	}
	// Output: hello, world
}
