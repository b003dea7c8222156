package main

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

// In the rows of this file a run is one message, which comes in a buffer that is then reused, and
// reaches every subscriber.

const (
	copyEach    = "a copy and a write each"
	channels    = "shared slices, channels and bufio 64 KiB"
	plainWrites = "plain 256 KiB writes"

	// queueBytes is how far any rival's subscribers may fall behind before the publisher waits.
	queueBytes = 8 << 20
)

func fanoutRows() (rows []row) {
	add := func(id string, size int, targets ...target) {
		for _, subscribers := range []int{10, 100} {
			work := fmt.Sprintf("CPU time to fan %s out to %d over TCP", kibibytes(size), subscribers)
			rows = append(rows, row{
				id: id, work: work, cpu: true, checks: 20, targets: targets,
				rivals: func(string) []rival { return fanoutRivals(size, subscribers) },
			})
		}
	}
	add("F1", 1<<10, target{copyEach, cpuTime, 10}, target{channels, cpuTime, 1.5}, target{plainWrites, cpuTime, 0.9})
	add("F2", 16<<10, target{channels, cpuTime, 1.4})
	return rows
}

// A broadcast sends msg to each connection n times.
type broadcast func(conns []net.Conn, msg []byte, n int)

func fanoutRivals(size, subscribers int) []rival {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	near, far := make([]net.Conn, subscribers), make([]net.Conn, subscribers) // the collector closes them
	for i := range subscribers {
		near[i], far[i] = dialNet(l.Addr().String()), must(l.Accept())
	}
	msg := testio.Bytes(size)
	receive := func(c *measure.Consumer, n int, send func()) {
		got := make([]measure.Consumer, subscribers)
		var receivers sync.WaitGroup
		for i, conn := range far {
			got[i].Verify = c.Verify
			receivers.Go(func() {
				r := poolio.NewReaderSize(conn, 256<<10)
				defer r.Release()
				must(r.CopyN(&got[i], int64(n*size)))
			})
		}
		send()
		receivers.Wait()
		for i := range got {
			if c.Verify {
				c.Use([]byte(got[i].Digest.String()))
			}
		}
	}
	over := func(send broadcast) func(*measure.Consumer, int) {
		return func(c *measure.Consumer, n int) {
			receive(c, n, func() { send(near, msg, n) })
		}
	}
	rivals := []rival{
		{ours, "poolio", over(viaHub)},
		{reference, copyEach, over(viaQueues(subscribers, size, true, writeEach))},
		{common, channels, over(viaQueues(subscribers, size, false, writeBuffered))},
	}
	joined := bytes.Repeat(msg, 256<<10/size)
	return append(rivals, rival{limit, plainWrites, func(c *measure.Consumer, n int) {
		receive(c, n, func() {
			eachConn(near, func(i int) {
				for left := n * size; left > 0; {
					left -= must(near[i].Write(joined[:min(left, len(joined))]))
				}
			}).Wait()
		})
	}})
}

func eachConn(conns []net.Conn, serve func(i int)) *sync.WaitGroup {
	running := new(sync.WaitGroup)
	for i := range conns {
		running.Go(func() { serve(i) })
	}
	return running
}

func viaHub(conns []net.Conn, msg []byte, n int) {
	hub := fanout.New(fanout.Config{MaxLag: queueBytes})
	subs := make([]*fanout.Subscription, len(conns))
	for i := range subs {
		subs[i] = hub.Subscribe(fanout.Wait)
	}
	defer eachConn(conns, func(i int) { must(subs[i].WriteTo(conns[i])) }).Wait()
	for range n {
		must(hub.Write(msg))
	}
	must(0, hub.Close())
}

// A queue is one subscriber's messages, with nil for the end. It is kept from run to run, as a
// server would keep it.
type queue struct {
	messages chan []byte
	w        *bufio.Writer
}

func viaQueues(subscribers, size int, copies bool, drain func(net.Conn, queue)) broadcast {
	queues := make([]queue, subscribers)
	for i := range queues {
		queues[i] = queue{make(chan []byte, queueBytes/size), bufio.NewWriterSize(nil, 64<<10)}
	}
	return func(conns []net.Conn, msg []byte, n int) {
		defer eachConn(conns, func(i int) { drain(conns[i], queues[i]) }).Wait()
		for range n {
			var kept []byte
			for _, q := range queues {
				if kept == nil || copies {
					kept = bytes.Clone(msg)
				}
				q.messages <- kept
			}
		}
		for _, q := range queues {
			q.messages <- nil
		}
	}
}

func writeEach(conn net.Conn, q queue) {
	for msg := <-q.messages; msg != nil; msg = <-q.messages {
		must(conn.Write(msg))
	}
}

func writeBuffered(conn net.Conn, q queue) {
	q.w.Reset(conn)
	for msg := <-q.messages; msg != nil; msg = <-q.messages {
		must(q.w.Write(msg))
		if len(q.messages) == 0 {
			must(0, q.w.Flush())
		}
	}
	must(0, q.w.Flush())
}
