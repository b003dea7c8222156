package integration_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/poolio/poolio"
)

// A cachedFile serves the latest version of a file from memory, with ranges and conditions. A reply keeps the version that
// it began with, whose blocks go back when its last reply ends.
//
// It serves View.Open, and not a reader of View.Bytes: for several ranges ServeContent reads in a goroutine, which can
// outlive the handler when a client hangs up.
type cachedFile struct {
	mu   sync.RWMutex
	body poolio.View
	etag string
}

// set replaces the file, and the zero View frees it. The caller still releases body. Each version needs its own etag, in
// quotes, so that a client that resumes with If-Range never joins two.
func (f *cachedFile) set(body poolio.View, etag string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.body.Release()
	f.body, f.etag = body.Clone(), etag
}

func (f *cachedFile) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.RLock()
	content, etag := f.body.Open(), f.etag // under the lock, or set could release the view first
	f.mu.RUnlock()
	defer func() { _ = content.Close() }()
	w.Header().Set("ETag", etag)
	http.ServeContent(w, r, r.URL.Path, time.Time{}, content)
}

func Example_serveContent() {
	var file cachedFile
	defer file.set(poolio.View{}, "")
	body := poolio.ViewOf([]byte("hello, world"))
	file.set(body, `"v1"`)
	body.Release()

	request, reply := httptest.NewRequest("GET", "/hello.txt", nil), httptest.NewRecorder()
	request.Header.Set("Range", "bytes=7-")
	file.ServeHTTP(reply, request)
	fmt.Println(reply.Code, reply.Header().Get("Content-Range"), reply.Body)
	// Output: 206 bytes 7-11/12 world
}
