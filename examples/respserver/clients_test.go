package main

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/poolio/poolio/internal/testio"
)

// The tests in this file run the program itself, and drive it with Redis's own clients.

func TestMain(m *testing.M) { testio.Main(m, main) }

func client(t *testing.T, name, address, input string, args ...string) string {
	t.Helper()
	host, port, _ := net.SplitHostPort(address)
	cmd := testio.Command(t, "redis-tools", name, append([]string{"-h", host, "-p", port}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, output)
	}
	return string(output)
}

func TestRedisCLI(t *testing.T) {
	address, _ := testio.Serve(t)
	binary := string(testio.Bytes(300_000))
	for _, c := range []struct{ args, input, want string }{
		{"ping", "", "PONG\n"},
		{"-x set file", binary, "OK\n"},
		{"get file", "", binary + "\n"},
		{"del file other", "", "1\n"},
		{"--no-raw", "echo 'a b'\nget file\nlpush a b\n", "\"a b\"\n(nil)\n(error) ERR unknown command \"lpush\"\n"},
	} {
		if got := client(t, "redis-cli", address, c.input, strings.Fields(c.args)...); got != c.want {
			t.Errorf("%s gave %.100q, want %.100q", c.args, got, c.want)
		}
	}
}

func TestRedisCLIPipe(t *testing.T) {
	address, _ := testio.Serve(t)
	var input strings.Builder
	for i := range 10_000 {
		input.WriteString(arrayOf("SET", fmt.Sprint("key", i), fmt.Sprint("value", i)))
	}
	input.WriteString("SET last inline")
	if got := client(t, "redis-cli", address, input.String(), "--pipe"); !strings.Contains(got, "errors: 0, replies: 10001") {
		t.Error(got)
	}
	wantReplies(t, address, "GET key9999\nGET last\n", bulkOf("value9999")+bulkOf("inline"))
}

func TestRedisBenchmark(t *testing.T) {
	address, _ := testio.Serve(t)
	for flags, size := range map[string]int{"-n 2000": 3, "-n 8000 -P 16": 3, "-n 300 -d 100000": 100_000} {
		got := client(t, "redis-benchmark", address, "", strings.Fields("-t ping,set,get --csv "+flags)...)
		for _, test := range []string{`"PING_INLINE"`, `"PING_MBULK"`, `"SET"`, `"GET"`} {
			if !strings.Contains(got, test) {
				t.Errorf("%s: no result for %s in:\n%s", flags, test, got)
			}
		}
		if reply := ask(t, address, "GET key:__rand_int__\n"); !strings.HasPrefix(reply, fmt.Sprintf("$%d\r\n", size)) {
			t.Errorf("%s left %.20q", flags, reply)
		}
	}
}

func TestSignalStopsItWithIdleAndStalledClients(t *testing.T) {
	address, stop := testio.Serve(t)
	idle, stalled := dial(t, address), dial(t, address)
	_, _ = io.WriteString(stalled, arrayOf("SET", "k", strings.Repeat("v", 1<<20))+strings.Repeat("GET k\n", 100))
	if _, err := stalled.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	wantReplies(t, address, "PING\n", "+PONG\r\n")
	stop()
	if got, err := io.ReadAll(idle); err != nil || len(got) > 0 {
		t.Errorf("the idle client got %q, %v", got, err)
	}
}
