package main

import (
	"context"
	"errors"
	"io"
	"log"
	"math"
	"net"
	"sync"
	"time"

	"github.com/poolio/poolio"
)

// grace is how long a client has to take its last replies.
const grace = 2 * time.Second

const defaultMaxReplies = 256 << 20

type server struct {
	pool                 *poolio.Pool
	maxValue, maxReplies int
	store                store
}

// newServer returns a server whose pool and store both have the configuration's budget.
func newServer(c poolio.PoolConfig, maxValue int) *server {
	pool := poolio.NewPool(c)
	return &server{pool: pool, maxValue: maxValue, maxReplies: defaultMaxReplies, store: store{pool: pool, budget: c.Budget}}
}

// serve answers clients until ctx ends, and returns when all of them have gone.
func (s *server) serve(ctx context.Context, l net.Listener) {
	context.AfterFunc(ctx, func() { _ = l.Close() })
	var clients sync.WaitGroup
	for {
		conn, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			break
		}
		if err != nil { // such as too many open files, which passes
			log.Print(err)
			time.Sleep(100 * time.Millisecond)
			continue
		}
		clients.Go(func() { s.talk(ctx, conn.(*net.TCPConn)) })
	}
	clients.Wait()
	s.store.clear()
}

// talk answers one client's requests in order.
func (s *server) talk(ctx context.Context, conn *net.TCPConn) {
	defer func() { _ = conn.Close() }()
	forget := context.AfterFunc(ctx, func() {
		_ = conn.SetReadDeadline(time.Now())
		time.AfterFunc(grace, func() { _ = conn.Close() })
	})
	defer forget()

	r := poolio.NewReader(conn, poolio.WithPool(s.pool), poolio.WithLimit(math.MaxInt64)) // the parser has limits
	out := outbox{conn: conn, limit: s.maxReplies}
	// Replies wait until the server has run out of requests, so a pipeline is answered in one
	// write. A failed write comes back as the next read's error.
	r.BeforeRead(out.flush)

	p := parser{r: r, maxValue: s.maxValue}
	err := p.next()
	for ; err == nil; err = p.next() {
		if execute(&p.request, &s.store, &out.replies); out.replies.Len() >= piece {
			if err = out.flush(); err != nil {
				break
			}
		}
	}
	p.reset()
	r.Release()
	var bad protocolError
	if errors.As(err, &bad) {
		replyError(&out.replies, "ERR Protocol error: "+string(bad))
	}
	if out.close() == nil && err != io.EOF {
		linger(conn)
	}
}

// linger lets the last replies arrive. Closing a connection that has unread bytes resets it,
// and the client may then lose what it has not read.
func linger(conn *net.TCPConn) {
	_ = conn.CloseWrite()
	// A client that has gone quiet is not waited for.
	for end := time.Now().Add(grace); time.Now().Before(end); {
		_ = conn.SetReadDeadline(time.Now().Add(grace / 10))
		if n, _ := io.CopyN(io.Discard, conn, 1<<20); n == 0 {
			return
		}
	}
}
