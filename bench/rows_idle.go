package main

import (
	"bufio"
	"io"
	"net"
	"runtime"
	"sync"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
)

// The row in this file is of a server that answers each line with the same line.

func idleRows() []row {
	return []row{{
		id: "R6", work: "A line and its echo over TCP; heap for each of 5,000 idle connections", checks: 10,
		targets: []target{{"bufio", wallTime, 0.95}, {"1,000 B", idleHeap, 1000}},
		rivals: func(string) []rival {
			return []rival{{ours, "poolio", pingPong(echoOurs)}, {common, "bufio", pingPong(echoBufio)}, {limit, "no buffers", pingPong(echoBare)}}
		},
		idle: func() (ours, common float64) { return heapPerIdle(echoOurs, 5000), heapPerIdle(echoBufio, 5000) },
	}}
}

var ping = []byte("PING 0123456789\n")

func echoOurs(conn net.Conn) { echoLines(poolio.NewReader(conn), poolio.NewWriter(conn)) }

func echoBufio(conn net.Conn) { echoLines(bufio.NewReader(conn), bufio.NewWriter(conn)) }

func echoLines(r buffered, w flusher) {
	for line, err := r.ReadSlice('\n'); err == nil; line, err = r.ReadSlice('\n') {
		must(w.Write(line))
		must(0, w.Flush())
	}
}

func echoBare(conn net.Conn) {
	buf := make([]byte, len(ping))
	for n, err := conn.Read(buf); err == nil; n, err = conn.Read(buf) {
		must(conn.Write(buf[:n]))
	}
}

// withServers connects count clients, calls ready, and then calls use with a server on each.
func withServers(serve func(net.Conn), count int, ready func(), use func(clients []net.Conn)) {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	clients, servers := make([]net.Conn, count), make([]net.Conn, count)
	for i := range count {
		clients[i], servers[i] = dialNet(l.Addr().String()), must(l.Accept())
	}
	ready()
	var running sync.WaitGroup
	for _, conn := range servers {
		running.Go(func() { serve(conn) })
	}
	use(clients)
	for _, conn := range clients {
		must(0, conn.Close())
	}
	running.Wait()
	for _, conn := range servers {
		must(0, conn.Close())
	}
}

func roundTrip(conn net.Conn, reply []byte) []byte {
	must(conn.Write(ping))
	return reply[:must(io.ReadFull(conn, reply))]
}

func pingPong(serve func(net.Conn)) func(*measure.Consumer, int) {
	reply := make([]byte, len(ping))
	return func(c *measure.Consumer, n int) {
		withServers(serve, 1, func() {}, func(clients []net.Conn) {
			for range n {
				c.Use(roundTrip(clients[0], reply))
			}
		})
	}
}

// heapPerIdle returns the heap that a server adds to a connection that has had one request.
func heapPerIdle(serve func(net.Conn), count int) (bytes float64) {
	liveHeap := func() float64 {
		for range 3 { // a pool's idle blocks last two collections, and their records a third
			runtime.GC()
			time.Sleep(10 * time.Millisecond)
		}
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc)
	}
	// The runtime keeps the records of goroutines that have ended. Having them made first charges
	// them to neither rival.
	var all, gate sync.WaitGroup
	gate.Add(1)
	for range count {
		all.Go(gate.Wait)
	}
	gate.Done()
	all.Wait()

	var before float64
	withServers(serve, count, func() { before = liveHeap() }, func(clients []net.Conn) {
		for _, conn := range clients {
			roundTrip(conn, make([]byte, len(ping)))
		}
		bytes = (liveHeap() - before) / float64(count)
	})
	return bytes
}
