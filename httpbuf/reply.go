package httpbuf

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/poolio/poolio/jsonbuf"
)

// WriteJSON finishes b and sends its document as the reply. It sets Content-Length, unless the reply has an
// encoding or trailers. It sets Content-Type to application/json, unless that is a type of JSON already, such
// as application/problem+json. A 204 or a 304 can have no body, and gets none.
//
// If b has failed it returns b's error and leaves w untouched, so that the handler can still answer
// 500. Any other error is from writing to the client, after the status has been set. Either way b is
// then empty and ready again.
func WriteJSON(w http.ResponseWriter, status int, b *jsonbuf.Builder) error {
	document, err := b.Finish()
	if err != nil {
		return err
	}
	defer document.Release()
	if status == http.StatusNoContent || status == http.StatusNotModified {
		w.WriteHeader(status)
		return nil
	}
	header := w.Header()
	if !isJSON(header.Get("Content-Type")) {
		header.Set("Content-Type", "application/json")
	}
	setLength(header, document.Len())
	w.WriteHeader(status)
	_, err = document.WriteTo(w)
	return err
}

// Reply is like [WriteJSON], for a Go value. If v cannot be encoded, it leaves w untouched.
func Reply(w http.ResponseWriter, status int, v any) error {
	var b jsonbuf.Builder
	b.Value(v)
	return WriteJSON(w, status, &b)
}

func setLength(header http.Header, n int) {
	header.Del("Content-Length")
	if takesLength(header) {
		header.Set("Content-Length", strconv.Itoa(n))
	}
}

// takesLength reports whether a reply may say how long its document is. With an encoding, a wrapper is about
// to change the bytes. Trailers need chunks.
func takesLength(header http.Header) bool {
	for key, values := range header {
		if len(values) > 0 && (key == "Content-Encoding" || key == "Transfer-Encoding" || key == "Trailer") || strings.HasPrefix(key, http.TrailerPrefix) {
			return false
		}
	}
	return true
}

func isJSON(contentType string) bool {
	mediaType, _, _ := strings.Cut(contentType, ";")
	mediaType = strings.ToLower(strings.TrimSpace(mediaType))
	return mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
}
