package main

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestLoadChecksWhatEachProxyDelivers(t *testing.T) {
	behind := httptest.NewServer(http.HandlerFunc(upstream))
	defer behind.Close()
	b := newBody(1_100_000) // past the smaller Memory
	for _, m := range ways {
		proxy := httptest.NewServer(newProxy(m, behind.Listener.Addr().String()))
		defer proxy.Close()
		address := proxy.Listener.Addr().String()
		if err := load(address, b, 2, 2); err != nil {
			t.Errorf("%v: %v", m, err)
		}
		if load(address, body{size: 10, digest: b.digest}, 1, 1) == nil {
			t.Errorf("%v: no error for other bytes", m)
		}
	}
}
