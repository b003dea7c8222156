package main

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/poolio/poolio/internal/measure"
)

// This file is row N1: clients that each send a short line, and wait for it to come back.

const lineSize = 40

var requestRivals = []rival{onPoolio, onBufio, onGnet, onOneLoop}

// A background is what the server's other goroutines do.
type background string

const (
	quiet      background = "nothing else running"
	busy       background = "every core busy"
	collecting background = "a collection always running"
)

type requestJob struct{ Background background }

// A requestLoad is what the clients do in one turn.
type requestLoad struct {
	name          string
	conns         int
	pause, length time.Duration
}

var requestLoads = []requestLoad{
	{"1 connection", 1, 0, 250 * time.Millisecond},
	{"50 busy", 50, 0, 250 * time.Millisecond},
	{"50 with 5 ms pauses", 50, 5 * time.Millisecond, 300 * time.Millisecond},
}

func printRequests(b background, rounds int) error {
	printHead(requestRivals, "N1, with "+string(b), "Figure")
	for _, load := range requestLoads {
		costs, delays := map[rival]measure.Samples{}, map[rival]measure.Samples{}
		err := interleave(rounds, requestRivals, func(r rival) error {
			cost, each, err := load.run(setup{Rival: r, Transport: bare, Requests: &requestJob{b}})
			costs[r], delays[r] = append(costs[r], cost), append(delays[r], each...)
			return err
		})
		if err != nil {
			return err
		}
		if b == quiet { // otherwise the CPU time is the background's
			printLine([]string{load.name, "CPU for a request"}, costCells(requestRivals, costs)...)
		}
		// The rounds are taken together, since one on a busy server has too few requests for a percentile.
		first := delays[requestRivals[0]].Quantile(0.99)
		cells := []string{load.name, "99th-percentile delay", measure.Duration(first)}
		for _, r := range requestRivals[1:] {
			delay := delays[r].Quantile(0.99)
			cells = append(cells, withRatio(delay, delay/first))
		}
		printLine(cells)
	}
	return nil
}

// run returns a new server's CPU time for a request, and the delay of each request.
func (l requestLoad) run(s setup) (cost float64, delays measure.Samples, err error) {
	server, err := s.start()
	if err != nil {
		return 0, nil, err
	}
	defer server.Stop()
	conns := make([]net.Conn, l.conns)
	for i := range conns {
		conns[i], err = s.dial(server)
		if err != nil {
			return 0, nil, err
		}
		defer func() { _ = conns[i].Close() }()
	}
	if _, err := l.drive(conns, l.length/10); err != nil { // to warm up
		return 0, nil, err
	}
	before := server.CPU()
	delays, err = l.drive(conns, l.length)
	return (server.CPU() - before) / float64(len(delays)), delays, err
}

// drive has every connection send requests for a time, and at least one.
func (l requestLoad) drive(conns []net.Conn, length time.Duration) (measure.Samples, error) {
	delays, errs := make([]measure.Samples, len(conns)), make([]error, len(conns))
	end := time.Now().Add(length)
	var clients sync.WaitGroup
	for i, conn := range conns {
		clients.Go(func() {
			time.Sleep(l.pause * time.Duration(i) / time.Duration(len(conns))) // so that they are out of step
			line, reply := make([]byte, lineSize), make([]byte, lineSize)
			for more := true; more && errs[i] == nil; time.Sleep(l.pause) {
				fillLine(line, i, len(delays[i]))
				start := time.Now()
				errs[i] = exchange(conn, line, reply)
				delay := time.Since(start)
				delays[i], more = append(delays[i], float64(delay)), start.Add(delay).Before(end)
			}
		})
	}
	clients.Wait()
	return slices.Concat(delays...), errors.Join(errs...)
}

// fillLine writes a line that differs for each client and serial number.
func fillLine(line []byte, client, serial int) {
	var id [8]byte
	binary.BigEndian.PutUint64(id[:], uint64(client)<<32|uint64(serial))
	n := hex.Encode(line, id[:])
	copy(line[n:], " is the request's name.\n")
}

// exchange sends a request that fits the socket's buffer, and checks its echo.
func exchange(conn net.Conn, request, reply []byte) error {
	if _, err := conn.Write(request); err != nil {
		return err
	}
	return expect(conn, request, reply)
}

// expect reads the next bytes into got, which is as long as want.
func expect(conn net.Conn, want, got []byte) error {
	if _, err := io.ReadFull(conn, got); err != nil {
		return err
	}
	if !bytes.Equal(got, want) {
		return fmt.Errorf("a wrong reply: it begins %.40q, and should begin %.40q", got, want)
	}
	return nil
}

func serveRequests(s setup) error {
	s.Requests.Background.start()
	if s.Rival == onGnet || s.Rival == onOneLoop {
		return serveGnet(s.Rival == onGnet)
	}
	l, err := s.listen()
	if err != nil {
		return err
	}
	for {
		conn, err := l.Accept()
		if err != nil {
			return err
		}
		go func() {
			r, w := s.Rival.buffer(conn)
			_ = echo(r, w, math.MaxInt) // the client reports a failure
			release(r)
			_ = conn.Close()
		}()
	}
}

// start begins the work, which lasts as long as the process.
func (b background) start() {
	switch b {
	case quiet:
		return
	case busy:
		for range runtime.GOMAXPROCS(0) {
			go spin()
		}
	case collecting:
		live := make([]*[4]*int, 200_000) // 8 MB for each collection to trace
		for i := range live {
			live[i] = new([4]*int)
		}
		go func() {
			for {
				runtime.GC()
				runtime.KeepAlive(live)
			}
		}()
	}
	time.AfterFunc(patience, func() { log.Fatal("conns: no client has stopped this server") })
}

// spin computes for ever, and gives up its core only when it is preempted.
func spin() {
	for x := uint64(1); x != 0; { // an odd number times an odd number is never zero
		x *= 3
	}
}
