package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"
)

func TestLoadChecksEveryReplyOfTheTwin(t *testing.T) {
	server := httptest.NewTLSServer(twin{})
	defer server.Close()
	address := server.Listener.Addr().String()
	secure := server.Client().Transport.(*http.Transport).TLSClientConfig
	request, want := post("/records", []byte(`[{"price":2,"stock":[{"count":3}]}]`)), []byte(`{"items":3,"worth":6,"records":null}`)
	if delays, err := load(address, secure, 2, 3, request, want); err != nil || len(delays) != 6 {
		t.Errorf("%d delays, %v", len(delays), err)
	}
	if _, err := load(address, secure, 1, 1, request, append(want, '\n')); err == nil {
		t.Error("no error for other bytes")
	}
}

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "-twin") {
		main()
		return
	}
	m.Run()
}

func TestExampleAndTwinAgreeWithTLSAndWithout(t *testing.T) {
	if err := (job{dir: t.TempDir(), rounds: 1, clients: 2, requests: 2}).compare(); err != nil {
		t.Error(err)
	}
}
