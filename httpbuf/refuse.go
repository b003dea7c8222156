package httpbuf

import (
	"compress/flate"
	"compress/gzip"
	"context"
	"encoding"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/disk"
	"github.com/poolio/poolio/internal/mem"
)

// Refuse answers an error of [Decode], [ReadRequestBody] or [BufferBody] with a status and a line of plain text. That
// names the cause in the client's terms, and tells nothing of the server's paths or types. The client gets it at
// once, even if it is still sending.
//
//	413  a body past the limit
//	415  ErrEncoding
//	503  a spent budget, a wait for it that ended, or a full disk
//	408  a read timeout
//	400  bad JSON or gzip, a value that does not suit v, or a cut body
//	500  a v that is no pointer, or a spool's folder that cannot be used
func Refuse(w http.ResponseWriter, err error) {
	status, cause, bodyWasRead := explain(err)
	header := w.Header()
	if !bodyWasRead && !isHTTP2(w) {
		header.Set("Connection", "close") // or else the server reads the rest of the body before it answers
	}
	switch status {
	case http.StatusUnsupportedMediaType:
		header.Set("Accept-Encoding", "gzip")
	case http.StatusServiceUnavailable:
		header.Set("Retry-After", "1")
	}
	header.Set("Content-Type", "text/plain; charset=utf-8")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Del("Content-Length")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, cause+"\n") // there is nobody else to tell
	_ = http.NewResponseController(w).Flush()
}

// isHTTP2 reports whether w is known to be a stream, which ends without its connection. In doubt the connection ends
// too, and HTTP/2 then lets its other streams finish.
func isHTTP2(w http.ResponseWriter) bool {
	for {
		wrapper, ok := w.(interface{ Unwrap() http.ResponseWriter })
		if !ok {
			_, pushes := w.(http.Pusher)
			_, hijacks := w.(http.Hijacker)
			return pushes && !hijacks
		}
		w = wrapper.Unwrap()
	}
}

func find[E error](err error) (found E, ok bool) {
	ok = errors.As(err, &found)
	return found, ok
}

func has[E error](err error) bool {
	_, ok := find[E](err)
	return ok
}

func explain(err error) (status int, cause string, bodyWasRead bool) {
	if cause := explainJSON(err); cause != "" {
		return http.StatusBadRequest, cause, true
	}
	status, cause = explainRead(err)
	return status, cause, false
}

func explainRead(err error) (status int, cause string) {
	const pastLimit = "the body is past the limit of %d bytes"
	if e, ok := find[mem.LimitError](err); ok {
		return http.StatusRequestEntityTooLarge, fmt.Sprintf(pastLimit, int64(e))
	}
	if e, ok := find[*http.MaxBytesError](err); ok {
		return http.StatusRequestEntityTooLarge, fmt.Sprintf(pastLimit, e.Limit)
	}
	switch {
	case errors.Is(err, poolio.ErrTooLarge):
		return http.StatusRequestEntityTooLarge, "the body is too large"
	case errors.Is(err, ErrEncoding):
		return http.StatusUnsupportedMediaType, "the body's Content-Encoding is not supported; use gzip or none"
	case errors.Is(err, os.ErrDeadlineExceeded):
		return http.StatusRequestTimeout, "the body did not arrive in time"
	case errors.Is(err, poolio.ErrBudget), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return http.StatusServiceUnavailable, "the server's budget of memory has no room for the body now"
	case disk.IsFull(err):
		return http.StatusServiceUnavailable, "the server's disk has no room for the body now"
	case err == nil, has[*fs.PathError](err), has[*json.InvalidUnmarshalError](err), errors.Is(err, poolio.ErrReleased):
		return http.StatusInternalServerError, "the server could not take the body"
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum), has[flate.CorruptInputError](err):
		return http.StatusBadRequest, "the body is not valid gzip"
	}
	return http.StatusBadRequest, "the body was cut short or badly framed"
}

// explainJSON returns "" for an error that is not about the JSON. The texts of other packages' errors name Go's types,
// so none is passed on but that of bad syntax.
func explainJSON(err error) string {
	ofValue := has[valueError](err)
	if e, ok := find[*json.SyntaxError](err); ok && !ofValue {
		why := e.Error()
		if utf8.RuneCountInString(why) != len(why) { // it may show one byte of a character as another character
			why = "a character beyond ASCII cannot stand there"
		}
		return fmt.Sprintf("the body is not JSON at offset %d: %s", e.Offset, why)
	}
	if e, ok := find[*json.UnmarshalTypeError](err); ok && !ofValue {
		return explainType(e)
	}
	switch {
	case !ofValue:
		return ""
	case has[*time.ParseError](err):
		return "the body has a time that is not valid, or not in the form that is wanted"
	case has[base64.CorruptInputError](err):
		return "the body has a string that is not base64"
	}
	return "the body has a value that is not valid"
}

func explainType(e *json.UnmarshalTypeError) string {
	kind, _, _ := strings.Cut(e.Value, " ")
	found, ok := map[string]string{
		"array": "an array", "bool": "a boolean", "null": "null", "number": "a number", "object": "an object", "string": "a string",
	}[kind]
	if !ok {
		found = "a value"
	}
	cause := fmt.Sprintf("the body has %s at offset %d", found, e.Offset)
	if name := e.Field[strings.LastIndex(e.Field, ".")+1:]; name != "" { // the rest of the path may name embedded types
		cause += fmt.Sprintf(", in %.100q", name)
	}
	if wanted := wantedFor(e.Type); wanted != "" && wanted != found {
		return cause + ", where " + wanted + " is wanted"
	}
	return cause + ", which is not allowed there"
}

// wantedFor describes the JSON that suits a type, or returns "" if that is not known.
func wantedFor(t reflect.Type) string {
	for i := 0; t != nil && t.Kind() == reflect.Pointer && i < 10; i++ {
		t = t.Elem()
	}
	if t == nil || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return ""
	}
	switch v, k := reflect.Zero(t), t.Kind(); {
	case t == reflect.TypeFor[json.Number](), v.CanFloat():
		return "a number"
	case k == reflect.String, reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "a string"
	case k == reflect.Bool:
		return "a boolean"
	case v.CanInt():
		return "an integer of " + strconv.Itoa(t.Bits()) + " bits"
	case v.CanUint():
		return "an unsigned integer of " + strconv.Itoa(t.Bits()) + " bits"
	case k == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return "a string in base64"
	case k == reflect.Slice, k == reflect.Array:
		return "an array"
	case k == reflect.Struct, k == reflect.Map:
		return "an object"
	}
	return ""
}
