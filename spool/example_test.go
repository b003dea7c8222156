package spool_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/spool"
)

func ExampleBuffer() {
	b := spool.New(spool.Config{Memory: 8}) // the rest goes to a file
	defer func() { _ = b.Close() }()
	if _, err := b.ReadFrom(strings.NewReader("an upload of any size\n")); err != nil {
		log.Print(err)
		return
	}
	for range 2 {
		r := b.Open()
		if _, err := io.Copy(os.Stdout, r); err != nil {
			log.Print(err)
		}
		_ = r.Close()
	}
	// Output:
	// an upload of any size
	// an upload of any size
}

func ExampleConfig() {
	b := spool.New(spool.Config{Limit: 4})
	defer func() { _ = b.Close() }()
	n, err := b.ReadFrom(strings.NewReader("too long"))
	fmt.Println(n, errors.Is(err, poolio.ErrTooLarge))
	// Output: 4 true
}
