package main

import (
	"bufio"
	"crypto/tls"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard)
	testio.Main(m, main)
}

type protocol struct {
	major int
	tls   bool
}

func eachProtocol(t *testing.T, test func(*testing.T, protocol)) {
	for _, p := range []protocol{{1, false}, {1, true}, {2, false}, {2, true}} {
		t.Run(fmt.Sprintf("HTTP%d,TLS=%t", p.major, p.tls), func(t *testing.T) { test(t, p) })
	}
}

// A rig is a client, a gateway on a checked pool, and an upstream. At its end nothing may be left in the
// pool or on disk.
type rig struct {
	config
	protocol
	address, behind string
	client          *http.Client
	transport       *http.Transport // from the gateway to the upstream
	seen            atomic.Int64    // requests that reached the upstream
	active          atomic.Int64    // requests in the gateway
}

func configOf(t *testing.T, args ...string) (c config) {
	flags := flag.NewFlagSet("gateway", flag.ContinueOnError)
	c.define(flags)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return c
}

func newRig(t *testing.T, p protocol, upstream http.HandlerFunc, args ...string) *rig {
	return newRigBefore(t, p, 1, upstream, args...)
}

// newRigBefore has an upstream that speaks only the given version of HTTP.
func newRigBefore(t *testing.T, p protocol, major int, upstream http.HandlerFunc, args ...string) *rig {
	g := &rig{protocol: p, transport: newTransport()}
	behind := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.seen.Add(1)
		upstream(w, r)
	}))
	behind.Config.Protocols = new(http.Protocols)
	behind.Config.Protocols.SetHTTP1(major == 1)
	behind.Config.Protocols.SetUnencryptedHTTP2(major == 2)
	behind.Start()
	g.behind = behind.Listener.Addr().String()
	t.Cleanup(behind.Close)
	dir := t.TempDir()
	g.config = configOf(t, append([]string{"-upstream", behind.URL, "-dir", dir, "-pause", "0"}, args...)...)
	target, err := g.check()
	if err != nil {
		t.Fatal(err)
	}
	g.spool.Pool = poolio.NewPool(poolio.PoolConfig{Budget: g.budget, Checked: true})
	gateway := newGateway(g.config, target, g.transport)
	server := newServer(g.config, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.active.Add(1)
		defer g.active.Add(-1)
		gateway.ServeHTTP(w, r)
	}))
	server.ReadHeaderTimeout = time.Minute // for a hundred handshakes on a loaded machine
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	front := &http.Transport{Protocols: new(http.Protocols)}
	front.Protocols.SetHTTP1(p.major == 1)
	front.Protocols.SetHTTP2(p.major == 2 && p.tls)
	front.Protocols.SetUnencryptedHTTP2(p.major == 2 && !p.tls)
	g.address, g.client = l.Addr().String(), &http.Client{Transport: front, Timeout: 2 * time.Minute}
	if p.tls {
		server.TLSConfig, front.TLSClientConfig = testio.TLSConfigs()
		go func() { _ = server.ServeTLS(l, "", "") }()
	} else {
		go func() { _ = server.Serve(l) }()
	}
	t.Cleanup(func() {
		front.CloseIdleConnections()
		_ = server.Close()
		await(t, "everything to be released", func() bool {
			return g.active.Load() == 0 && g.spool.Pool.Stats().InUse == 0 && filesIn(dir) == 0
		})
		if err := g.spool.Pool.Check(); err != nil {
			t.Error(err)
		}
	})
	return g
}

func (g *rig) url() string {
	if g.tls {
		return "https://" + g.address
	}
	return "http://" + g.address
}

// post returns the reply's status and text, or the error's. A size of -1 is not declared.
func (g *rig) post(t *testing.T, body io.Reader, size int) string {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, g.url(), body)
	if err != nil {
		return err.Error()
	}
	req.ContentLength = int64(size)
	return g.do(req)
}

func (g *rig) do(req *http.Request) string {
	resp, err := g.client.Do(req)
	if err != nil {
		return err.Error()
	}
	if resp.ProtoMajor != g.major {
		_ = resp.Body.Close()
		return "the wrong protocol: " + resp.Proto
	}
	return textOf(resp)
}

func textOf(resp *http.Response) string {
	defer func() { _ = resp.Body.Close() }()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%d %s", resp.StatusCode, text)
}

// postByHand sends the rest of an HTTP/1.1 request's header and what follows, and only then reads. Go's
// client cannot be made to: it may report a failed write in place of a reply that has come.
func (g *rig) postByHand(t *testing.T, rest string, thenEnd bool) string {
	conn, err := net.Dial("tcp", g.address)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	if g.tls {
		conn = tls.Client(conn, g.client.Transport.(*http.Transport).TLSClientConfig)
	}
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	if _, err := io.WriteString(conn, "POST / HTTP/1.1\r\nHost: gateway\r\n"+rest); err != nil {
		return err.Error()
	}
	if thenEnd {
		_ = conn.(interface{ CloseWrite() error }).CloseWrite()
	}
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // textOf closes it
	if err != nil {
		return err.Error()
	}
	return textOf(resp)
}

// digest is an upstream that answers with the declared length and the checksum of the body.
func digest(w http.ResponseWriter, r *http.Request) {
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, r.Body)
	fmt.Fprint(w, r.ContentLength, sum.Sum32(), err)
}

func digestOf(body []byte) string {
	return fmt.Sprintf("200 %d %d <nil>", len(body), crc32.ChecksumIEEE(body))
}

// filesIn counts the files in dir, and on Linux those that are open there with no name.
func filesIn(dir string) int {
	named, _ := os.ReadDir(dir)
	n := len(named)
	open, _ := filepath.Glob("/proc/self/fd/*")
	for _, fd := range open {
		if target, _ := os.Readlink(fd); strings.HasPrefix(target, dir+"/") {
			n++
		}
	}
	return n
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Errorf("waited in vain for %s", what)
			return
		}
	}
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
