package main

import (
	"fmt"
	"hash/crc32"
	"net/http/httptest"
	"testing"
)

func TestLoadChecksEveryReplyOfTheTwin(t *testing.T) {
	server := httptest.NewServer(twin{})
	defer server.Close()
	address := server.Listener.Addr().String()
	want := fmt.Appendf(nil, `{"bytes":%d,"crc32":%d,"records":null}`, len(query), crc32.ChecksumIEEE([]byte(query)))
	if delays, err := load(address, 2, 3, want); err != nil || len(delays) != 6 {
		t.Errorf("%d delays, %v", len(delays), err)
	}
	if _, err := load(address, 1, 1, append(want, '\n')); err == nil {
		t.Error("no error for other bytes")
	}
}
