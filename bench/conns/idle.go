package main

import (
	"fmt"
	"math"
	"net"
	"runtime"
	"sync"
	"time"

	"github.com/poolio/poolio/internal/measure"
)

// This file is row N3: the heap that a reader and a writer keep for a connection that has gone quiet.

// burstLines make 200 KB.
const burstLines = 200_000 / lineSize

var idleRivals = []rival{onPoolio, onBufio}

// An idleJob has each connection echo a burst. It then waits in a read, or else it is parked: it echoes
// one more line and is left alone, as in a pool of connections.
type idleJob struct {
	Conns  int
	Parked bool
}

func printIdle() error {
	printHead(idleRivals, "N3, heap after a burst of 200 KB", "State")
	for _, t := range transports {
		for _, parked := range []bool{false, true} {
			cells := []string{string(t), "Waiting in a read"}
			if parked {
				cells[1] = "Parked after a short reply"
			}
			for _, r := range idleRivals {
				heap, err := runIdle(setup{Rival: r, Transport: t, Idle: &idleJob{500, parked}})
				if err != nil {
					return fmt.Errorf("%s: %w", r, err)
				}
				cells = append(cells, measure.Size(heap))
			}
			printLine(cells)
		}
	}
	return nil
}

// runIdle returns the heap of each idle connection of a new server, over the connection's own.
func runIdle(s setup) (heap float64, err error) {
	server, err := s.start()
	if err != nil {
		return 0, err
	}
	defer server.Stop()
	burst, reply := make([]byte, burstLines*lineSize), make([]byte, burstLines*lineSize)
	for i := range burstLines {
		fillLine(burst[i*lineSize:][:lineSize], 0, i)
	}
	for range s.Idle.Conns {
		conn, err := s.dial(server)
		if err != nil {
			return 0, err
		}
		defer func() { _ = conn.Close() }()
		go func() { _, _ = conn.Write(burst) }() // the read reports a failure
		err = expect(conn, burst, reply)
		if err == nil && s.Idle.Parked {
			err = exchange(conn, burst[:lineSize], reply[:lineSize])
		}
		if err != nil {
			return 0, err
		}
	}
	last, err := net.Dial("tcp", server.Address) // which tells the server to measure
	if err != nil {
		return 0, err
	}
	defer func() { _ = last.Close() }()
	_, err = fmt.Fscanln(server.Output, &heap)
	return heap, err
}

// serveIdle prints what the heap loses when the idle connections give up their readers and writers. They
// stay open and in the same state, so that what is their own, such as TLS's buffers, is in both figures.
func serveIdle(s setup) error {
	l, err := s.listen()
	if err != nil {
		return err
	}
	conns := make([]net.Conn, s.Idle.Conns)
	measured := make(chan struct{})
	var buffered sync.WaitGroup
	for i := range conns {
		conn, err := l.Accept()
		if err != nil {
			return err
		}
		conns[i] = conn
		buffered.Add(1)
		go func() {
			holdBuffers(s, conn, measured)
			_ = conn.SetReadDeadline(time.Time{})
			buffered.Done()
			if !s.Idle.Parked {
				_, _ = conn.Read(make([]byte, 1))
			}
			select {}
		}()
	}
	last, err := l.Accept()
	if err != nil {
		return err
	}
	with := liveHeap()
	for _, conn := range conns {
		_ = conn.SetReadDeadline(time.Now())
	}
	close(measured)
	buffered.Wait()
	fmt.Println((with - liveHeap()) / float64(len(conns)))
	runtime.KeepAlive(conns)
	return last.Close()
}

// holdBuffers echoes what the job sends, and keeps its reader and writer until they have been measured.
func holdBuffers(s setup, conn net.Conn, measured <-chan struct{}) {
	lines := math.MaxInt
	if s.Idle.Parked {
		lines = burstLines + 1
	}
	r, w := s.Rival.buffer(conn)
	_ = echo(r, w, lines) // the client reports a failure
	<-measured
	release(r)
	runtime.KeepAlive(w)
}

func liveHeap() float64 {
	for range 4 { // a pool's idle blocks last two collections, and their records a third
		time.Sleep(10 * time.Millisecond)
		runtime.GC()
	}
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}
