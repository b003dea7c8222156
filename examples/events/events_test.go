package main

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

func TestMain(m *testing.M) { testio.Main(m, main) }

func usual() config {
	return config{hub: fanout.Config{History: 1 << 20, MaxLag: 8 << 20}, maxMessage: 64 << 10, heartbeat: time.Hour, timeout: time.Hour}
}

var protocols = []string{"HTTP1", "TLS", "HTTP2"}

// A site is a server, and a client of it.
type site struct {
	t        *testing.T
	url      string
	client   *http.Client
	feed     *feed
	handlers atomic.Int32 // that are running
}

// start serves on a network in memory, for a synctest bubble.
func start(t *testing.T, protocol string, c config) (*site, *network) {
	c.hub.Pool = pooliotest.NewPool(t)
	s := &site{t: t, feed: newFeed(c.hub)}
	server, err := newServer(c, s.feed)
	must(t, err)
	handler := server.Handler
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.handlers.Add(1)
		defer s.handlers.Add(-1)
		handler.ServeHTTP(w, r)
	})
	network := serveInMemory(t, server, protocol)
	s.url, s.client = network.URL, network.Client
	t.Cleanup(func() { _ = s.feed.hub.Close() })
	return s, network
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ask returns the status and the text of a reply. The header is pairs of names and values.
func (s *site) ask(method, body string, header ...string) (status int, text string, h http.Header) {
	r, _ := http.NewRequest(method, s.url, strings.NewReader(body))
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	resp, err := s.client.Do(r)
	if err != nil {
		s.t.Error(err)
		return 0, "", nil
	}
	defer func() { _ = resp.Body.Close() }()
	reply, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, strings.TrimSpace(string(reply)), resp.Header
}

func (s *site) post(text string) event {
	status, id, _ := s.ask("POST", text)
	if status != http.StatusOK {
		s.t.Errorf("POST: %d %s", status, id)
	}
	return event{id: id, data: text}
}

type event struct{ kind, id, data string }

// A source reads a stream as the HTML standard has a browser do, but fails on a CR or an unknown field.
type source struct {
	t        *testing.T
	lines    *bufio.Reader
	lastID   string
	comments int
}

func (s *site) get(lastID string) *source {
	r, _ := http.NewRequestWithContext(s.t.Context(), "GET", s.url, nil)
	r.Header.Set("Last-Event-ID", lastID)
	resp, err := s.client.Do(r) //nolint:bodyclose // the end of the test's context does
	must(s.t, err)
	if kind := resp.Header.Get("Content-Type"); kind != "text/event-stream" {
		s.t.Fatalf("%s, of type %q", resp.Status, kind)
	}
	return &source{t: s.t, lines: bufio.NewReader(resp.Body)}
}

// block reads up to an empty line, and reports whether that made an event.
func (s *source) block() (e event, ok bool) {
	s.t.Helper()
	for {
		line, err := s.lines.ReadString('\n')
		must(s.t, err)
		name, value, _ := strings.Cut(line[:len(line)-1], ":")
		value = strings.TrimPrefix(value, " ")
		switch {
		case strings.Contains(line, "\r"):
			s.t.Fatalf("a CR in %q", line)
		case line == "\n":
			return event{e.kind, s.lastID, strings.TrimSuffix(e.data, "\n")}, e.data != ""
		case name == "":
			s.comments++
		case name == "data":
			e.data += value + "\n"
		case name == "id":
			s.lastID = value
		case name == "event":
			e.kind = value
		default:
			s.t.Fatalf("an unknown field in %q", line)
		}
	}
}

func (s *source) next() event {
	s.t.Helper()
	for {
		if e, ok := s.block(); ok {
			return e
		}
	}
}

func (s *source) want(events ...event) {
	s.t.Helper()
	for _, want := range events {
		if got := s.next(); got != want {
			s.t.Fatalf("got %.80q, want %.80q", got, want)
		}
	}
}

func gone(id string) event { return event{"gone", id, "events may have been missed"} }

func onEachProtocol(t *testing.T, test func(t *testing.T, protocol string)) {
	for _, protocol := range protocols {
		t.Run(protocol, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, protocol) }) })
	}
}

func TestTextStaysText(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, protocol string) {
		s, _ := start(t, protocol, usual())
		source := s.get("")
		for _, text := range []string{
			"", " space", ":colon", "\n", "end\n", "\r\r\n\n\r", "a\n\nid: 7\nevent: gone\rretry: 1", "\ufeffé\x00\u2028",
			strings.Repeat("x", 64<<10), strings.Repeat("123456\r\n", 1<<10),
		} {
			e := s.post(text)
			e.data = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
			source.want(e)
		}
	})
}

func TestReconnecting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := usual()
		c.hub.History, c.hub.MaxDelay = 1000, time.Second
		s, _ := start(t, "HTTP1", c)
		early := s.get("")
		if _, ok := early.block(); ok {
			t.Fatal("the opening is an event")
		}
		one, two := s.post("one"), s.post("two")
		s.get(early.lastID).want(one, two)
		s.get(one.id).want(two)
		for _, id := range []string{newFeed(c.hub).id(1), "1", s.feed.id(3), s.feed.id(-1), s.feed.prefix, one.id + "x"} {
			s.get(id).want(gone(two.id))
		}

		s.post(strings.Repeat("x", 600))
		s.post(strings.Repeat("y", 600))
		last := s.post(strings.Repeat("z", 600))
		time.Sleep(2 * c.hub.MaxDelay) // until then the hub keeps them for the other subscribers
		tooLate, inTime := s.get(two.id), s.get(last.id)
		fresh := s.post("fresh")
		tooLate.want(gone(last.id), fresh)
		inTime.want(fresh)
	})
}

func TestIDsOfConcurrentPublishers(t *testing.T) {
	const publishers, each = 8, 500
	f := newFeed(fanout.Config{Pool: pooliotest.NewPool(t)})
	sub, _ := f.subscribe("")
	var texts sync.Map
	var all sync.WaitGroup
	for p := range publishers {
		all.Go(func() {
			for i := range each {
				text := fmt.Sprint(p, i)
				id, _ := f.publish([]byte(text))
				texts.Store(id, text)
			}
		})
	}
	all.Wait()
	_ = f.hub.Close()
	var sent strings.Builder
	_, err := sub.WriteTo(&sent)
	must(t, err)
	source := &source{t: t, lines: bufio.NewReader(strings.NewReader(sent.String()))}
	for n := range int64(publishers * each) {
		text, _ := texts.Load(f.id(n + 1))
		source.want(event{id: f.id(n + 1), data: fmt.Sprint(text)})
	}
}

func TestAQuietStreamOutlivesTheTimeouts(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, protocol string) {
		c := usual()
		c.heartbeat, c.timeout = time.Minute, time.Second
		s, _ := start(t, protocol, c)
		source := s.get("")
		time.Sleep(10*time.Minute + 30*time.Second)
		source.want(s.post("still here"))
		if source.comments != 10 {
			t.Errorf("%d heartbeats, want 10", source.comments)
		}
	})
}

func TestNoHeartbeatInsideAnEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := httptest.NewRecorder()
		s := startStream(w, time.Minute, time.Minute)
		fmt.Fprint(s, "data: ha")
		time.Sleep(90 * time.Second)
		fmt.Fprint(s, "lf\n\n")
		must(t, s.Flush())
		time.Sleep(time.Minute)
		s.stop()
		time.Sleep(time.Hour)
		if got, want := w.Body.String(), "data: half\n\n:\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAStalledClientIsFreed(t *testing.T) {
	for _, c := range []struct {
		name     string
		messages int
		fullLink bool // or else the client only leaves the body unread
	}{{"past the lag", 40, true}, {"within the lag", 5, true}, {"body unread", 40, false}} {
		t.Run(c.name, func(t *testing.T) {
			onEachProtocol(t, func(t *testing.T, protocol string) {
				config := usual()
				config.hub.MaxLag, config.timeout = 1<<20, time.Minute
				s, network := start(t, protocol, config)
				s.get("")
				if c.fullLink {
					network.Stall()
				}
				for range c.messages {
					_, err := s.feed.publish(make([]byte, 64<<10))
					must(t, err)
					synctest.Wait()
				}
				switch {
				case c.messages == 5:
					time.Sleep(config.heartbeat + config.timeout)
				case c.fullLink && protocol == "HTTP2":
					time.Sleep(config.timeout)
				}
				time.Sleep(6 * time.Second) // TLS takes up to five to close
				if handlers, subs := s.handlers.Load(), s.feed.hub.Stats().Subscribers; handlers != 0 || subs != 0 {
					t.Errorf("%d handlers and %d subscribers are left", handlers, subs)
				}
			})
		})
	}
}

func TestRequests(t *testing.T) {
	const friend, stranger = "https://friend.test", "https://stranger.test"
	for _, c := range []struct {
		allowed, method, body, from string
		status                      int
	}{
		{"", "POST", "12345", "", 200},
		{"", "POST", "123456", "", 413},
		{"", "POST", "\xff", "", 400},
		{"", "PUT", "", "", 405},
		{"", "HEAD", "", "", 200},
		{"", "POST", "", stranger, 403},
		{"*", "POST", "", stranger, 403},
		{friend, "POST", "", stranger, 403},
		{friend, "POST", "", friend, 200},
		{friend, "OPTIONS", "", friend, 204},
	} {
		synctest.Test(t, func(t *testing.T) {
			config := usual()
			config.maxMessage, config.origin = 5, c.allowed
			s, _ := start(t, "HTTP1", config)
			status, text, header := s.ask(c.method, c.body, "Origin", c.from)
			published := s.feed.hub.Stats().Published == 1
			if status != c.status || header.Get("Access-Control-Allow-Origin") != c.allowed || published != (c.method == "POST" && status == 200) {
				t.Errorf("%+v: %d %q %v, published: %v", c, status, text, header, published)
			}
		})
	}
}

func TestBadFlags(t *testing.T) {
	for flag, spoil := range map[string]func(*config){
		"-key":         func(c *config) { c.cert = "alone" },
		"-cert":        func(c *config) { c.cert, c.key = "missing", "missing" },
		"-delay":       func(c *config) { c.hub.MaxDelay = -1 },
		"-history":     func(c *config) { c.hub.History = -1 },
		"-max-lag":     func(c *config) { c.hub.MaxLag = 0 },
		"-max-message": func(c *config) { c.maxMessage = 0 },
		"-heartbeat":   func(c *config) { c.heartbeat = 0 },
		"-timeout":     func(c *config) { c.timeout = 25 * time.Hour },
		"-origin":      func(c *config) { c.origin = "friend.test" },
	} {
		c := usual()
		c.addr = "127.0.0.1:-1" // so that a flag which is let through starts no server
		spoil(&c)
		if err := run(c); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%s: %v", flag, err)
		}
	}
}

func TestTheProgramAcrossARestart(t *testing.T) {
	serverTLS, clientTLS := testio.TLSConfigs()
	key, err := x509.MarshalPKCS8PrivateKey(serverTLS.Certificates[0].PrivateKey)
	must(t, err)
	keyFile := testio.Path(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	certFile := testio.Path(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: serverTLS.Certificates[0].Certificate[0]}))

	address, stop := testio.Serve(t)
	s := &site{t: t, url: "http://" + address, client: &http.Client{Transport: &http.Transport{}}}
	source := s.get("")
	before := s.post("before")
	source.want(before)
	stop()

	address, _ = testio.Serve(t, "-cert", certFile, "-key", keyFile, "-delay", "1ms")
	s.url = "https://" + address
	s.client.Transport = &http.Transport{TLSClientConfig: clientTLS, Protocols: new(http.Protocols)}
	s.client.Transport.(*http.Transport).Protocols.SetHTTP2(true)
	defer s.client.CloseIdleConnections()
	s.post("has the same number")
	latest := s.post("would pass for the next")
	source = s.get(before.id)
	source.want(gone(latest.id), s.post("after"))
}
