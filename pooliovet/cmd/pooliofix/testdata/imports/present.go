package imports

import (
	"encoding/json"
	"io"

	pooled "github.com/poolio/poolio"
)

var _ pooled.View

func Present(r io.Reader) ([]byte, error) {
	text, _ := io.ReadAll(r)
	return json.Marshal(text)
}

func NotTheStandardOne(io interface{ ReadAll() }) { io.ReadAll() }
