package poolio_test

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"net"
	"net/textproto"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

func ExampleReader() {
	r := poolio.NewReader(strings.NewReader("one\r\ntwo")) // in place of bufio.NewReader
	for {
		line, _, err := r.ReadLine()
		if err != nil {
			break // at the end of its input, a Reader needs no Release
		}
		fmt.Printf("%s\n", line)
	}
	// Output:
	// one
	// two
}

// inside is for the reads after a frame's first, where even a clean end means a cut frame.
func inside(err error) error {
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}

// readTag prints one FLV tag. It returns io.EOF only between tags.
func readTag(r *poolio.Reader) error {
	kind, err := r.ReadByte()
	if err != nil {
		return err
	}
	size, err := r.ReadBE(3)
	if err != nil {
		return inside(err)
	}
	if err := r.Skip(7); err != nil { // the timestamp and the stream
		return inside(err)
	}
	var sum uint32
	if err := r.ReadRange(int(size), func(piece []byte) {
		sum = crc32.Update(sum, crc32.IEEETable, piece)
	}); err != nil {
		return inside(err)
	}
	fmt.Printf("tag %d: %d bytes, checksum %08x\n", kind, size, sum)
	return inside(r.Skip(4)) // the size again
}

// This parses FLV tags of any size in one block of memory.
func ExampleReader_ReadRange() {
	const tags = "\x09\x00\x00\x05\x00\x00\x00\x00\x00\x00\x00video\x00\x00\x00\x10" +
		"\x08\x00\x00\x05\x00\x00\x00\x00\x00\x00\x00" // cut before its payload
	r := poolio.NewReader(strings.NewReader(tags))
	defer r.Release()
	var err error
	for err == nil {
		err = readTag(r)
	}
	fmt.Println(err, "at byte", r.Offset())
	// Output:
	// tag 9: 5 bytes, checksum 7cc7da2c
	// unexpected EOF at byte 31
}

// This hands length-prefixed frames to workers, which release them.
func ExampleReader_Take() {
	frames := make(chan poolio.View)
	var total atomic.Int64
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for frame := range frames {
				total.Add(int64(frame.Len()))
				frame.Release()
			}
		})
	}

	r := poolio.NewReader(strings.NewReader("\x00\x05hello\x00\x06worker"), poolio.WithLimit(1<<20))
	defer r.Release()
	for {
		size, err := r.ReadBE(2)
		if err == io.EOF {
			break
		} else if err != nil {
			fmt.Println(err)
			break
		}
		frame, err := r.Take(int(size))
		if err != nil {
			fmt.Println(inside(err))
			break
		}
		frames <- frame
	}
	close(frames)
	workers.Wait()
	fmt.Println(total.Load(), "bytes")
	// Output: 11 bytes
}

// This reads an RTSP or HTTP head whole, under a limit, and leaves its parsing to net/textproto.
func ExampleReader_ReadUntil() {
	const request = "ANNOUNCE /live RTSP/1.0\r\ncseq: 7\r\nContent-Length: 3\r\n\r\nv=0"
	r := poolio.NewReader(strings.NewReader(request), poolio.WithLimit(8<<10))
	defer r.Release()

	serve := func() error {
		head, err := r.ReadUntil("\r\n\r\n")
		if err != nil {
			return err
		}
		parser := textproto.NewReader(bufio.NewReaderSize(bytes.NewReader(head), len(head)))
		first, err := parser.ReadLine()
		if err != nil {
			return err
		}
		header, err := parser.ReadMIMEHeader() // it copies, so the next call on r may end head's life
		if err != nil {
			return err
		}
		length, err := strconv.Atoi(header.Get("Content-Length"))
		if err != nil {
			return err
		}
		body, err := r.Next(length)
		fmt.Printf("%s, number %s: %s\n", first, header.Get("CSeq"), body)
		return inside(err)
	}
	if err := serve(); err != nil {
		fmt.Println(err)
	}
	// Output: ANNOUNCE /live RTSP/1.0, number 7: v=0
}

func ExampleReader_SkipUntil() {
	r := poolio.NewReader(strings.NewReader("short\nfar too long a line\nfine\n"), poolio.WithLimit(10))
	defer r.Release()
	for {
		line, err := r.ReadUntil("\n")
		if errors.Is(err, poolio.ErrTooLarge) {
			line, err = []byte("(skipped)\n"), r.SkipUntil("\n")
		}
		if err != nil {
			break
		}
		fmt.Printf("%s", line)
	}
	// Output:
	// short
	// (skipped)
	// fine
}

// A channelSource is the bytes of the slices that come on a channel.
type channelSource struct {
	slices <-chan []byte
	rest   []byte
}

func (s *channelSource) Read(p []byte) (int, error) {
	for len(s.rest) == 0 {
		var open bool
		s.rest, open = <-s.slices
		if !open {
			return 0, io.EOF
		}
	}
	n := copy(p, s.rest)
	s.rest = s.rest[n:]
	return n, nil
}

// This parses messages that arrive on a channel, cut in arbitrary places.
func ExampleReader_channel() {
	packets := make(chan []byte, 3)
	packets <- []byte("\x05he")
	packets <- []byte("llo\x05")
	packets <- []byte("world")
	close(packets)

	r := poolio.NewReader(&channelSource{slices: packets})
	defer r.Release()
	for size, err := r.ReadUvarint(); err == nil; size, err = r.ReadUvarint() {
		message, err := r.Next(int(min(size, 1<<30))) // too much for the limit, but not for an int
		if err != nil {
			fmt.Println(inside(err))
			return
		}
		fmt.Printf("%s\n", message)
	}
	// Output:
	// hello
	// world
}

// A handedOver connection reads through the Reader that has read ahead on it.
type handedOver struct {
	net.Conn
	r *poolio.Reader
}

func (c handedOver) Read(p []byte) (int, error) { return c.r.Read(p) }

// This looks at a connection's first byte, and hands it to TLS with nothing lost.
func ExampleReader_handOver() {
	serverConfig, clientConfig := testio.TLSConfigs() // a certificate, and trust in it
	conn, far := net.Pipe()
	go func() {
		client := tls.Client(far, clientConfig)
		if _, err := io.WriteString(client, "secret"); err != nil {
			log.Print(err)
		}
		_ = client.Close()
	}()

	r := poolio.NewReader(conn)
	defer r.Release()
	conn = handedOver{conn, r}
	const handshake = 0x16
	if first, err := r.Peek(1); err == nil && first[0] == handshake {
		conn = tls.Server(conn, serverConfig)
	}

	message, err := poolio.ReadAll(conn)
	fmt.Printf("%s %v\n", message, err)
	// Output: secret <nil>
}

func ExampleView_NewReader() {
	v := poolio.ViewOf([]byte("\x00\x00\x01"), []byte("\x02name\x00"))
	defer v.Release()
	r := v.NewReader()
	defer r.Release()
	id, _ := r.ReadBE(4)
	name, _ := r.ReadUntil("\x00")
	fmt.Printf("%d %q\n", id, name)
	// Output: 258 "name\x00"
}
