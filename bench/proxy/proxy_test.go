package main

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/poolio/poolio/bench/internal/traffic"
)

func TestLoadChecksWhatEachProxyDelivers(t *testing.T) {
	behind := httptest.NewServer(http.HandlerFunc(traffic.Upstream))
	defer behind.Close()
	b := traffic.NewBody(1_100_000) // past the smaller Memory
	for _, m := range ways {
		proxy := httptest.NewServer(newProxy(m, behind.Listener.Addr().String()))
		defer proxy.Close()
		address := proxy.Listener.Addr().String()
		if err := load(address, b, 2, 2); err != nil {
			t.Errorf("%v: %v", m, err)
		}
		if load(address, traffic.Body{Size: 10, Digest: b.Digest}, 1, 1) == nil {
			t.Errorf("%v: no error for other bytes", m)
		}
	}
}
