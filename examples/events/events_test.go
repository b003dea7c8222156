package main

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/sse"
)

func TestMain(m *testing.M) { testio.Main(m, main) }

func usual() config {
	return config{events: sse.Config{MaxLag: 8 << 20, Heartbeat: time.Hour, Timeout: time.Hour}, maxMessage: 64 << 10}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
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
		config := usual()
		config.maxMessage, config.origin = 5, c.allowed
		events := sse.New(config.events)
		handler, err := newHandler(config, events)
		must(t, err)
		w, r := httptest.NewRecorder(), httptest.NewRequest(c.method, "/", strings.NewReader(c.body))
		r.Header.Set("Origin", c.from)
		handler.ServeHTTP(w, r)
		published := events.Stats().Published == 1
		if w.Code != c.status || w.Header().Get("Access-Control-Allow-Origin") != c.allowed || published != (c.method == "POST" && w.Code == 200) {
			t.Errorf("%+v: %d %q %v, published: %v", c, w.Code, w.Body, w.Header(), published)
		}
		_ = events.Close()
	}
}

func TestBadFlags(t *testing.T) {
	for flag, spoil := range map[string]func(*config){
		"-key":         func(c *config) { c.cert = "alone" },
		"-cert":        func(c *config) { c.cert, c.key = "missing", "missing" },
		"-delay":       func(c *config) { c.events.MaxDelay = -1 },
		"-history":     func(c *config) { c.events.History = -1 },
		"-max-lag":     func(c *config) { c.events.MaxLag = 0 },
		"-max-message": func(c *config) { c.maxMessage = 0 },
		"-heartbeat":   func(c *config) { c.events.Heartbeat = 0 },
		"-timeout":     func(c *config) { c.events.Timeout = 25 * time.Hour },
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

// A site is the program, and a client of it.
type site struct {
	t      *testing.T
	url    string
	client *http.Client
}

func (s site) do(method, query, body string) io.Reader {
	r, _ := http.NewRequestWithContext(s.t.Context(), method, s.url+"/?"+query, strings.NewReader(body))
	resp, err := s.client.Do(r) //nolint:bodyclose // the end of the test's context does
	must(s.t, err)
	return resp.Body
}

func (s site) post(query, text string) (id string) {
	_, _ = fmt.Fscan(s.do("POST", query, text), &id)
	return id
}

// get subscribes, and returns a function that checks the next event.
func (s site) get(query string) func(kind, id, data string) {
	next, stop := iter.Pull2(sse.Read(s.do("GET", query, "")))
	s.t.Cleanup(stop)
	return func(kind, id, data string) {
		s.t.Helper()
		if e, err, _ := next(); e.Type != kind || e.ID != id || string(e.Data) != data {
			s.t.Fatalf("got %s %s %q and %v, want %s %s %q", e.Type, e.ID, e.Data, err, kind, id, data)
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
	s := site{t, "http://" + address, &http.Client{Transport: &http.Transport{}}}
	plain, rooms := s.get(""), s.get("topic=a&topic=%C3%A9")
	s.post("topic=other", "for nobody")
	inRoom, before := s.post("topic=%C3%A9", "in a room"), s.post("", "before")
	plain("message", before, "before")
	rooms("message", inRoom, "in a room")
	s.get("lastEventId="+inRoom)("message", before, "before")
	stop()

	address, _ = testio.Serve(t, "-cert", certFile, "-key", keyFile, "-delay", "1ms")
	s.url = "https://" + address
	s.client.Transport = &http.Transport{TLSClientConfig: clientTLS, Protocols: new(http.Protocols)}
	s.client.Transport.(*http.Transport).Protocols.SetHTTP2(true)
	defer s.client.CloseIdleConnections()
	var latest string
	for range 5 { // so that the old number is one of this server's too
		latest = s.post("", "would pass for the next")
	}
	resumed := s.get("lastEventId=" + before)
	resumed("gone", latest, "events may have been missed")
	resumed("message", s.post("", "after"), "after")
}
