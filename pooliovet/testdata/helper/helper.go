// Package helper has functions whose summaries must reach other packages.
package helper

import (
	"io"

	"github.com/poolio/poolio"
)

func Load(r io.Reader) (poolio.View, error) { // want Load:`gives \[0\], uses \[\]`
	v, err := load(r)
	if err != nil {
		return poolio.View{}, err
	}
	return v, nil
}

func load(r io.Reader) (poolio.View, error) { return poolio.ReadView(r) }

func Size(v poolio.View) int { return v.Len() } // want Size:`gives \[\], uses \[0\]`

func Greet(w io.Writer) { io.WriteString(w, "hello") } // want Greet:`uses \[0\]`

// These break the rule, and lose nothing.

func Finish(v poolio.View) { v.Release() } // want Finish:`lends \[\], ends \[{0 }\]`

var cached poolio.View

func Cached() poolio.View { return cached }

func Cache(r io.Reader) poolio.View {
	v, _ := load(r)
	cached = v
	return v
}
