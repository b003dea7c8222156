package main

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/pooliotest"
)

// answer returns the replies to the requests of src, and then the error that ended them.
func answer(t *testing.T, src io.Reader) string {
	var replies poolio.Buffer
	defer replies.Release()
	var s store
	defer s.clear()
	pool := poolio.WithPool(pooliotest.NewPool(t))
	p := parser{r: poolio.NewReader(src, pool), maxValue: 10}
	defer p.r.Release()
	defer p.reset()
	err := p.next()
	for ; err == nil; err = p.next() {
		execute(&p.request, &s, &replies)
	}
	return replies.String() + err.Error()
}

// A request that arrives a byte at a time is never whole in the buffer, so quick leaves it alone.
func FuzzQuickAgreesWithTheRestOfTheParser(f *testing.F) {
	set := arrayOf("SET", "k", "0123456789")
	f.Add(set + arrayOf("get", "k") + arrayOf("ECHO", "") + arrayOf("other", "a") + arrayOf("SET", "k", "v", "NX") + "*0\r\nPING\n")
	f.Add(arrayOf(strings.Fields("DEL 1 2 3 4 5 6 7 8 9")...) + arrayOf("SET", "k", "past the limit"))
	f.Add("*1\r\n$\r\n\r\n")
	f.Add("*1\r\n$18446744073709551620\r\nPING\r\n")
	for i := range len(set) {
		f.Add(set[:i])
		f.Add(set[:i] + ":" + set[i+1:] + arrayOf("GET", "k"))
	}
	f.Fuzz(func(t *testing.T, input string) {
		whole, slow := answer(t, strings.NewReader(input)), answer(t, iotest.OneByteReader(strings.NewReader(input)))
		if whole != slow {
			t.Errorf("%q gave %q, but %q a byte at a time", input, whole, slow)
		}
	})
}
