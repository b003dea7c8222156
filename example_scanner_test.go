package poolio_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/poolio/poolio"
)

func ExampleScanner() {
	input := strings.NewReader("one\r\ntwo")

	s := poolio.NewScanner(input)
	for s.Scan() {
		fmt.Println(s.Text())
	}
	if err := s.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// one
	// two
}

func ExampleReader_Lines() {
	r := poolio.NewReader(strings.NewReader("one\r\ntwo"))

	for line, err := range r.Lines() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s\n", line)
	}
	// Output:
	// one
	// two
}

func ExampleReadWriter() {
	w := poolio.NewWriter(os.Stdout)
	rw := poolio.NewReadWriter(poolio.NewReader(strings.NewReader("PING\n")), w)
	line, _ := rw.ReadString('\n')
	_, _ = rw.WriteString("got " + line)
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: got PING
}
