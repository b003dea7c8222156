package jsonbuf

import (
	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/jsondec"
	"github.com/poolio/poolio/internal/jsontext"
)

// Unmarshal decodes data into v, as [encoding/json.Unmarshal] does: it leaves the same in v, also after an error, and
// returns the same errors.
//
// Nothing that it makes points into data; a method such as UnmarshalJSON gets a copy. So
// data may be pooled or reused. Short strings and slices are cut from shared memory, and one that is kept keeps
// at most 4 KiB alive.
func Unmarshal(data []byte, v any) error { return jsondec.Unmarshal(data, v) }

// UnmarshalView is [Unmarshal] for a View, which the caller still releases. One of several blocks is joined first,
// as by [poolio.View.Bytes].
func UnmarshalView(data poolio.View, v any) error {
	if data.Released() {
		return poolio.ErrReleased
	}
	held := data.Clone() // which a method of v cannot release, and whose joined copy goes with it
	defer held.Release()
	return jsondec.Unmarshal(held.Bytes(), v)
}

// Valid reports whether data is one JSON value, as [encoding/json.Valid] does.
func Valid(data []byte) bool { return jsontext.Valid(data) }
