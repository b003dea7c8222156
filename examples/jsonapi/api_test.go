package main

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

func TestMain(m *testing.M) { testio.Main(m, main) }

type reply struct {
	status       int
	Error        string
	Items, Worth float64
	Bytes        int
	CRC32        uint32
	Records      []struct {
		ID       int
		Name     string
		Price    float64
		Created  time.Time
		Tags     []string
		Supplier struct{ Address struct{ City string } }
		Stock    []struct{ Count int }
	}
}

func call(t *testing.T, method, url string, body io.Reader) (r reply) {
	req, _ := http.NewRequestWithContext(t.Context(), method, url, body)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Error(err)
		return r
	}
	defer func() { _ = resp.Body.Close() }()
	text, _ := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		r.Error = string(text)
	} else if err := json.Unmarshal(text, &r); err != nil || resp.Header.Get("Content-Type") != "application/json" {
		t.Errorf("the reply is not JSON: %v", err)
	}
	r.status = resp.StatusCode
	return r
}

func (r reply) answers(size int, sum uint32) bool {
	return r.status == http.StatusOK && r.Bytes == size && r.CRC32 == sum && len(r.Records) == 100 &&
		fmt.Sprint(r.Records[99]) == `{99 Nuts & bolts, 99" 49.75 2026-04-10 12:00:00 +0000 UTC [steel DIY] {{Leeds}} [{693} {3}]}`
}

func TestEachRequestGetsItsAnswerOrItsCause(t *testing.T) {
	address, _ := testio.Serve(t, "-max-body", "1000")
	url := "http://" + address
	for _, body := range []string{"{}", "\ufeff[1,\r\n2]\r\n", strings.Repeat("1", 1000)} {
		if r := call(t, "POST", url, strings.NewReader(body)); !r.answers(len(body), crc32.ChecksumIEEE([]byte(body))) {
			t.Errorf("%.20q got %d %q", body, r.status, r.Error)
		}
	}
	long := strings.Repeat("1", 1001)
	for _, c := range []struct {
		method string
		body   io.Reader
		status int
		cause  string
	}{
		{"POST", strings.NewReader(long), 413, "limit of 1000"},
		{"POST", &testio.Stream{Data: []byte(long)}, 413, "limit of 1000"},
		{"POST", strings.NewReader(`{"a":<}`), 400, "invalid character '<'"},
		{"POST", nil, 400, "unexpected end"},
		{"GET", nil, 405, "Not Allowed"},
	} {
		if r := call(t, c.method, url, c.body); r.status != c.status || !strings.Contains(r.Error, c.cause) {
			t.Errorf("got %d %q, want %d with %q", r.status, r.Error, c.status, c.cause)
		}
	}
}

func TestRecordsAreValuedOrRefused(t *testing.T) {
	address, _ := testio.Serve(t)
	for body, want := range map[string]string{
		`[{"price":1.5,"stock":[{"count":2},{"count":4}]}]`: "200 6 9 ",
		`[{"price":"low"}]`:                       `400 0 0 the body has a string at offset`,
		`[{"price":1e308,"stock":[{"count":9}]}]`: "422 0 0 the worth",
	} {
		r := call(t, "POST", "http://"+address+"/records", strings.NewReader(body))
		if got := fmt.Sprint(r.status, r.Items, r.Worth, " ", r.Error); !strings.HasPrefix(got, want) {
			t.Errorf("%s got %q", body, got)
		}
	}
}

func TestFloodStaysWithinTheBudget(t *testing.T) {
	const clients, size, budget = 60, 1 << 20, 6 << 20
	pool := poolio.NewPool(poolio.PoolConfig{Reserve: 16, Budget: budget, Checked: true})
	server := httptest.NewServer(newAPI(pool, 2*size))
	defer server.Close()
	spaces := strings.Repeat(" ", size)
	before := testio.LiveHeap()

	// Each client holds back its last bytes until all have sent the rest, which is ten budgets.
	var sent, flood sync.WaitGroup
	var accepted, refused atomic.Int64
	finish := make(chan struct{})
	sent.Add(clients)
	send := func(client int, pause func()) {
		end := fmt.Sprint(client)
		r := call(t, "POST", server.URL, io.MultiReader(strings.NewReader(spaces), testio.ReaderFunc(func(p []byte) (int, error) {
			pause()
			return copy(p, end), io.EOF
		})))
		switch {
		case r.answers(size+len(end), crc32.ChecksumIEEE([]byte(spaces+end))):
			accepted.Add(1)
		case r.status == http.StatusServiceUnavailable && strings.Contains(r.Error, "budget"):
			refused.Add(1)
		default:
			t.Errorf("client %d got %d %q", client, r.status, r.Error)
		}
	}
	for client := range clients {
		flood.Go(func() {
			paused := sync.OnceFunc(sent.Done)
			send(client, func() { paused(); <-finish })
			paused() // if it was refused first
			<-finish
			send(client, func() {})
		})
	}
	sent.Wait()
	const perConnection = 100 << 10 // net/http's own buffers, at both ends
	// What is allocated during a collection counts as live, so wait for the last bytes in the sockets to be read.
	for end := time.Now().Add(10 * time.Second); time.Now().Before(end); time.Sleep(time.Millisecond) {
		if pool.Stats().Refused >= clients-budget/size && testio.LiveHeap()-before <= budget+clients*perConnection {
			break
		}
	}
	if grown := testio.LiveHeap() - before; grown > budget+clients*perConnection || pool.Stats().InUse > budget {
		t.Errorf("the heap grew by %d bytes, and %d are in use", grown, pool.Stats().InUse)
	}
	close(finish)
	flood.Wait()
	server.Close()
	if err := pool.Check(); err != nil || accepted.Load() == 0 || refused.Load() < clients/2 {
		t.Errorf("%d accepted, %d refused, %v", accepted.Load(), refused.Load(), err)
	}
}
