package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"syscall"
	"testing"

	"github.com/poolio/poolio/internal/testio"
)

// With this variable set, the program can write no file past 50 KB.
const smallDisk = "GATEWAY_TEST_SMALL_DISK"

func init() {
	if os.Getenv(smallDisk) == "" {
		return
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 50_000, Max: 50_000}); err != nil {
		panic(err)
	}
}

func TestFullDiskRefusesOnlyWhatDoesNotFit(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(digest))
	defer upstream.Close()
	t.Setenv(smallDisk, "1")
	dir := t.TempDir()
	address, _ := testio.Serve(t, "-upstream", upstream.URL, "-memory", "1000", "-dir", dir)
	g := &rig{protocol: protocol{major: 1}, address: address, client: upstream.Client()}
	expect(t, g.post(t, bytes.NewReader(noise[:51_001]), 51_001), "507 the gateway's disk has no room for the body\n")
	expect(t, g.post(t, bytes.NewReader(noise[:51_000]), 51_000), digestOf(noise[:51_000]))
	if n := filesIn(dir); n != 0 {
		t.Errorf("%d files are left", n)
	}
}
