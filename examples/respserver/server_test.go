package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

const testMaxValue, testMaxReplies = 1 << 20, 40 << 20

// start runs a server in this process, on a pool that must be whole at the end.
func start(t testing.TB, budget int64) (address string) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := newServer(poolio.PoolConfig{Budget: budget, Checked: true}, testMaxValue)
	s.maxReplies = testMaxReplies
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.serve(ctx, l) })
	t.Cleanup(func() {
		stop()
		running.Wait()
		if err := s.pool.Check(); err != nil {
			t.Error(err)
		}
	})
	return l.Addr().String()
}

func dial(t testing.TB, address string) *net.TCPConn {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	t.Cleanup(func() { _ = conn.Close() })
	return conn.(*net.TCPConn)
}

// ask sends input on a new connection, and returns all the replies.
func ask(t testing.TB, address, input string) string {
	conn := dial(t, address)
	replies := testio.Drain(conn)
	_, _ = io.WriteString(conn, input)
	_ = conn.CloseWrite()
	return string(replies())
}

func wantReplies(t *testing.T, address, input, want string) {
	t.Helper()
	if got := ask(t, address, input); got != want {
		t.Errorf("%.80q got %.200q, want %.200q", input, got, want)
	}
}

func bulkOf(s string) string { return fmt.Sprintf("$%d\r\n%s\r\n", len(s), s) }

func arrayOf(words ...string) string {
	text := fmt.Sprintf("*%d\r\n", len(words))
	for _, word := range words {
		text += bulkOf(word)
	}
	return text
}

func TestCommands(t *testing.T) {
	address := start(t, 0)
	large := string(testio.Bytes(testMaxValue))
	for _, c := range [][2]string{
		{"", ""},
		{arrayOf("PING") + arrayOf("ping", "hi") + arrayOf("EcHo", ""), "+PONG\r\n" + bulkOf("hi") + bulkOf("")},
		{arrayOf("SET", "k\r\n", large) + arrayOf("GET", "k\r\n"), "+OK\r\n" + bulkOf(large)},
		{arrayOf("GET", "k\r\n") + arrayOf("DEL", "k\r\n", "k\r\n", "") + arrayOf("GET", "k\r\n"), bulkOf(large) + ":1\r\n$-1\r\n"},
		{arrayOf("ECHO", large), bulkOf(large)},
		{arrayOf("SET", "", "") + arrayOf("GET", ""), "+OK\r\n" + bulkOf("")},
		{"\ufeffset a 1\n\r\n  GET\ta \r\n*0\r\n*-1\r\nping\n", "+OK\r\n" + bulkOf("1") + "+PONG\r\n"},
		{`set "a b" "\x41\n\"\xZ"` + "\nget 'a b'\n" + `echo 'it\'s \n'` + "\n", "+OK\r\n" + bulkOf("A\n\"xZ") + bulkOf(`it's \n`)},
		{arrayOf("CONFIG", "GET", "save") + "PING\n", "-ERR unknown command \"CONFIG\"\r\n+PONG\r\n"},
		{arrayOf("a\r\n+OK"), `-ERR unknown command "a\r\n+OK"` + "\r\n"},
		{"GET\n" + arrayOf("SET", "a", "2", "NX") + "GET a\n", "-ERR wrong number of arguments for 'get' command\r\n" +
			"-ERR wrong number of arguments for 'set' command\r\n" + bulkOf("1")},
	} {
		wantReplies(t, address, c[0], c[1])
	}
}

func TestBadInputGetsAnErrorAndHarmsNobodyElse(t *testing.T) {
	address := start(t, 0)
	other := dial(t, address)
	wantReplies(t, address, "SET k kept\n", "+OK\r\n")
	for input, want := range map[string]string{
		"*x\r\n":                        "not a count",
		"*99999999\r\n":                 "not a count",
		"*1\r\n:1\r\n":                  "not '$' and a length",
		"*1\r\n$-1\r\n":                 "not '$' and a length",
		"*1\r\n$2\r\nPING\r\n":          "does not end",
		"*1\r\n$2000000\r\n":            "longer than",
		"*2\r\n$3\r\nGET\r\n":           "middle of a command",
		"SET k cut":                     "middle of a command",
		"SET k \"open\n":                "unbalanced quotes",
		"SET k 'a'b\n":                  "unbalanced quotes",
		"POST / HTTP/1.1\nDEL k\n":      "not an HTTP server",
		arrayOf("SET", "k", "cut")[:26]: "middle of a command",
		strings.Repeat("x", 1<<20):      "a line is longer",
		arrayOf("SET", "k", strings.Repeat("x", 8*testMaxValue)): "past the limit",
	} {
		got := ask(t, address, "PING\n"+input)
		if !strings.HasPrefix(got, "+PONG\r\n-ERR Protocol error: ") || !strings.Contains(got, want) || strings.Count(got, "\n") != 2 {
			t.Errorf("%.40q got %q, want an error with %q", input, got, want)
		}
	}
	_, _ = io.WriteString(other, "GET k\n")
	_ = other.CloseWrite()
	if got, _ := io.ReadAll(other); string(got) != bulkOf("kept") {
		t.Errorf("the other client got %q", got)
	}
}

func TestSpentBudgetRefusesOnlyNewValues(t *testing.T) {
	address := start(t, 1<<20)
	value := strings.Repeat("v", 700_000)
	replies := ask(t, address, arrayOf("SET", "a", value)+arrayOf("SET", "b", value)+"GET a\nDEL a\n")
	if want := "+OK\r\n-OOM the server's budget has no room for this value\r\n" + bulkOf(value) + ":1\r\n"; replies != want {
		t.Errorf("replies %.100q", replies)
	}
	wantReplies(t, address, arrayOf("SET", "b", value), "+OK\r\n")
}

func TestBudgetBoundsValuesOfEverySize(t *testing.T) {
	const budget = 256 << 10
	for _, size := range []int{20, 200, 3000, 10_000} {
		var sets strings.Builder
		for i := range 2 * budget / size {
			if value := strings.Repeat("v", size); i%2 == 0 {
				sets.WriteString(arrayOf("SET", fmt.Sprint(i), value))
			} else {
				fmt.Fprintln(&sets, "SET", i, value)
			}
		}
		if stored := size * strings.Count(ask(t, start(t, budget), sets.String()), "+OK"); stored > budget || stored < budget/8 {
			t.Errorf("%d bytes stored in values of %d", stored, size)
		}
	}
}

func TestSmallAndLargeValuesShareTheBudget(t *testing.T) {
	const budget, size = 1 << 20, 400
	var input strings.Builder
	input.WriteString(arrayOf("SET", "large", strings.Repeat("v", budget/2)))
	for i := range budget / size {
		input.WriteString(arrayOf("SET", fmt.Sprint(i), strings.Repeat("v", size)))
	}
	address := start(t, budget)
	if stored, want := strings.Count(ask(t, address, input.String()), "+OK"), 1+budget/2/size; stored != want {
		t.Errorf("%d values were stored, not %d", stored, want)
	}
	refused, small, large := "-"+noRoom+"\r\n", strings.Repeat("w", size), strings.Repeat("w", minShared)
	for _, c := range [][2]string{
		{arrayOf("SET", "new", small) + arrayOf("SET", "new", large) + "GET new\n", refused + refused + "$-1\r\n"},
		{arrayOf("SET", "0", small) + arrayOf("SET", "0", small+small) + "GET 0\n", "+OK\r\n" + refused + bulkOf(small)},
		{"DEL 0\n" + arrayOf("SET", "new", small), ":1\r\n+OK\r\n"},
		{"SET large x\n" + arrayOf("SET", "0", large) + "GET large\n", "+OK\r\n+OK\r\n" + bulkOf("x")},
	} {
		wantReplies(t, address, c[0], c[1])
	}
}

func TestEchoNeedsNoBudget(t *testing.T) {
	wantReplies(t, start(t, 1), arrayOf("ECHO", "hi")+"PING hi\n", bulkOf("hi")+bulkOf("hi"))
}

func TestReplyIsNotHeldBackByHalfARequest(t *testing.T) {
	conn := dial(t, start(t, 0))
	_, _ = io.WriteString(conn, "PING\r\n*2\r\n$4\r\nEC")
	got := make([]byte, len("+PONG\r\n"))
	if _, err := io.ReadFull(conn, got); err != nil || string(got) != "+PONG\r\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestValueStaysWholeWhileOthersReplaceIt(t *testing.T) {
	address := start(t, 0)
	const size, gets = 30_000, 50
	var clients sync.WaitGroup
	for _, letter := range "abcd" {
		clients.Go(func() {
			replies := ask(t, address, strings.Repeat(arrayOf("SET", "k", strings.Repeat(string(letter), size))+"GET k\n", gets))
			values := strings.Split(replies, "+OK\r\n")[1:]
			for _, value := range values {
				if value != bulkOf(strings.Repeat(value[10:11], size)) {
					t.Errorf("a torn value: %.40q", value)
				}
			}
			if len(values) != gets {
				t.Errorf("%d replies", len(values))
			}
		})
	}
	clients.Wait()
}

func TestClientMaySendAllBeforeItReads(t *testing.T) {
	conn := dial(t, start(t, 0))
	var want strings.Builder
	for i := range 3000 { // which is more than the sockets' buffers hold, either way
		text := fmt.Sprint(i, strings.Repeat("x", 10_000))
		want.WriteString(bulkOf(text))
		if _, err := io.WriteString(conn, arrayOf("ECHO", text)); err != nil {
			t.Fatal(i, err)
		}
	}
	_ = conn.CloseWrite()
	if got, err := io.ReadAll(conn); err != nil || string(got) != want.String() {
		t.Errorf("%d bytes of %d, and %v", len(got), want.Len(), err)
	}
}

func TestPastTheLimitOfRepliesOnlyAClientThatReadsIsKept(t *testing.T) {
	address, value := start(t, 0), strings.Repeat("x", testMaxValue)
	gets := strings.Repeat(arrayOf("GET", "k"), 100)
	if got := ask(t, address, arrayOf("SET", "k", value)+gets); len(got) != len("+OK\r\n")+100*len(bulkOf(value)) {
		t.Errorf("a client that reads got %d bytes", len(got))
	}
	conn := dial(t, address)
	var err error
	for err == nil {
		_, err = io.WriteString(conn, gets)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("a client that does not read is not closed")
	}
}
