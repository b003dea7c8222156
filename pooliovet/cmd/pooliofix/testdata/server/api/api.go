package api

import (
	"fmt"
	"io"

	"example.test/fixed/server/internal/hub"
)

func Greet(w io.Writer, name string) { fmt.Fprintln(w, "hello", name) }

func Leak() []hub.Leaked { return nil }
