// Hub passes messages of 1 KiB from a connection that begins with P to each that begins with S.
package main

import (
	"bufio"
	"bytes"
	"flag"
	"io"
	"net"
	"sync"

	"github.com/poolio/poolio/bench/twins/serve"
	"github.com/poolio/poolio/fanout"
)

func main() {
	onChannels := flag.Bool("channels", false, "use a channel and a bufio.Writer for each subscriber, and shared slices")
	flag.Parse()
	hub, plain := fanout.New(fanout.Config{}), new(channels)
	var out io.Writer = hub
	subscribe := func(conn net.Conn) {
		sub := hub.Subscribe(fanout.Wait)
		_, _ = conn.Write([]byte("+")) // the subscriber finds any failure
		_, _ = sub.WriteTo(conn)
	}
	if *onChannels {
		out, subscribe = plain, plain.subscribe
	}
	serve.TCP(func(conn net.Conn) {
		var role [1]byte
		if _, err := conn.Read(role[:]); err != nil || role[0] == 'S' {
			subscribe(conn)
			return
		}
		for msg := make([]byte, 1<<10); ; {
			if _, err := io.ReadFull(conn, msg); err != nil {
				return
			}
			serve.Must(out.Write(msg))
		}
	})
}

type channels struct {
	mu     sync.Mutex
	queues []chan []byte
}

func (c *channels) subscribe(conn net.Conn) {
	queue, w := make(chan []byte, 64), bufio.NewWriterSize(conn, 64<<10)
	c.mu.Lock()
	c.queues = append(c.queues, queue)
	c.mu.Unlock()
	for msg := []byte("+"); ; msg = <-queue {
		if _, err := w.Write(msg); err != nil || len(queue) == 0 && w.Flush() != nil {
			return
		}
	}
}

func (c *channels) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	shared := bytes.Clone(p)
	for _, queue := range c.queues {
		queue <- shared
	}
	return len(p), nil
}
