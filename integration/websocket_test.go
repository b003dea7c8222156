package integration_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

// A room is a broadcast with one client. A pipe joins them, so the server stalls whenever the client does not read.
type room struct {
	*testing.T
	hub      *fanout.Hub
	client   *websocket.Conn
	pipe     *countingConn // the server's end
	returned atomic.Bool   // the handler
}

type countingConn struct {
	net.Conn
	writes atomic.Int64
}

func (c *countingConn) Write(p []byte) (int, error) {
	c.writes.Add(1)
	return c.Conn.Write(p)
}

// inRooms runs test with and without TLS, and then checks that the handler has returned.
func inRooms(t *testing.T, c fanout.Config, test func(r *room)) {
	for _, scheme := range []string{"ws", "wss"} {
		t.Run(scheme, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c.Pool = pooliotest.NewPool(t)
				near, far := net.Pipe()
				r := &room{T: t, hub: fanout.New(c), pipe: &countingConn{Conn: far}}
				server := &http.Server{ReadTimeout: time.Second, WriteTimeout: time.Second}
				server.Handler = http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
					broadcast(r.hub)(w, req)
					r.returned.Store(true)
				})
				defer func() {
					_, _, _ = near.Close(), server.Close(), r.hub.Close()
					synctest.Wait()
				}()
				serverTLS, clientTLS := testio.TLSConfigs()
				l := make(testio.ConnQueue, 1)
				if scheme == "wss" {
					l <- tls.Server(r.pipe, serverTLS)
				} else {
					l <- r.pipe
				}
				go func() { _ = server.Serve(l) }()
				dialer := websocket.Dialer{TLSClientConfig: clientTLS}
				dialer.NetDialContext = func(context.Context, string, string) (net.Conn, error) { return near, nil }
				client, _, err := dialer.Dial(scheme+"://poolio.test", nil) //nolint:bodyclose // an upgrade has no body
				r.must(err)
				r.client = client
				synctest.Wait()

				test(r)
				time.Sleep(6 * time.Second) // TLS takes up to five to close
				if subs := r.hub.Stats().Subscribers; !r.returned.Load() || subs != 0 {
					t.Errorf("the handler has returned: %v; %d subscribers", r.returned.Load(), subs)
				}
			})
		})
	}
}

func (r *room) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *room) want(text string) {
	r.Helper()
	kind, got, err := r.client.ReadMessage()
	if err != nil || kind != websocket.TextMessage || string(got) != text {
		r.Fatalf("got %.40q of kind %d and %v, want %.40q", got, kind, err, text)
	}
}

func (r *room) wantClose(code int) {
	r.Helper()
	if _, _, err := r.client.ReadMessage(); !websocket.IsCloseError(err, code) {
		r.Fatalf("got %v, want a close frame of %d", err, code)
	}
}

func TestABacklogGoesOutInFewWritesAndThenTheEnd(t *testing.T) {
	inRooms(t, fanout.Config{}, func(r *room) {
		time.Sleep(time.Hour) // past every timeout
		before := r.pipe.writes.Load()
		for i := range 1000 {
			fmt.Fprint(r.hub, i)
		}
		_ = r.hub.Close()
		for i := range 1000 {
			synctest.Wait()
			r.want(fmt.Sprint(i))
		}
		r.wantClose(websocket.CloseGoingAway)
		if writes := r.pipe.writes.Load() - before; writes > 20 {
			r.Errorf("%d writes", writes)
		}
	})
}

func TestPongsAmongMessagesOfEverySize(t *testing.T) {
	text := func(i int) string {
		return strings.Repeat(string(rune('a'+i%26)), []int{0, 125, 126, 5000, 1 << 16, 100_000}[i%6])
	}
	inRooms(t, fanout.Config{}, func(r *room) {
		const messages = 60
		pings, pongs := 0, 0
		r.client.SetPongHandler(func(data string) error {
			if data != fmt.Sprint(pongs) {
				r.Errorf("pong %d has %q", pongs, data)
			}
			pongs++
			return nil
		})
		for i := range messages {
			fmt.Fprint(r.hub, text(i))
		}
		for i := range messages {
			synctest.Wait()
			if pings == pongs {
				r.must(r.client.WriteControl(websocket.PingMessage, fmt.Append(nil, pings), time.Time{}))
				pings++
				time.Sleep(time.Millisecond)
			}
			r.want(text(i))
		}
		if pongs < 2 {
			r.Errorf("%d pongs came among the messages", pongs)
		}
		_ = r.hub.Close()
		r.wantClose(websocket.CloseGoingAway)
		if pongs != pings {
			r.Errorf("%d pongs for %d pings", pongs, pings)
		}
	})
}

func TestAPingDoesNotShortenAWrite(t *testing.T) {
	inRooms(t, fanout.Config{}, func(r *room) {
		fmt.Fprint(r.hub, "slowly")
		synctest.Wait()
		r.must(r.client.WriteControl(websocket.PingMessage, nil, time.Time{}))
		time.Sleep(writeTimeout / 2)
		r.want("slowly")
		_ = r.hub.Close()
		r.wantClose(websocket.CloseGoingAway)
	})
}

func TestAClientsCloseIsAnswered(t *testing.T) {
	inRooms(t, fanout.Config{}, func(r *room) {
		r.must(r.client.WriteMessage(websocket.TextMessage, []byte("ignored")))
		r.must(r.client.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")))
		r.wantClose(websocket.CloseNormalClosure)
	})
}

func TestAStalledClientIsFreed(t *testing.T) {
	t.Run("past the lag", func(t *testing.T) {
		inRooms(t, fanout.Config{MaxLag: 64 << 10}, func(r *room) {
			for range 10 {
				_, _ = r.hub.Write(make([]byte, 16<<10))
				synctest.Wait()
			}
		})
	})
	t.Run("within the lag", func(t *testing.T) {
		inRooms(t, fanout.Config{}, func(r *room) {
			fmt.Fprint(r.hub, "unread")
			time.Sleep(writeTimeout)
		})
	})
}
