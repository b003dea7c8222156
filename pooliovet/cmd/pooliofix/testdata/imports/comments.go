package imports

import (
	"fmt" // about fmt
	// Before io.
	"io" // about io
	// Before strings.
	"strings" // about strings

	// Of no import.

	"os"
)

import "encoding/json" // about json

func Comments() {
	text, _ := io.ReadAll(strings.NewReader("1"))
	fmt.Fprintln(os.Stdout, json.Valid(text))
}
