package main

import (
	"context"
	"net"
	"testing"
	"time"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/bench/internal/paced"
)

// The clients check every byte, so servers that pass send the same events.
func TestTwinAgreesWithTheExample(t *testing.T) {
	dir := t.TempDir()
	program, err := child.Build(dir, "events")
	if err != nil {
		t.Fatal(err)
	}
	cert, roots, err := writeCertificate(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, delay := range []time.Duration{0, time.Millisecond} {
		example, err := child.Start(program, "-addr", "127.0.0.1:0", "-cert", cert, "-key", cert, "-delay", delay.String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(example.Stop)
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		twin := newTwin(delay)
		t.Cleanup(func() { _ = twin.Close() })
		go func() { _ = twin.ServeTLS(l, cert, cert) }()

		for name, address := range map[string]string{"example": example.Address, "twin": l.Addr().String()} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			t.Cleanup(cancel)
			a := audience{roots: roots, version: 2, clients: 3, past: 2000}
			if delay > 0 {
				a.version = 1
			}
			streams, err := a.connect(ctx, address)
			if err != nil {
				t.Fatalf("%s, delay %v: %v", name, delay, err)
			}
			if delays, err := paced.Play(streams, 0, 20, 0); err != nil || len(delays) != 60 {
				t.Errorf("%s, delay %v: %d of 60 events arrived: %v", name, delay, len(delays), err)
			}
		}
	}
}
