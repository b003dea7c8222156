package moved

import (
	"encoding/json"
	"io"
	"io/ioutil"
)

type codec struct{ Decoder *json.Decoder }

func Decode(r io.Reader, v any) ([]byte, error) {
	text, _ := ioutil.ReadAll(r)
	if json.Valid(text) {
		json.Unmarshal(text, v)
	}
	c := codec{json.NewDecoder(r)}
	for c.Decoder.UseNumber(); c.Decoder.More(); {
		c.Decoder.Decode(v)
	}
	return json.MarshalIndent(v, "", " ")
}
