//go:build !race

package httpbuf_test

import (
	"net/http"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/internal/testio"
)

func TestReadingABodyAllocatesNothing(t *testing.T) {
	data, body := make([]byte, 200_000), new(spy)
	r := &http.Request{Body: body, ContentLength: int64(len(data))}
	if got := testio.Allocations(0, func() {
		body.Data = data
		v, _ := httpbuf.ReadRequestBody(r, MiB, poolio.WithPool(nil))
		v.Release()
	}); got != 0 {
		t.Errorf("%v allocations", got)
	}
}
