//go:build !race

package httpbuf_test

import (
	"net/http"
	"strings"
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

func TestHeadOfEightFieldsMakesFiveAllocations(t *testing.T) {
	const head = "PLAY / RTSP/1.0\r\nCSeq: 1\r\na: 1\r\nb: 2\r\nC: 3\r\nD: 4\r\nE: 5\r\nF: 6\r\nG: 7\r\n\r\n"
	r := poolio.NewReader(strings.NewReader(strings.Repeat(head, 1000)))
	defer r.Release()
	if got := testio.Allocations(5, func() { _, _, _ = httpbuf.ReadHead(r, 1000) }); got != 5 {
		t.Errorf("%v allocations", got)
	}
}
