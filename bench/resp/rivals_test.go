package main

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"
)

func bulkOf(s string) string { return fmt.Sprintf("$%d\r\n%s\r\n", len(s), s) }

func TestRivalsAnswerAsRedisDoes(t *testing.T) {
	requests, want := "*1\r\n"+bulkOf("PING")+"*2\r\n"+bulkOf("GET")+bulkOf("k"), "+PONG\r\n$-1\r\n"
	for _, size := range []int{0, 3, 3000, 100_000} {
		value := bulkOf(strings.Repeat("v", size))
		requests += "*3\r\n" + bulkOf("SET") + bulkOf("k") + value + "*2\r\n" + bulkOf("get") + bulkOf("k")
		want += "+OK\r\n" + value
	}
	for name, serve := range rivals {
		t.Run(name, func(t *testing.T) {
			l, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			defer l.Close()
			go func() { _ = serve(l) }()
			conn, err := net.Dial("tcp", l.Addr().String())
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = conn.Close() }()
			_ = conn.SetDeadline(time.Now().Add(time.Minute))
			go func() { _, _ = io.WriteString(conn, requests) }()
			got := make([]byte, len(want))
			if _, err := io.ReadFull(conn, got); err != nil || string(got) != want {
				t.Errorf("got %.100q, %v", got, err)
			}
		})
	}
}
