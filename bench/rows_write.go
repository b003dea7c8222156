package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

func writeRows() []row {
	rows := []row{{id: "B1", work: "10,000 lines of 20 B to a file", rivals: writeLinesRivals}}
	for _, size := range []int{1 << 10, 64 << 10} {
		for _, batch := range []int{1, 60} {
			rows = append(rows, row{
				id: "B2", work: fmt.Sprintf("A header and a view of %s to TCP, flushed by %d", kibibytes(size), batch),
				checks: 3, targets: []target{{"bufio", 0.95}}, rivals: func(string) []rival { return sendFramesRivals(size, batch) },
			})
		}
	}
	return append(rows, row{id: "B3", work: "`BatchWriter`: 8 goroutines write 10,000 records of 100 B to a file", rivals: batchRivals})
}

// toFile runs write on a file from its start. Writing over the same pages keeps the file
// system's own allocation out of the time.
func toFile(dir string, write func(*os.File)) func(*measure.Consumer, int) {
	name := filepath.Join(dir, "written")
	return func(c *measure.Consumer, n int) {
		f := must(os.OpenFile(name, os.O_CREATE|os.O_WRONLY, 0o600))
		defer f.Close()
		if c.Verify {
			must(0, f.Truncate(0))
		}
		for range n {
			must(f.Seek(0, io.SeekStart))
			write(f)
		}
		if c.Verify {
			c.Use(must(os.ReadFile(name)))
		}
	}
}

func writeLinesRivals(dir string) []rival {
	text := lines(10_000, 20, 20)
	var each []string
	for line := range bytes.Lines(text) {
		each = append(each, string(line))
	}
	viaBufio := func(w *bufio.Writer) {
		for _, line := range each {
			_, _ = w.WriteString(line) // Flush reports it
		}
		must(0, w.Flush())
	}
	reused := bufio.NewWriterSize(nil, 64<<10)
	return []rival{
		{ours, "poolio", toFile(dir, func(f *os.File) {
			w := poolio.NewWriter(f)
			for _, line := range each {
				_, _ = w.WriteString(line) // Close reports it
			}
			must(0, w.Close())
		})},
		{common, "unbuffered", toFile(dir, func(f *os.File) {
			for _, line := range each {
				must(f.WriteString(line))
			}
		})},
		{common, "bufio", toFile(dir, func(f *os.File) { viaBufio(bufio.NewWriter(f)) })},
		{peer, "bufio 64 KiB, reused", toFile(dir, func(f *os.File) { reused.Reset(f); viaBufio(reused) })},
		{limit, "one write", toFile(dir, func(f *os.File) { must(f.Write(text)) })},
	}
}

// toTCP runs send on a connection whose other end a goroutine drains in large reads.
func toTCP(send func(conn net.Conn, n int)) func(*measure.Consumer, int) {
	room := make([]byte, 256<<10)
	return func(c *measure.Consumer, n int) {
		l := must(net.Listen("tcp", "127.0.0.1:0"))
		defer l.Close()
		near, far := dialNet(l.Addr().String()), must(l.Accept())
		var draining sync.WaitGroup
		draining.Go(func() { must(io.CopyBuffer(c, struct{ io.Reader }{far}, room)) })
		send(near, n)
		must(0, near.Close())
		draining.Wait()
		must(0, far.Close())
	}
}

func sendFramesRivals(size, batch int) []rival {
	header, payload := testio.Bytes(headerSize), testio.Bytes(size)
	block := poolio.Checkout(size)
	copy(block.Bytes(), payload)
	view := block.Freeze(size) //pooliovet:ignore it lasts as long as the row
	joined := bytes.Repeat(slices.Concat(header, payload), batch)
	viaBufio := func(size int) func(*measure.Consumer, int) {
		return toTCP(func(conn net.Conn, n int) {
			w := bufio.NewWriterSize(conn, size)
			for range n {
				for range batch {
					must(w.Write(header))
					must(w.Write(payload))
				}
				must(0, w.Flush())
			}
		})
	}
	return []rival{
		{ours, "poolio", toTCP(func(conn net.Conn, n int) {
			w := poolio.NewWriter(conn)
			for range n {
				for range batch {
					must(w.Write(header))
					must(w.WriteView(view))
				}
				must(0, w.Flush())
			}
		})},
		{common, "bufio", viaBufio(4096)},
		{peer, "bufio 64 KiB", viaBufio(64 << 10)},
		{peer, "net.Buffers", toTCP(func(conn net.Conn, n int) {
			var pieces net.Buffers
			room := make(net.Buffers, 0, 2*batch)
			for range n {
				pieces = room
				for range batch {
					pieces = append(pieces, header, payload)
				}
				must(pieces.WriteTo(conn))
			}
		})},
		{limit, "one write", toTCP(func(conn net.Conn, n int) {
			for range n {
				must(conn.Write(joined))
			}
		})},
	}
}

// A locked writer is how goroutines usually share one.
type locked[W io.Writer] struct {
	mu sync.Mutex
	w  W
}

func (l *locked[W]) Write(p []byte) (int, error) {
	l.mu.Lock()
	n, err := l.w.Write(p)
	l.mu.Unlock()
	return n, err
}

func batchRivals(dir string) []rival {
	const writers, records = 8, 10_000
	record := lines(1, 100, 100)
	all := bytes.Repeat(record, records)
	share := func(w io.Writer) {
		var running sync.WaitGroup
		for range writers {
			running.Go(func() {
				for range records / writers {
					must(w.Write(record))
				}
			})
		}
		running.Wait()
	}
	viaBufio := func(size int) func(*measure.Consumer, int) {
		l := &locked[*bufio.Writer]{w: bufio.NewWriterSize(nil, size)}
		return toFile(dir, func(f *os.File) {
			l.w.Reset(f)
			share(l)
			must(0, l.w.Flush())
		})
	}
	return []rival{
		{ours, "poolio", toFile(dir, func(f *os.File) {
			b := poolio.NewBatchWriter(f, 64<<10, 100*time.Millisecond)
			share(b)
			must(0, b.Close())
		})},
		{reference, "mutex, unbuffered", toFile(dir, func(f *os.File) { share(&locked[*os.File]{w: f}) })},
		{common, "mutex + bufio", viaBufio(4096)},
		{peer, "mutex + bufio 64 KiB", viaBufio(64 << 10)},
		{limit, "one write", toFile(dir, func(f *os.File) { must(f.Write(all)) })},
	}
}
