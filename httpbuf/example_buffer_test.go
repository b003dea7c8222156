package httpbuf_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/spool"
)

func ExampleBufferBody() {
	proxy := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { fmt.Println(r.ContentLength, "bytes") })
	handler := func(w http.ResponseWriter, r *http.Request) {
		release, err := httpbuf.BufferBody(r, spool.Config{Memory: 1 << 20, Limit: 10 << 30})
		if err != nil {
			httpbuf.Refuse(w, err)
			return
		}
		defer release()
		proxy.ServeHTTP(w, r)
	}
	handler(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", strings.NewReader("an upload")))
	// Output: 9 bytes
}
