package jsonbuf_test

import (
	"io"
	"regexp"
	"runtime"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
	"github.com/poolio/poolio/pooliotest"
)

func TestDecoderWaitsOnAConnectionWithNoBlock(t *testing.T) {
	t.Run("bare", func(t *testing.T) { waitWithNoBlock(t, false) })
	t.Run("behind a Reader", func(t *testing.T) { waitWithNoBlock(t, true) })
}

func waitWithNoBlock(t *testing.T, behindReader bool) {
	pool := pooliotest.NewPool(t)
	near, far := testio.Conns(t, "tcp")
	_, _ = io.WriteString(far, "1\n")
	var source io.Reader = near
	if behindReader {
		source = poolio.NewReader(near, poolio.WithPool(pool))
	}
	d := jsonbuf.NewDecoder(source, poolio.WithPool(pool))
	if err := d.Decode(new(int)); err != nil {
		t.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- d.Decode(new(int)) }()
	for stacks := make([]byte, 1<<20); !waitsInDecoder.Match(stacks[:runtime.Stack(stacks, true)]); {
		runtime.Gosched()
	}
	if held := pool.Stats().InUse; held != 0 {
		t.Errorf("it waits with %d bytes", held)
	}
	_, _ = io.WriteString(far, "2\n")
	if err := <-done; err != nil {
		t.Error(err)
	}
	if _ = far.Close(); d.Decode(new(int)) != io.EOF {
		t.Error("it does not find the end")
	}
}

var waitsInDecoder = regexp.MustCompile(`\[IO wait\]:\n(.+\n)*.*jsondec`)
