package main

import (
	"context"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/bench/internal/paced"
)

// The viewers check every byte, so relays that pass send the same streams.
func TestTwinsAgreeWithTheExample(t *testing.T) {
	program, err := child.Build(t.TempDir(), "flvrelay")
	if err != nil {
		t.Fatal(err)
	}
	example, err := child.Start(program, "-addr", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer example.Stop()
	addresses := map[string]string{"example": example.Address}
	for name, hijack := range map[string]bool{"twin": false, "hijacking twin": true} {
		twin := httptest.NewServer(newTwin(hijack).Handler)
		t.Cleanup(twin.Close)
		addresses[name] = twin.Listener.Addr().String()
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for name, address := range addresses {
		streams, err := audience{streams: 2, viewers: 2}.connect(ctx, address)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if delays, err := paced.Play(streams, 0, keyEvery, 0); err != nil || len(delays) != 4*keyEvery {
			t.Errorf("%s: %d of %d tags arrived: %v", name, len(delays), 4*keyEvery, err)
		}
	}
}
