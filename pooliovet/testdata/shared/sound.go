package shared

import (
	"bytes"
	"context"
	"io"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/sse"
)

func (c *conn) own() { c.name = bytes.Clone(c.name) }

func (c *conn) copiedByAHelper() string {
	c.name = c.line()
	c.own()
	c.line()
	return string(c.name)
}

func (c *conn) copiedByAnotherName(same *conn) string {
	c.name = c.line()
	same.name = bytes.Clone(same.name)
	c.line()
	return string(c.name)
}

func (c *conn) scratch(s *poolio.Scanner, use func(*conn)) {
	for s.Scan() {
		c.lines = append(c.lines[:0], s.Bytes())
	}
	v, _ := c.r.Take(4)
	defer v.Release()
	c.body = v
	use(c)
}

func (c *conn) replaced(v poolio.View) int {
	c.body.Release()
	c.body = v.Clone()
	return c.body.Len()
}

func (c *conn) storedUnlessItFails(v poolio.View, err error) error {
	if c.body = v; err != nil {
		v.Release()
		return err
	}
	return nil
}

func (c *conn) waitsForTheReceiver(out chan []byte, done chan bool) {
	for {
		out <- c.line()
		<-done
	}
}

func waitsForTheGoroutine(r *poolio.Reader, v poolio.View, handle func([]byte)) {
	defer v.Release()
	var all sync.WaitGroup
	defer all.Wait()
	for line := range r.Lines() {
		all.Go(func() { handle(line) })
		all.Wait()
		n := len(line)
		go func() { println(n, len(line)) }()
	}
	all.Go(func() { handle(v.Bytes()) })
}

func handsOn(v, other poolio.View, out chan poolio.View) {
	defer other.Release()
	select {
	case out <- v:
	default:
		v.Release()
	}
	out <- other.Clone()
}

func readToTheEnd(hub *fanout.Hub, w io.Writer) error {
	hub.Subscribe(fanout.Skip).WriteTo(w)
	sub := hub.Subscribe(fanout.Wait)
	for {
		v, err := sub.Next(context.Background())
		if err != nil {
			return err
		}
		v.Release()
	}
}

func endsWithItsHub() int64 {
	hub := fanout.New(fanout.Config{})
	defer hub.Close()
	sub := hub.Subscribe(fanout.Skip)
	return sub.Stats().Last
}

func copiedEvents(r io.Reader, out chan sse.Event) (id string, text []byte) {
	var last sse.Event
	for event := range sse.Read(r) {
		text, last = append(text, event.Data...), event
		event.Data = bytes.Clone(event.Data)
		out <- event
	}
	return last.ID, text
}

func joinedByCount(v poolio.View, all []io.Writer) {
	defer v.Release()
	errs := make(chan error)
	for _, w := range all {
		go func() { _, err := v.WriteTo(w); errs <- err }()
	}
	for range all {
		<-errs
	}
}

func joinedByAPipe(v poolio.View) {
	defer v.Release()
	r, w := io.Pipe()
	go func() { v.WriteTo(w); w.Close() }()
	io.ReadAll(r)
}

func copiedIfAny(r io.Reader, out chan sse.Event) {
	for event := range sse.Read(r) {
		if len(event.Data) > 0 {
			event.Data = bytes.Clone(event.Data)
		}
		out <- event
	}
}
