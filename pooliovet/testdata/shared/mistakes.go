package shared

import (
	"context"
	"io"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/sse"
)

type conn struct {
	r     *poolio.Reader
	name  []byte
	lines [][]byte
	body  poolio.View
	views []poolio.View
	count int
}

type job struct {
	text []byte
	body poolio.View
}

func (c *conn) line() []byte {
	line, _ := c.r.ReadSlice('\n')
	return line
}

func (c *conn) staleField() string {
	c.name = c.line()
	c.line()
	return string(c.name) // want `c.name has bytes borrowed from c.line, whose life ended at the line on line`
}

func (c *conn) staleAfterHead() string {
	c.name, _ = c.r.Peek(4)
	httpbuf.ReadHead(c.r, 100)
	return string(c.name) // want `ended at the ReadHead`
}

func (c *conn) growingList(s *poolio.Scanner) {
	for s.Scan() {
		c.lines = append(c.lines, s.Bytes()) // want `c.lines has bytes borrowed from s.Bytes`
	}
}

func (c *conn) leftInField(v poolio.View) error {
	defer v.Release()
	c.name = v.Bytes()
	return nil // want `c.name is left with bytes borrowed from v.Bytes`
}

func returnedStruct(r *poolio.Reader) *job {
	j := new(job)
	j.text, _ = r.Next(4)
	r.ReadByte()
	return j // want `j.text is left with bytes`
}

func (c *conn) releasedField() int {
	c.body.Release()
	return c.body.Len() // want `c.body is used after its Release`
}

func (c *conn) storedAndReleased(v poolio.View) {
	defer v.Release()
	c.body = v // want `v is left in c.body, and released`
}

func (c *conn) usedThroughField(v poolio.View) int {
	c.body = v
	v.Release()
	return c.body.Len() // want `c.body is used after its Release`
}

func (c *conn) sent(out chan job) {
	for {
		out <- job{text: c.line()} // want `bytes borrowed from c.line are sent on a channel, and the line on line \d+ ends their life`
	}
}

func started(r *poolio.Reader, handle func([]byte)) {
	var all sync.WaitGroup
	for line := range r.Lines() {
		all.Go(func() { handle(line) }) // want `given to a goroutine`
	}
	all.Wait()
	head, _ := r.Next(4)
	go handle(head[1:]) // want `given to a goroutine, and the Next`
	r.Next(4)
}

func sentView(v, other poolio.View, out chan *job, w io.Writer) {
	defer v.Release()
	out <- &job{body: other} // want `other is sent on a channel, and the Release on line \d+ ends it without waiting: give that a Clone`
	other.Release()
	go func() { v.WriteTo(w) }() // want `v is given to a goroutine`
}

func unclosed(ctx context.Context, topics *fanout.Topics) error {
	topics.Subscribe(fanout.Wait, "a")                     // want `the subscription from Subscribe is never closed`
	sub, err := topics.SubscribeAfter(1, fanout.Wait, "a") // want `the subscription sub is not closed on the path`
	for err == nil {
		var v poolio.View
		if v, err = sub.Next(ctx); err == nil {
			v.Release()
			return nil
		}
	}
	return err
}

func events(r io.Reader, out chan []byte) (first []byte) {
	var all [][]byte
	for event := range sse.Read(r) {
		all = append(all, event.Data)
	}
	println(string(all[0])) // want `all has bytes borrowed from sse.Read`
	for event := range sse.Read(r) {
		out <- event.Data // want `sent on a channel`
	}
	for event := range sse.Read(r) {
		return event.Data // want `whose life ends with the loop`
	}
	return nil
}

func leftWithItsContext(ctx context.Context, hub *fanout.Hub) {
	sub := hub.Subscribe(fanout.Wait) // want `the subscription sub is not closed`
	for {
		v, err := sub.Next(ctx)
		if err != nil {
			return
		}
		v.Release()
	}
}

func (c *conn) tally() { c.count++ }

func (c *conn) behindAHelper(out chan poolio.View) {
	for line := range c.r.Lines() {
		out <- poolio.ViewOf(line) // want `sent on a channel`
		c.tally()
	}
}

func (c *conn) listed(v poolio.View) {
	defer v.Release()
	c.views = append(c.views, v) // want `v is left in c.views`
}
