package integration_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	gosse "github.com/tmaxmax/go-sse"

	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/sse"
)

const awkwardData = " é\n\nid: 7\n:end"

func next[T any](t *testing.T, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(time.Minute):
		t.Fatal("nothing has come")
	}
	return v
}

// A roomServer has a page, and a stream whose connections the test can end.
type roomServer struct {
	*httptest.Server
	events  *sse.Server
	streams chan context.CancelFunc // one for each connection
	seen    chan string             // by the client
}

const listener = `<script>
const source = new EventSource("/events");
let reports = Promise.resolve();
for (const type of ["message", "joined", "gone"]) {
	source.addEventListener(type, (e) => reports = reports.then(() => fetch("/seen", {method: "POST", body: [e.type, e.lastEventId, e.data].join("|")})));
}
</script>`

func newRoomServer(t *testing.T) *roomServer {
	s := &roomServer{
		events:  sse.New(sse.Config{History: 10_000, Heartbeat: 20 * time.Millisecond}),
		streams: make(chan context.CancelFunc), seen: make(chan string, 10),
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<!doctype html>"+listener) })
	mux.HandleFunc("POST /seen", func(_ http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		s.seen <- string(text)
	})
	mux.HandleFunc("GET /events", func(w http.ResponseWriter, r *http.Request) {
		ctx, cut := context.WithCancel(r.Context())
		defer cut()
		select {
		case s.streams <- cut:
			_ = s.events.Serve(w, r.WithContext(ctx), "room")
		case <-ctx.Done():
		}
	})
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)
	return s
}

// play takes a client through a reconnection that loses nothing, and then one that comes too late.
func (s *roomServer) play(t *testing.T) {
	publish := func(topic, event, data string) string {
		id, _ := s.events.Publish(topic, event, []byte(data))
		return id
	}
	want := func(parts ...string) {
		t.Helper()
		if got := next(t, s.seen); got != strings.Join(parts, "|") {
			t.Fatalf("the client saw %q, want %q", got, parts)
		}
	}
	awaitSubscribers := func(n int) {
		for end := time.Now().Add(time.Minute); s.events.Stats().Subscribers != n && time.Now().Before(end); {
			time.Sleep(time.Millisecond)
		}
	}
	flood := func() (last string) {
		for range 1000 {
			last = publish("other", "", "noise")
		}
		return last
	}
	cut := next(t, s.streams)
	awaitSubscribers(1)
	want("joined", publish("room", "joined", awkwardData), awkwardData)
	flood()
	time.Sleep(time.Second) // for a heartbeat, which moves the client's id past the flood
	cut()
	awaitSubscribers(0)
	missed := publish("room", "", "while it was away")
	cut = next(t, s.streams)
	want("message", missed, "while it was away")

	cut()
	awaitSubscribers(0)
	last := flood()
	defer next(t, s.streams)()
	want("gone", last, "events may have been missed")
}

func TestChromiumFollowsAStreamThroughReconnections(t *testing.T) {
	if testing.Short() {
		t.Skip("a browser waits three seconds before it reconnects")
	}
	s := newRoomServer(t)
	profile, err := os.MkdirTemp("", "browser") //nolint:usetesting // TempDir fails if it cannot remove everything
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(profile) // in which its helpers may still be writing
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // without which it does not start as root
	}
	browser := testio.Command(t, "chromium", "chromium", append(args, s.URL)...)
	if err := browser.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = browser.Process.Kill(), browser.Wait() }()
	s.play(t)
}

func TestGoSSEFollowsAStreamThroughReconnections(t *testing.T) {
	s := newRoomServer(t)
	r, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/events", http.NoBody)
	conn := (&gosse.Client{Backoff: gosse.Backoff{InitialInterval: time.Millisecond}}).NewConnection(r)
	conn.SubscribeToAll(func(e gosse.Event) {
		if e.Type == "" {
			e.Type = "message"
		}
		if e.Data != "" { // it also dispatches an id alone
			s.seen <- e.Type + "|" + e.LastEventID + "|" + e.Data
		}
	})
	go func() { _ = conn.Connect() }()
	s.play(t)
}

func TestReadFollowsGoSSE(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		session, _ := gosse.Upgrade(w, r)
		first := &gosse.Message{ID: gosse.ID("é1"), Type: gosse.Type("joined"), Retry: time.Second}
		first.AppendComment("a note")
		first.AppendData(awkwardData)
		second := new(gosse.Message)
		second.AppendData("plain")
		_, _, _ = session.Send(first), session.Send(second), session.Flush()
	}))
	defer server.Close()
	resp, err := http.Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	got := ""
	for e, err := range sse.Read(resp.Body) {
		got += fmt.Sprintln(e.Type, e.ID, e.Retry, string(e.Data), err)
	}
	if want := "joined é1 1s " + awkwardData + " <nil>\nmessage é1 1s plain <nil>\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
