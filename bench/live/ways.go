package main

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/poolio/poolio/fanout"
)

const (
	viaHub      = "poolio"
	viaDelay    = "poolio, MaxDelay"
	viaChannels = "channels and bufio"
	viaTimer    = "channels, batched"
	viaCopies   = "copies"
)

// A stream sends each Write to all its subscribers. They all subscribe before the first.
type stream interface {
	io.WriteCloser

	// subscribe returns a function that sends the stream to a connection or a ResponseWriter, until its
	// end. Errors are left for the subscriber to find, which checks all that it gets.
	subscribe() func(io.Writer)
}

func newStream(way string, l load) stream {
	switch way {
	case viaHub:
		return hub{fanout.New(fanout.Config{})}
	case viaDelay:
		return hub{fanout.New(fanout.Config{MaxDelay: l.maxDelay()})}
	case viaChannels:
		return &channels{buffered: true}
	case viaTimer:
		return &batcher{delay: l.maxDelay()}
	case viaCopies:
		return &channels{copies: true}
	}
	panic("no such way: " + way)
}

type hub struct{ *fanout.Hub }

func (h hub) subscribe() func(io.Writer) {
	s := h.Subscribe(fanout.Wait)
	return func(w io.Writer) { _, _ = s.WriteTo(w) }
}

// channels has a queue and a goroutine for each subscriber, which flushes when the queue is empty.
type channels struct {
	queues   []chan []byte
	copies   bool // each gets its own, and not a shared slice
	buffered bool // a connection gets a bufio.Writer, which a ResponseWriter has already
}

func (c *channels) subscribe() func(io.Writer) {
	queue := make(chan []byte, 64)
	c.queues = append(c.queues, queue)
	return func(w io.Writer) {
		flush := func() {}
		if f, ok := w.(http.Flusher); ok {
			flush = f.Flush
		} else if c.buffered {
			b := bufio.NewWriterSize(w, 64<<10)
			w, flush = b, func() { _ = b.Flush() }
		}
		for msg := range queue {
			_, _ = w.Write(msg)
			if len(queue) == 0 {
				flush()
			}
		}
	}
}

func (c *channels) Write(p []byte) (int, error) {
	if !c.copies {
		c.share(bytes.Clone(p))
		return len(p), nil
	}
	for _, queue := range c.queues {
		queue <- bytes.Clone(p)
	}
	return len(p), nil
}

func (c *channels) share(p []byte) {
	for _, queue := range c.queues {
		queue <- p
	}
}

func (c *channels) Close() error {
	for _, queue := range c.queues {
		close(queue)
	}
	return nil
}

// A batcher joins messages once for all the subscribers, who wake only for a batch. Its timer is a ticker
// that keeps step with the messages, so it makes the same batches as a hub does.
type batcher struct {
	channels
	delay time.Duration

	mu       sync.Mutex
	batch    []byte
	lastSize int
}

func (b *batcher) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.batch == nil {
		b.batch = make([]byte, 0, b.lastSize)
		time.AfterFunc(b.delay, b.flush)
	}
	b.batch = append(b.batch, p...)
	return len(p), nil
}

func (b *batcher) flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.batch != nil {
		b.share(b.batch)
		b.batch, b.lastSize = nil, len(b.batch)
	}
}

func (b *batcher) Close() error {
	b.flush()
	return b.channels.Close()
}
