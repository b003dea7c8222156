package main

import (
	"bufio"
	"io"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

func pipeRows() []row {
	return []row{pipeRow("100 B", 100), pipeRow("32 KiB", 32<<10)}
}

// pipeRow is one goroutine's writes to another, which reads 32 KiB at a time as io.Copy does.
func pipeRow(name string, size int) row {
	return row{
		id: "M1", work: "`Pipe`, a write of " + name, checks: 1000,
		rivals: func(string) []rival {
			data, buf := testio.Bytes(size), make([]byte, 32<<10)
			through := func(open func() (io.Reader, io.WriteCloser)) func(*measure.Consumer, int) {
				return func(c *measure.Consumer, n int) {
					r, w := open()
					go func() {
						for range n {
							must(w.Write(data))
						}
						must(0, w.Close())
					}()
					for got, err := r.Read(buf); err == nil; got, err = r.Read(buf) {
						c.Use(buf[:got])
					}
				}
			}
			return []rival{
				{ours, "poolio", through(func() (io.Reader, io.WriteCloser) { return poolio.Pipe(0) })},
				{common, "io.Pipe", through(func() (io.Reader, io.WriteCloser) { return io.Pipe() })},
				{peer, "io.Pipe + bufio, flushed at the end", through(func() (io.Reader, io.WriteCloser) {
					r, w := io.Pipe()
					return r, bufferedPipe{bufio.NewWriterSize(w, 32<<10), w}
				})},
			}
		},
	}
}

type bufferedPipe struct {
	*bufio.Writer
	pipe io.Closer
}

func (b bufferedPipe) Close() error {
	must(0, b.Flush())
	return b.pipe.Close()
}
