package fanout_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/testio"
)

// events serves a hub's messages as server-sent events.
func events(hub *fanout.Hub) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).SetWriteDeadline(time.Time{}) // or WriteTimeout would end the stream
		sub := hub.Subscribe(fanout.Disconnect)
		defer context.AfterFunc(r.Context(), func() { _ = sub.Close() })() // the client has gone
		if _, err := sub.WriteTo(w); err != nil {
			panic(http.ErrAbortHandler) // so that the client does not see a clean end
		}
	}
}

func eventServer(hub *fanout.Hub) *http.Server {
	return &http.Server{
		Handler:      events(hub),
		WriteTimeout: 30 * time.Second,
		// Nothing else frees an HTTP/2 client whose socket is full.
		HTTP2: &http.HTTP2Config{WriteByteTimeout: 30 * time.Second},
	}
}

func ExampleHub() {
	hub := fanout.New(fanout.Config{MaxLag: 1 << 20})
	server := httptest.NewUnstartedServer(nil)
	server.Config = eventServer(hub)
	server.Start()
	defer server.Close()
	resp, err := http.Get(server.URL)
	if err != nil {
		log.Print(err)
		return
	}
	defer func() { _ = resp.Body.Close() }()

	fmt.Fprintf(hub, "data: %d\n\n", 42) // each Write is one message
	_ = hub.Close()
	_, _ = io.Copy(os.Stdout, resp.Body)
	// Output: data: 42
}

func ExampleHub_PublishKey() {
	hub := fanout.New(fanout.Config{})
	header, key := poolio.ViewOf([]byte("header, ")), poolio.ViewOf([]byte("key, "))
	defer header.Release()
	defer key.Release()
	hub.SetHeader(header)
	for _, change := range []string{"old change, ", "new change\n"} {
		_ = hub.PublishKey(key)
		_, _ = io.WriteString(hub, change)
	}

	late := hub.Subscribe(fanout.Skip)
	_ = hub.Close()
	_, _ = late.WriteTo(os.Stdout)
	// Output: header, key, new change
}

func ExampleSubscription_Next() {
	hub := fanout.New(fanout.Config{})
	sub := hub.Subscribe(fanout.Wait)
	go func() {
		_, _ = io.WriteString(hub, "one")
		_, _ = io.WriteString(hub, "two")
		_ = hub.Close()
	}()
	for {
		msg, err := sub.Next(context.Background())
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Println(msg)
		msg.Release()
	}
	// Output:
	// one
	// two
	// EOF
}

func TestEventsOutliveWriteTimeoutAndFreeAStalledClient(t *testing.T) {
	for _, protocol := range []string{"HTTP1", "TLS", "HTTP2"} {
		t.Run(protocol, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				testio.KeepPoolsApart(t)
				hub := fanout.New(fanout.Config{MaxLag: 64 << 10})
				server := eventServer(hub)
				var returned atomic.Bool
				handler := server.Handler
				server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					defer returned.Store(true)
					handler.ServeHTTP(w, r)
				})
				client, stall := serveOnAPipe(t, server, protocol)
				url := "https://poolio.test"
				if protocol == "HTTP1" {
					url = "http://poolio.test"
				}
				resp, err := client.Get(url)
				if err != nil {
					t.Fatal(err)
				}
				defer func() { _ = resp.Body.Close() }()

				time.Sleep(time.Hour)
				fmt.Fprint(hub, "late")
				if _, err := io.ReadFull(resp.Body, make([]byte, 4)); err != nil {
					t.Fatal("after WriteTimeout:", err)
				}

				hangUp := stall()
				defer hangUp()
				for range 16 {
					_, _ = hub.Write(make([]byte, 16<<10))
					synctest.Wait()
				}
				time.Sleep(time.Minute)
				if !returned.Load() {
					t.Error("the handler is still blocked")
				}
			})
		})
	}
}

// serveOnAPipe serves one connection in memory. After stall, the client's end reads no more.
func serveOnAPipe(t *testing.T, server *http.Server, protocol string) (client *http.Client, stall func() (hangUp func())) {
	near, far := net.Pipe()
	conn := &stallingConn{Conn: near, hungUp: make(chan struct{})}
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.DialContext = func(context.Context, string, string) (net.Conn, error) { return conn, nil }
	transport.Protocols.SetHTTP1(protocol != "HTTP2")
	transport.Protocols.SetHTTP2(protocol == "HTTP2")
	l := make(testio.ConnQueue, 1)
	l <- far
	if protocol == "HTTP1" {
		go func() { _ = server.Serve(l) }()
	} else {
		server.TLSConfig, transport.TLSClientConfig = testio.TLSConfigs()
		go func() { _ = server.ServeTLS(l, "", "") }()
	}
	t.Cleanup(func() {
		_, _ = near.Close(), server.Close()
		time.Sleep(time.Minute) // for what lingers after a connection's end
	})
	return &http.Client{Transport: transport}, func() func() {
		conn.stalled.Store(true)
		return func() {
			_ = near.Close()
			close(conn.hungUp)
		}
	}
}

type stallingConn struct {
	net.Conn
	stalled atomic.Bool
	hungUp  chan struct{}
}

func (c *stallingConn) Read(p []byte) (int, error) {
	if c.stalled.Load() {
		<-c.hungUp
	}
	return c.Conn.Read(p)
}
