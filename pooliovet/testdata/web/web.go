package web

import (
	"bytes"
	"io"
	"net/http"
	"time"

	"github.com/poolio/poolio"
)

func requests(client *http.Client, url string) {
	var buf poolio.Buffer
	defer buf.Release()
	http.NewRequest("POST", url, &buf) // want `a Buffer as a request's body .* httpbuf.SetBody`
	client.Post(url, "", &buf)         // want `a Buffer as a request's body`
}

func served(w http.ResponseWriter, r *http.Request, cached poolio.View) {
	v := cached.Clone()
	defer v.Release()
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(v.Bytes())) // want `released v: give it the reader from View.Open`
	section := io.NewSectionReader(v, 0, 1)
	http.ServeContent(w, r, "", time.Time{}, section)  // want `View.Open`
	http.ServeContent(w, r, "", time.Time{}, v.Open()) // want `never closed`
}

// Nothing below may be reported.

func soundRequests(buf *poolio.Buffer, url string) {
	http.Post(url, "", bytes.NewReader(buf.Detach()))
	http.NewRequest("GET", url, nil)
}

func lengthByHand(buf *poolio.Buffer, url string) {
	r, _ := http.NewRequest("POST", url, buf)
	r.ContentLength = int64(buf.Len())
}

var forEver poolio.View

func servedSafely(w http.ResponseWriter, r *http.Request, v poolio.View, data []byte) {
	content, lent := v.Open(), poolio.ViewOf(data)
	defer content.Close()
	defer lent.Release()
	defer v.Release()
	http.ServeContent(w, r, "", time.Time{}, content)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(v.AppendTo(nil)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(lent.Bytes()))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(forEver.Bytes()))
}
