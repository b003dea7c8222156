// Package corpus reads the documents of encoding/json/internal/jsontest from the installed Go.
package corpus

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Names are those of the documents.
var Names = []string{
	"canada_geometry", "citm_catalog", "golang_source", "string_escaped", "string_unicode", "synthea_fhir", "twitter_status",
}

var goRoot = sync.OnceValues(func() ([]byte, error) { return exec.Command("go", "env", "GOROOT").Output() })

func readFile(name string) ([]byte, error) {
	root, err := goRoot()
	if err != nil {
		return nil, fmt.Errorf("go env GOROOT: %w", err)
	}
	return os.ReadFile(filepath.Join(string(bytes.TrimSpace(root)), "src/encoding/json/internal/jsontest", name))
}

// Original returns a document as it is.
func Original(name string) ([]byte, error) {
	packed, err := readFile("testdata/" + name + ".json.zst")
	if errors.Is(err, fs.ErrNotExist) {
		packed, err = readFile("_embed/" + name + ".json.zst") // from Go 1.27
	}
	if err != nil {
		return nil, err
	}
	return zstd.DecodeTo(nil, packed)
}

// Text returns a document without its white space.
func Text(name string) ([]byte, error) {
	text, err := Original(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, text)
	return compact.Bytes(), err
}

// Typed returns a pointer to a document in the type that Go declares for it, and whether that has a
// json.RawMessage within it.
//
// Reflection cannot make a type that contains itself. So such a type is unrolled, to the least depth
// that holds the document.
func Typed(name string) (value any, hasRaw bool, err error) {
	text, err := Text(name)
	if err != nil {
		return nil, false, err
	}
	declared, err := declarations()
	if err != nil {
		return nil, false, err
	}
	family, _, _ := strings.Cut(name, "_")
	for depth := 1; ; depth++ {
		m := typeMaker{declared: declared, depth: depth, open: map[string]int{}}
		value = reflect.New(m.named(family + "Root")).Interface()
		if m.err != nil {
			return nil, false, fmt.Errorf("%s: %w", name, m.err)
		}
		err = json.Unmarshal(text, value)
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); !ok || mismatch.Type != deadEnd || mismatch.Value != "object" {
			return value, m.hasRaw, err
		}
	}
}
