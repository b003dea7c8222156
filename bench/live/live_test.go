package main

import (
	"bytes"
	"fmt"
	"net"
	"slices"
	"testing"
	"time"

	"github.com/poolio/poolio"
)

// The subscribers check every byte and the end, so ways that pass deliver the same streams.
func TestWaysAgree(t *testing.T) {
	for _, l := range []load{
		{streams: 1, subscribers: 3},
		{streams: 1, subscribers: 3, sse: true},
		{streams: 2, subscribers: 2, video: true},
	} {
		l.gap, l.warmUp, l.measured = 100*time.Microsecond, 5, 12
		for _, way := range l.ways() {
			t.Run(fmt.Sprint(l, " by ", way), func(t *testing.T) {
				listener, err := net.Listen("tcp", "127.0.0.1:0")
				if err != nil {
					t.Fatal(err)
				}
				defer func() { _ = listener.Close() }()
				served := make(chan error, 1)
				go func() { served <- serve(listener, way, l) }()
				delays, err := l.watch(listener.Addr().String(), func() {})
				if want := l.streams * l.subscribers * l.measured; err != nil || len(delays) != want {
					t.Fatalf("%d of %d messages arrived: %v", len(delays), want, err)
				}
				if err := <-served; err != nil {
					t.Error(err)
				}
			})
		}
	}
}

func TestSubscribersNoticeFaults(t *testing.T) {
	var l load
	message := func(stream, number int) []byte { return l.appendMessage(nil, stream, number, time.Now()) }
	first, second := message(0, 0), message(0, 1)
	changed := bytes.Clone(second)
	changed[500] ^= 1
	for name, next := range map[string][]byte{
		"sound": second, "changed": changed, "repeated": first, "skipped": message(0, 2),
		"another stream's": message(1, 1), "cut": second[:1000],
	} {
		r := poolio.NewReader(bytes.NewReader(slices.Concat(first, next)))
		if _, err := l.read(r, 0, 0, 2); (err == nil) != (name == "sound") {
			t.Errorf("%s: the error is %v", name, err)
		}
		r.Release()
	}
}
