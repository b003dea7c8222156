package sse_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/pooliotest"
	"github.com/poolio/poolio/sse"
)

func usual() sse.Config {
	return sse.Config{History: 1 << 20, Heartbeat: time.Hour, Timeout: time.Hour}
}

var protocols = []string{"HTTP1", "TLS", "HTTP2"}

// A site is a server, and a client of it.
type site struct {
	*sse.Server
	t      *testing.T
	url    string
	client *http.Client
	ends   chan error // of Serve
	wrap   func(http.ResponseWriter) http.ResponseWriter
}

// start serves on a network in memory, for a synctest bubble.
func start(t *testing.T, protocol string, c sse.Config) (*site, *network) {
	c.Pool = pooliotest.NewPool(t)
	s := &site{Server: sse.New(c), t: t, ends: make(chan error, 100)}
	s.wrap = func(w http.ResponseWriter) http.ResponseWriter { return w }
	network := serveInMemory(t, &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			s.ends <- s.Serve(s.wrap(w), r, r.URL.Query()["topic"]...)
		}),
		ReadTimeout: time.Second, WriteTimeout: time.Second, HTTP2: &http.HTTP2Config{WriteByteTimeout: c.Timeout},
	}, protocol)
	s.url, s.client = network.URL, network.Client
	t.Cleanup(func() { _ = s.Close() })
	return s, network
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *site) post(text string) event { return s.postTo("", text) }

func (s *site) postTo(topic, text string) event {
	id, err := s.Publish(topic, "", []byte(text))
	must(s.t, err)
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

func (s *site) get(lastID string, topics ...string) *source {
	r, _ := http.NewRequestWithContext(s.t.Context(), "GET", s.url+"?"+url.Values{"topic": append(topics, "")}.Encode(), nil)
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
		c.History, c.MaxDelay = 1000, time.Second
		s, _ := start(t, "HTTP1", c)
		early := s.get("")
		if _, ok := early.block(); ok {
			t.Fatal("the opening is an event")
		}
		one, two := s.post("one"), s.post("two")
		s.get(early.lastID).want(one, two)
		s.get(one.id).want(two)
		prefix := strings.TrimSuffix(one.id, "1")
		for _, id := range []string{"AAAAAAAAAAAA-1", "1", prefix + "3", prefix + "-1", prefix, one.id + "x"} {
			s.get(id).want(gone(two.id))
		}

		s.post(strings.Repeat("x", 600))
		s.post(strings.Repeat("y", 600))
		last := s.post(strings.Repeat("z", 600))
		tooLate, inTime := s.get(two.id), s.get(last.id)
		fresh := s.post("fresh")
		tooLate.want(gone(last.id), fresh)
		inTime.want(fresh)
	})
}

func TestWhatCouldForgeAFieldIsRefused(t *testing.T) {
	s := sse.New(sse.Config{})
	for _, c := range [][2]string{{"a\nid: 1", ""}, {"a\r", ""}, {"gone", ""}, {"\xff", ""}, {"", "\xff"}} {
		if _, err := s.Publish("", c[0], []byte(c[1])); err == nil {
			t.Errorf("%q is published", c)
		}
	}
	if _, err := s.PublishJSON("", "", func() {}); err == nil || s.Stats().Published > 0 {
		t.Errorf("%v, and %+v", err, s.Stats())
	}
	_ = s.Close()
	if _, err := s.Publish("", "", nil); !errors.Is(err, poolio.ErrReleased) {
		t.Error(err)
	}
}

func TestIDsOfConcurrentPublishers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const publishers, each = 8, 200
		s, _ := start(t, "HTTP1", usual())
		source := s.get("", "0", "1")
		var texts sync.Map
		var all sync.WaitGroup
		for p := range publishers {
			all.Go(func() {
				for i := range each {
					id, _ := s.PublishJSON(fmt.Sprint(p%2), " é", []int{p, i})
					texts.Store(id, fmt.Sprintf("[%d,%d]", p, i))
				}
			})
		}
		all.Wait()
		source.block()
		prefix := strings.TrimSuffix(source.lastID, "0")
		for n := range publishers * each {
			text, _ := texts.Load(fmt.Sprint(prefix, n+1))
			source.want(event{" é", fmt.Sprint(prefix, n+1), fmt.Sprint(text)})
		}
	})
}

func TestAQuietStreamOutlivesTheTimeouts(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, protocol string) {
		c := usual()
		c.Heartbeat, c.Timeout = time.Minute, time.Second
		s, _ := start(t, protocol, c)
		source := s.get("")
		time.Sleep(10*time.Minute + 30*time.Second)
		source.want(s.post("still here"))
		if source.comments != 10 {
			t.Errorf("%d heartbeats, want 10", source.comments)
		}
	})
}

func TestBusyTopicNeverMakesAQuietClientMissAnything(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := start(t, "HTTP1", sse.Config{History: 1000, MaxLag: 1000, MaxDelay: 2 * time.Minute, Heartbeat: time.Minute, Timeout: time.Hour})
		quiet := s.get("")
		quiet.block()
		var busy event
		for range 1000 {
			busy = s.postTo("busy", "noise")
		}
		time.Sleep(3 * time.Minute)
		held := s.post("held back past a heartbeat")
		if _, ok := quiet.block(); ok || quiet.lastID != busy.id {
			t.Fatalf("a heartbeat has left the id at %s", quiet.lastID)
		}
		s.get(quiet.lastID).want(held)
		for _, ok := quiet.block(); !ok; _, ok = quiet.block() {
			if quiet.lastID != busy.id {
				t.Fatalf("the id has become %s before its event came", quiet.lastID)
			}
		}
		if quiet.lastID != held.id {
			t.Errorf("the event has the id %s, want %s", quiet.lastID, held.id)
		}
	})
}

func TestAStalledClientIsFreed(t *testing.T) {
	for _, c := range []struct {
		name     string
		messages int
		fullLink bool // or else the client only leaves the body unread
		want     error
	}{
		{"past the lag", 40, true, fanout.ErrSlow}, {"within the lag", 5, true, os.ErrDeadlineExceeded},
		{"body unread", 40, false, fanout.ErrSlow}, {"body unread, within the lag", 8, false, os.ErrDeadlineExceeded},
	} {
		t.Run(c.name, func(t *testing.T) {
			onEachProtocol(t, func(t *testing.T, protocol string) {
				s, network := start(t, protocol, sse.Config{MaxLag: 1 << 20, Heartbeat: time.Hour, Timeout: time.Minute})
				s.get("")
				if c.fullLink {
					network.Stall()
				}
				began, most := time.Now(), 2*time.Minute
				for range c.messages {
					s.post(strings.Repeat("x", 64<<10))
					synctest.Wait()
				}
				if c.want == fanout.ErrSlow && (!c.fullLink || protocol != "HTTP2") {
					most = 0
				}
				if err := <-s.ends; !errors.Is(err, c.want) || time.Since(began) > most+6*time.Second || s.Stats().Subscribers != 0 { // TLS takes up to five to close
					t.Errorf("%v after %v, and %+v", err, time.Since(began), s.Stats())
				}
			})
		})
	}
}

func TestServeEndsCleanlyWhenTheClientLeavesOrTheServerCloses(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, protocol string) {
		s, _ := start(t, protocol, usual())
		ctx, leave := context.WithCancel(t.Context())
		r, _ := http.NewRequestWithContext(ctx, "GET", s.url, nil)
		_, err := s.client.Do(r) //nolint:bodyclose // leaving does
		must(t, err)
		leave()
		must(t, <-s.ends)

		staying := s.get("")
		last := s.post("last")
		_ = s.Close()
		must(t, <-s.ends)
		staying.want(last)
		if _, err := staying.lines.ReadByte(); err != io.EOF {
			t.Error(err)
		}
	})
}

func TestWriterThatCannotFlushIsNamed(t *testing.T) {
	w := httptest.NewRecorder()
	err := sse.New(sse.Config{}).Serve(struct{ http.ResponseWriter }{w}, httptest.NewRequest("GET", "/", nil), "")
	if !errors.Is(err, http.ErrNotSupported) || w.Code != http.StatusInternalServerError {
		t.Error(w.Code, err)
	}
}

func TestLongEventReachesASlowButSteadyClient(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, protocol string) {
		s, _ := start(t, protocol, sse.Config{Heartbeat: time.Hour, Timeout: time.Minute})
		client := s.get("")
		const size = 7 << 20
		s.post(strings.Repeat("x", size))
		for got := 0; got < size; got += 128 << 10 {
			time.Sleep(20 * time.Second)
			_, err := client.lines.Discard(128 << 10)
			must(t, err)
		}
	})
}

// A recorder is a middleware's writer with Flush, which has no error to return.
type recorder struct{ http.ResponseWriter }

func (r recorder) Flush() { r.ResponseWriter.(http.Flusher).Flush() }

// A holder is one that writes only when it is flushed, as a compressor may.
type holder struct {
	http.ResponseWriter
	held []byte
}

func (h *holder) Unwrap() http.ResponseWriter { return h.ResponseWriter }

func (h *holder) Write(p []byte) (int, error) {
	h.held = append(h.held, p...)
	return len(p), nil
}

func (h *holder) Flush() {
	_, _ = h.ResponseWriter.Write(h.held)
	h.held = nil
	h.ResponseWriter.(http.Flusher).Flush()
}

func TestTimeoutIsReportedBehindAMiddleware(t *testing.T) {
	for name, wrap := range map[string]func(http.ResponseWriter) http.ResponseWriter{
		"no Unwrap": func(w http.ResponseWriter) http.ResponseWriter { return recorder{w} },
		"buffering": func(w http.ResponseWriter) http.ResponseWriter { return &holder{ResponseWriter: w} },
	} {
		t.Run(name, func(t *testing.T) {
			onEachProtocol(t, func(t *testing.T, protocol string) {
				s, _ := start(t, protocol, usual())
				s.wrap = wrap
				s.get("")
				s.post(strings.Repeat("x", 6<<20))
				if err := <-s.ends; !errors.Is(err, os.ErrDeadlineExceeded) {
					t.Error(err)
				}
			})
		})
	}
}

func TestSpentBudgetRefusesNoEvent(t *testing.T) {
	pool := poolio.NewPool(poolio.PoolConfig{Budget: 10_000, Checked: true})
	s := sse.New(sse.Config{Pool: pool})
	for range 100 {
		_, err := s.Publish("", "", make([]byte, 1000))
		must(t, err)
	}
	_ = s.Close()
	must(t, pool.Check())
}
