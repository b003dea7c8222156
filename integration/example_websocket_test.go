package integration_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
)

// broadcast sends each of a hub's messages to every client, as a WebSocket text message. A backlog goes out 64 messages
// or 64 KiB to a write. A client is cut off when it is MaxLag behind, or when a write has taken 30 seconds; the server's own
// timeouts end at the upgrade.
//
// The library's SetWriteDeadline only applies to later writes, so it cannot free a stalled one. Closing the connection does.
func broadcast(hub *fanout.Hub) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		sub := hub.Subscribe(fanout.Disconnect)
		defer func() { _ = sub.Close() }()
		conn := new(batchConn)
		ws, err := new(websocket.Upgrader).Upgrade(hijacker{w, conn}, r, nil)
		if err != nil {
			return // Upgrade has replied
		}
		defer func() { _ = ws.Close() }()
		go func() {
			<-sub.Done()
			if errors.Is(sub.Err(), fanout.ErrSlow) { // at a clean end, the last batch is yet to be written
				_ = ws.Close() // which breaks off a stalled write
			}
		}()
		gone, leave := context.WithCancel(context.Background())
		go func() {
			defer leave()
			for { // reading answers pings and close frames
				if _, _, err := ws.NextReader(); err != nil {
					return
				}
			}
		}()
		if send(gone, ws, conn, sub) == io.EOF {
			_ = ws.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseGoingAway, ""))
			_ = conn.SetReadDeadline(time.Now().Add(writeTimeout))
			<-gone.Done() // the client's answer
		}
	}
}

// send writes batches until the subscription ends or a write fails.
func send(ctx context.Context, ws *websocket.Conn, conn *batchConn, sub *fanout.Subscription) error {
	batch := make([]poolio.View, 64)
	for {
		n, err := sub.NextBatch(ctx, batch)
		if err != nil {
			return err
		}
		conn.hold()
		for _, msg := range batch[:n] {
			if err == nil {
				err = ws.WriteMessage(websocket.TextMessage, msg.Bytes())
			}
			msg.Release()
		}
		if err := errors.Join(err, conn.flush()); err != nil {
			return err
		}
	}
}

// writeTimeout frees a stalled client of a stream that is too quiet to reach MaxLag.
const writeTimeout = 30 * time.Second

// A batchConn lies under the WebSocket library, which makes a write for each frame. It joins
// those from hold to flush. Control frames pass through it too, so every frame stays whole.
type batchConn struct {
	net.Conn
	turn    chan struct{} // a lock for what follows. It is fair, so a pong does not wait behind many batches
	out     *poolio.Writer
	holding bool
}

func (c *batchConn) lock()   { c.turn <- struct{}{} }
func (c *batchConn) unlock() { <-c.turn }

func (c *batchConn) Write(p []byte) (int, error) {
	c.lock()
	defer c.unlock()
	n, err := c.out.Write(p)
	if err == nil && !c.holding {
		err = c.out.Flush()
	}
	return n, err
}

func (c *batchConn) hold() {
	c.lock()
	defer c.unlock()
	c.holding = true
}

func (c *batchConn) flush() error {
	c.lock()
	defer c.unlock()
	c.holding = false
	return c.out.Flush()
}

// SetWriteDeadline ignores the library's deadlines: the second that it gives a pong would cut a batch short.
func (*batchConn) SetWriteDeadline(time.Time) error { return nil }

func (c *batchConn) Close() error {
	err := c.Conn.Close() // first, since a stalled write has the lock
	c.lock()
	defer c.unlock()
	c.out.Release()
	return err
}

// A timedWriter gives each write its own deadline.
type timedWriter struct{ conn net.Conn }

func (w timedWriter) Write(p []byte) (int, error) {
	_ = w.conn.SetWriteDeadline(time.Now().Add(writeTimeout)) // if it fails, so does the write
	return w.conn.Write(p)
}

// A hijacker gives Upgrade a batchConn in place of the connection.
type hijacker struct {
	http.ResponseWriter
	conn *batchConn
}

func (h hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	*h.conn = batchConn{Conn: conn, turn: make(chan struct{}, 1), out: poolio.NewWriter(timedWriter{conn})}
	return h.conn, buffers, nil
}

func Example_webSocket() {
	hub := fanout.New(fanout.Config{MaxDelay: 5 * time.Millisecond})
	server := httptest.NewServer(broadcast(hub))
	defer server.Close()
	ws, _, err := new(websocket.Dialer).Dial(strings.Replace(server.URL, "http", "ws", 1), nil) //nolint:bodyclose // an upgrade has no body
	if err != nil {
		log.Print(err)
		return
	}
	defer func() { _ = ws.Close() }()

	fmt.Fprint(hub, "one")
	fmt.Fprint(hub, "two")
	_ = hub.Close()
	for {
		_, msg, err := ws.ReadMessage()
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Println(string(msg))
	}
	// Output:
	// one
	// two
	// websocket: close 1001 (going away)
}
