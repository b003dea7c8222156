package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"runtime"
	"sync"
	"time"

	"github.com/poolio/poolio/fanout"
)

// A stream is about 1.2 Mbit/s: 30 packets a second, of which each 60th is a key frame.
const (
	gap               = time.Second / 30
	keySize, restSize = 60_000, 4000
	headSize          = 12 // the time that the packet is due, and the length of the rest
)

func packetsIn(d time.Duration) int { return int(d / gap) }

// serve accepts the subscribers and sends the streams. It prints a line when it is warm, and then the
// number of collections since.
func serve(way string, l load) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())
	var all sync.WaitGroup
	streams := make([]io.WriteCloser, l.streams)
	for i := range streams {
		conns := make([]net.Conn, l.subscribers)
		for j := range conns {
			conns[j], err = listener.Accept()
			if err != nil {
				return err
			}
		}
		if way == "poolio" {
			streams[i] = newHub(conns, &all)
		} else {
			streams[i] = newCopier(conns, &all)
		}
	}
	start := time.Now()
	for i, stream := range streams {
		// The streams are out of step with each other, as real ones are.
		all.Go(func() { publish(stream, start.Add(gap*time.Duration(i)/time.Duration(l.streams)), i, l.length) })
	}
	var before, after runtime.MemStats
	time.Sleep(time.Until(start.Add(warmUp)))
	runtime.ReadMemStats(&before)
	fmt.Println("warm")
	all.Wait()
	runtime.ReadMemStats(&after)
	fmt.Println(after.NumGC - before.NumGC)
	time.Sleep(time.Minute) // for its figures to be read
	return nil
}

var packets = sync.Pool{New: func() any { return new([headSize + keySize]byte) }}

func publish(stream io.WriteCloser, due time.Time, phase int, length time.Duration) {
	for i := range packetsIn(warmUp) + packetsIn(length) {
		time.Sleep(time.Until(due))
		size := restSize
		if (i+phase)%60 == 0 {
			size = keySize
		}
		packet := packets.Get().(*[headSize + keySize]byte)
		binary.BigEndian.PutUint64(packet[:], uint64(due.UnixNano()))
		binary.BigEndian.PutUint32(packet[8:], uint32(size))
		_, _ = stream.Write(packet[:headSize+size]) // the subscribers count what arrives
		packets.Put(packet)
		due = due.Add(gap)
	}
	_ = stream.Close()
}

func newHub(conns []net.Conn, running *sync.WaitGroup) *fanout.Hub {
	hub := fanout.New(fanout.Config{})
	for _, conn := range conns {
		s := hub.Subscribe(fanout.Wait)
		running.Go(func() {
			_, _ = s.WriteTo(conn)
			_ = conn.Close()
		})
	}
	return hub
}

// A copier has a queue for each subscriber, and gives each a copy.
type copier []chan []byte

func newCopier(conns []net.Conn, running *sync.WaitGroup) (c copier) {
	for _, conn := range conns {
		queue := make(chan []byte, 64)
		c = append(c, queue)
		running.Go(func() {
			for packet := range queue {
				_, _ = conn.Write(packet)
			}
			_ = conn.Close()
		})
	}
	return c
}

func (c copier) Write(p []byte) (int, error) {
	for _, queue := range c {
		queue <- bytes.Clone(p)
	}
	return len(p), nil
}

func (c copier) Close() error {
	for _, queue := range c {
		close(queue)
	}
	return nil
}
