package httpbuf_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/poolio/poolio/httpbuf"
)

func TestReplySendsAValueOrNothing(t *testing.T) {
	w := httptest.NewRecorder()
	var unsupported *json.UnsupportedTypeError
	if err := httpbuf.Reply(w, http.StatusCreated, []any{1, func() {}}); !errors.As(err, &unsupported) || len(w.Header()) > 0 || w.Body.Len() > 0 {
		t.Fatalf("error %v, header %v, body %q", err, w.Header(), w.Body)
	}
	err := httpbuf.Reply(w, http.StatusCreated, map[string]string{"name": "Zoë"})
	if err != nil || w.Code != http.StatusCreated || w.Header().Get("Content-Type") != "application/json" || w.Body.String() != `{"name":"Zoë"}` {
		t.Errorf("error %v, status %d, header %v, body %q", err, w.Code, w.Header(), w.Body)
	}
}

func TestStatusWithoutABodyGetsNoLength(t *testing.T) {
	w := httptest.NewRecorder()
	if err := httpbuf.Reply(w, http.StatusNoContent, nil); err != nil || w.Code != http.StatusNoContent || len(w.Header()) > 0 || w.Body.Len() > 0 {
		t.Errorf("error %v, status %d, header %v, body %q", err, w.Code, w.Header(), w.Body)
	}
}
