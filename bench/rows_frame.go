package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/cloudwego/gopkg/bufiox"
	"github.com/cloudwego/netpoll"
	"github.com/philhofer/fwd"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

// The rows in this file parse frames like FLV's tags: a header with a 3-byte length, the
// payload, and a trailer. One run is one frame.

const (
	headerSize  = 11
	trailerSize = 4
	keptFrames  = 64

	makeAndReadFull = "bufio + make"
	poolAndReadFull = "bufio + sync.Pool"
	defaultBufio    = "bufio 4 KiB"
)

func frameRows() []row {
	var r1, r2, r3 []row
	kept := []target{{makeAndReadFull, 2.5}}
	for _, payload := range []int{100, 1 << 10, 64 << 10} {
		frames := "Frames of " + kibibytes(payload)
		r1 = append(r1, row{id: "R1", work: frames + ", borrowed, from memory", checks: 2000, rivals: func(string) []rival { return borrowRivals(newFrames(payload), false) }})
		r2 = append(r2, row{id: "R2", work: frames + ", borrowed, over TCP", checks: 2000, rivals: func(string) []rival { return borrowRivals(newFrames(payload), true) }})
		r3 = append(r3, row{
			id: "R3", work: frames + ", each kept for 64, from memory", targets: kept, checks: 2000,
			rivals: func(string) []rival { return keepRivals(newFrames(payload)) },
		})
	}
	return slices.Concat(r1, r2, r3)
}

func kibibytes(n int) string {
	if n < 1<<10 {
		return fmt.Sprint(n, " B")
	}
	return fmt.Sprint(n>>10, " KiB")
}

// frames is about 512 KiB of frames, which a source repeats.
type frames struct {
	data []byte
	size int // of one, in all
}

func newFrames(payload int) frames {
	size := headerSize + payload + trailerSize
	f := frames{data: testio.Bytes((512<<10/size + 1) * size), size: size}
	for frame := range slices.Chunk(f.data, size) {
		frame[1], frame[2], frame[3] = byte(payload>>16), byte(payload>>8), byte(payload)
	}
	return f
}

func payloadSize(header []byte) int { return int(header[1])<<16 | int(header[2])<<8 | int(header[3]) }

// A loop is a source that repeats its data for ever.
type loop struct {
	data []byte
	at   int
}

func (l *loop) Read(p []byte) (int, error) {
	n := copy(p, l.data[l.at:])
	l.at += n
	if l.at == len(l.data) {
		l.at = 0
	}
	return n, nil
}

// A parser takes n frames from r.
type parser func(c *measure.Consumer, r io.Reader, n int)

func (f frames) fromMemory(parse parser) func(*measure.Consumer, int) {
	return func(c *measure.Consumer, n int) { parse(c, &loop{data: f.data}, n) }
}

type dialer func(address string) net.Conn

func dialNet(address string) net.Conn { return must(net.Dial("tcp", address)) }

func dialNetpoll(address string) net.Conn {
	return must(netpoll.DialConnection("tcp", address, time.Minute))
}

func (f frames) overTCP(dial dialer, parse parser) func(*measure.Consumer, int) {
	return overTCP(f.data, func(n int) int { return n * f.size }, dial, parse)
}

// overTCP has a goroutine send data again and again over loopback, in large writes, up to the length of n items.
func overTCP(data []byte, length func(n int) int, dial dialer, parse parser) func(*measure.Consumer, int) {
	return func(c *measure.Consumer, n int) {
		l := must(net.Listen("tcp", "127.0.0.1:0"))
		defer l.Close()
		near, far := dial(l.Addr().String()), must(l.Accept())
		var sender sync.WaitGroup
		sender.Go(func() {
			for left := length(n); left > 0; {
				left -= must(far.Write(data[:min(left, len(data))]))
			}
			if _, ok := near.(*net.TCPConn); ok { // segmentio waits for a full buffer or the end; netpoll would drop what is unread
				must(0, far.(*net.TCPConn).CloseWrite())
			}
		})
		parse(c, near, n)
		sender.Wait()
		must(0, far.Close())
		_ = near.Close() // netpoll may have closed it already
	}
}

func borrowRivals(f frames, tcp bool) []rival {
	over, overNetpoll, bestRead := f.fromMemory, f.fromMemory, 32<<10
	if tcp {
		over = func(parse parser) func(*measure.Consumer, int) { return f.overTCP(dialNet, parse) }
		overNetpoll = func(parse parser) func(*measure.Consumer, int) { return f.overTCP(dialNetpoll, parse) }
		bestRead = 256 << 10
	}
	rivals := []rival{
		{ours, "poolio", over(borrowOurs)},
		{common, makeAndReadFull, over(copyOut(4<<10, func(_, n int) []byte { return make([]byte, n) }))},
		{peer, "netpoll", overNetpoll(borrowNetpoll)},
	}
	if f.size < 8<<10 {
		rivals = append(rivals, rival{peer, defaultBufio, over(borrowBufio(4 << 10))})
	}
	for _, size := range []int{16 << 10, 64 << 10, 256 << 10, 1 << 20} {
		if size > f.size && size < 4000*f.size {
			rivals = append(rivals,
				rival{peer, "bufio " + kibibytes(size), over(borrowBufio(size))},
				rival{peer, "fwd " + kibibytes(size), over(borrowFwd(size))},
				rival{peer, "bufiox " + kibibytes(size), over(borrowBufiox(size, f.size))})
		}
	}
	return append(rivals, rival{limit, "whole frames into one slice", over(knownFrames(f.size, bestRead))})
}

func borrowOurs(c *measure.Consumer, src io.Reader, n int) {
	r := poolio.NewReader(src)
	defer r.Release()
	for range n {
		size := payloadSize(must(r.Next(headerSize)))
		c.Use(must(r.Next(size + trailerSize))[:size])
	}
}

func borrowBufio(bufferSize int) parser {
	return func(c *measure.Consumer, src io.Reader, n int) {
		r := bufio.NewReaderSize(src, bufferSize)
		for range n {
			size := payloadSize(must(r.Peek(headerSize)))
			if whole := headerSize + size + trailerSize; whole <= bufferSize {
				c.Use(must(r.Peek(whole))[headerSize:][:size])
				must(r.Discard(whole))
				continue
			}
			must(r.Discard(headerSize)) // a payload as large as the buffer still fits alone
			c.Use(must(r.Peek(size)))
			must(r.Discard(size + trailerSize))
		}
	}
}

func borrowFwd(bufferSize int) parser {
	return func(c *measure.Consumer, src io.Reader, n int) {
		r := fwd.NewReaderSize(src, bufferSize)
		for range n {
			size := payloadSize(must(r.Next(headerSize)))
			c.Use(must(r.Next(size + trailerSize))[:size])
		}
	}
}

// borrowBufiox sizes the buffer with a first Peek, and releases only when the buffer is nearly
// used up, because each release moves the unread bytes.
func borrowBufiox(bufferSize, frameSize int) parser {
	return func(c *measure.Consumer, src io.Reader, n int) {
		r := bufiox.NewDefaultReader(src)
		must(r.Peek(min(bufferSize/2+1, n*frameSize)))
		for range n {
			size := payloadSize(must(r.Next(headerSize)))
			if r.ReadLen()+size+trailerSize+headerSize > bufferSize {
				must(0, r.Release(nil))
			}
			c.Use(must(r.Next(size + trailerSize))[:size])
		}
	}
}

// netpollReader has the default size of node, which measures best of those from 4 to 256 KiB.
func netpollReader(src io.Reader) netpoll.Reader {
	if conn, ok := src.(netpoll.Connection); ok {
		return conn.Reader()
	}
	return netpoll.NewReader(src)
}

func borrowNetpoll(c *measure.Consumer, src io.Reader, n int) {
	r := netpollReader(src)
	for range n {
		size := payloadSize(must(r.Next(headerSize)))
		c.Use(must(r.Next(size + trailerSize))[:size])
		must(0, r.Release())
	}
}

// knownFrames reads whole frames, whose size it is told, and so never moves a byte.
func knownFrames(frameSize, readSize int) parser {
	buf := make([]byte, 1+max(1, readSize/frameSize)*frameSize)[1:] // Go's copy is slowest from an odd address to an aligned one
	return func(c *measure.Consumer, src io.Reader, n int) {
		for left := n * frameSize; left > 0; {
			part := buf[:min(left, len(buf))]
			left -= must(io.ReadFull(src, part))
			for ; len(part) > 0; part = part[frameSize:] {
				c.Use(part[headerSize:][:payloadSize(part)])
			}
		}
	}
}

// copyOut reads each payload from a bufio.Reader into the memory that get gives for it.
func copyOut(bufferSize int, get func(i, n int) []byte) parser {
	return func(c *measure.Consumer, src io.Reader, n int) {
		r := bufio.NewReaderSize(src, bufferSize)
		for i := range n {
			size := payloadSize(must(r.Peek(headerSize)))
			must(r.Discard(headerSize))
			payload := get(i, size)
			must(io.ReadFull(r, payload))
			c.Use(payload)
			must(r.Discard(trailerSize))
		}
	}
}

func keepRivals(f frames) []rival {
	var made [keptFrames][]byte
	pooled := func(bufferSize int) func(*measure.Consumer, int) {
		var kept [keptFrames]*[]byte
		pool := sync.Pool{New: func() any {
			b := make([]byte, f.size)
			return &b
		}}
		return f.fromMemory(copyOut(bufferSize, func(i, n int) []byte {
			slot := &kept[uint(i)%keptFrames]
			if *slot != nil {
				pool.Put(*slot)
			}
			*slot = pool.Get().(*[]byte)
			return (**slot)[:n]
		}))
	}
	return []rival{
		{ours, "poolio", f.fromMemory(func(c *measure.Consumer, src io.Reader, n int) { keepOurs(c, src, n, nil) })},
		{dirty, onDirtyPool, f.fromMemory(func(c *measure.Consumer, src io.Reader, n int) { keepOurs(c, src, n, dirtyPool) })},
		{common, makeAndReadFull, f.fromMemory(copyOut(4<<10, func(i, n int) []byte {
			made[uint(i)%keptFrames] = make([]byte, n)
			return made[uint(i)%keptFrames]
		}))},
		{peer, poolAndReadFull, pooled(4 << 10)},
		{peer, poolAndReadFull + ", 16 KiB", pooled(16 << 10)},
		{peer, "netpoll", f.fromMemory(keepNetpoll)},
		{limit, "whole frames into one slice", f.fromMemory(knownFrames(f.size, keptFrames*f.size))},
	}
}

func keepOurs(c *measure.Consumer, src io.Reader, n int, pool *poolio.Pool) {
	r := poolio.NewReader(src, poolio.WithPool(pool))
	defer r.Release()
	var kept [keptFrames]poolio.View
	for i := range uint(n) {
		size := payloadSize(must(r.Next(headerSize)))
		slot := &kept[i%keptFrames]
		slot.Release()
		*slot = must(r.Take(size))
		for chunk := range slot.Chunks() {
			c.Use(chunk)
		}
		must(0, r.Skip(trailerSize))
	}
	for _, v := range kept {
		v.Release()
	}
}

func keepNetpoll(c *measure.Consumer, src io.Reader, n int) {
	r := netpollReader(src)
	var kept [keptFrames]netpoll.Reader
	for i := range uint(n) {
		size := payloadSize(must(r.Next(headerSize)))
		slot := &kept[i%keptFrames]
		if *slot != nil {
			must(0, (*slot).Release())
		}
		*slot = must(r.Slice(size))
		if c.Verify {
			c.Use(must((*slot).Next(size)))
		}
		for left := (*slot).Len(); left > 0; left -= 4096 { // as Use does; Next would join the pieces
			c.Use(must((*slot).Next(1)))
			must(0, (*slot).Skip(min(left, 4096)-1))
		}
		must(0, r.Skip(trailerSize))
	}
}
