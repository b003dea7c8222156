package httpbuf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/jsonbuf"
)

// ErrEncoding is the error for a Content-Encoding that poolio cannot undo.
var ErrEncoding = errors.New("httpbuf: the body's Content-Encoding is not supported")

// Decode reads a request's body, which is one JSON value, and decodes it into v as [jsonbuf.Unmarshal] does. Give any
// error to [Refuse].
//
// It undoes a Content-Encoding of gzip, and limit bounds both the bytes that were sent and the bytes after that.
// It skips a UTF-8 byte order mark, and does not look at Content-Type. An empty body, or text after the value, is
// a [json.SyntaxError]. In all else it reads as [ReadRequestBody] does.
func Decode(r *http.Request, limit int64, v any, opts ...poolio.Option) error {
	return ofRequest(r).decode(r.Header, limit, v, opts)
}

// DecodeResponse is like [Decode] for a response, whatever its status, and closes the body.
func DecodeResponse(r *http.Response, limit int64, v any, opts ...poolio.Option) error {
	defer closeBody(r)
	return ofResponse(r).decode(r.Header, limit, v, opts)
}

func (in incoming) decode(header http.Header, limit int64, v any, opts []poolio.Option) (err error) {
	if in.gzipped, err = isGzipped(header); err != nil {
		return err
	}
	body, err := in.read(limit, opts)
	if err != nil {
		return err
	}
	defer body.Release()
	text := bytes.TrimPrefix(body.Bytes(), []byte("\ufeff"))
	skipped := int64(body.Len() - len(text))
	switch e := jsonbuf.Unmarshal(text, v).(type) { //nolint:errorlint // not one that a method has wrapped
	case nil, *json.InvalidUnmarshalError:
		return e
	case *json.UnmarshalTypeError:
		located := *e
		located.Offset += skipped
		return &located
	case *json.SyntaxError:
		if jsonbuf.Valid(text) {
			return valueError{e}
		}
		e.Offset += skipped
		return e
	default:
		return valueError{e}
	}
}

// A valueError is from a method such as UnmarshalJSON. Whatever it wraps, the cause is a value that the client sent.
type valueError struct{ error }

func (e valueError) Unwrap() error { return e.error }

func isGzipped(header http.Header) (gzipped bool, err error) {
	for _, list := range header["Content-Encoding"] {
		for name := range strings.SplitSeq(list, ",") {
			switch name = strings.ToLower(strings.Trim(name, " \t")); {
			case name == "" || name == "identity":
			case !gzipped && (name == "gzip" || name == "x-gzip"):
				gzipped = true
			default:
				return false, fmt.Errorf("%w: %.100q", ErrEncoding, list)
			}
		}
	}
	return gzipped, nil
}
