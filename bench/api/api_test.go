package main

import (
	"fmt"
	"hash/crc32"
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
	want := fmt.Appendf(nil, `{"bytes":%d,"crc32":%d,"records":null}`, len(query), crc32.ChecksumIEEE([]byte(query)))
	if delays, err := load(address, secure, 2, 3, want); err != nil || len(delays) != 6 {
		t.Errorf("%d delays, %v", len(delays), err)
	}
	if _, err := load(address, secure, 1, 1, append(want, '\n')); err == nil {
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
