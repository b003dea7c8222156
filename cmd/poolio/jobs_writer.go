package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
)

const logWriters = 8

// A writeFunc writes data to w.
type writeFunc func(w io.Writer, data []byte) error

// toFile has write fill a temporary file. When c verifies, it gets the file's bytes, after
// arrange if that is not nil.
func toFile(write writeFunc, arrange func([]byte) []byte) func(*input, *measure.Consumer) error {
	return func(in *input, c *measure.Consumer) (err error) {
		if in.output == nil {
			in.output, err = newScratchFile(os.TempDir())
			if err != nil {
				return err
			}
		}
		f := in.output.File
		if c.Verify {
			err = f.Truncate(0)
		}
		if err := cmp.Or(err, rewind(f), write(f, in.data)); err != nil || !c.Verify {
			return err
		}
		written, err := poolio.ReadAll(io.NewSectionReader(f, 0, 2*maxInput))
		if arrange != nil {
			written = arrange(written)
		}
		c.Use(written)
		return err
	}
}

func rewind(f *os.File) error {
	_, err := f.Seek(0, io.SeekStart)
	return err
}

func writeUsual(sink io.Writer, data []byte) error {
	w := bufio.NewWriter(sink)
	for part := range slices.Chunk(data, writeSize) {
		_, _ = w.Write(part) // Flush reports it
	}
	return w.Flush()
}

func write(sink io.Writer, data []byte) error {
	w := poolio.NewWriter(sink)
	for part := range slices.Chunk(data, writeSize) {
		_, _ = w.Write(part) // Close reports it
	}
	return w.Close()
}

// A lockedWriter is how goroutines usually share a log.
type lockedWriter struct {
	mu sync.Mutex
	w  *bufio.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}

func logUsual(sink io.Writer, data []byte) error {
	l := &lockedWriter{w: bufio.NewWriter(sink)}
	logRecords(l, data)
	return l.w.Flush()
}

func logBatched(sink io.Writer, data []byte) error {
	b := poolio.NewBatchWriter(sink, 0, 100*time.Millisecond)
	logRecords(b, data)
	return b.Close()
}

// logRecords writes data's whole records from several goroutines, and then the rest. The
// caller's last flush reports any error.
func logRecords(w io.Writer, data []byte) {
	records := len(data) / writeSize
	var writers sync.WaitGroup
	for first := range logWriters {
		writers.Go(func() {
			for i := first; i < records; i += logWriters {
				_, _ = w.Write(data[i*writeSize:][:writeSize])
			}
		})
	}
	writers.Wait()
	_, _ = w.Write(data[records*writeSize:])
}

// sortRecords undoes the order in which goroutines happened to write.
func sortRecords(log []byte) []byte {
	return slices.Concat(slices.SortedFunc(slices.Chunk(log, writeSize), bytes.Compare)...)
}

// toSocket has send write to a connection on this machine, whose other end goes to c.
func toSocket(send func(net.Conn, *input) error) func(*input, *measure.Consumer) error {
	return func(in *input, c *measure.Consumer) error {
		near, far, err := loopback()
		if err != nil {
			return err
		}
		received := make(chan error)
		go func() {
			_, err := poolio.Copy(c, far)
			received <- errors.Join(err, far.Close())
		}()
		return cmp.Or(send(near, in), near.Close(), <-received)
	}
}

func loopback() (near, far net.Conn, err error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	defer l.Close()
	near, err = net.Dial("tcp", l.Addr().String())
	if err != nil {
		return nil, nil, err
	}
	far, err = l.Accept()
	if err != nil {
		return nil, nil, errors.Join(err, near.Close())
	}
	return near, far, nil
}

func sendUsual(conn net.Conn, in *input) error {
	w := bufio.NewWriter(conn)
	for body := range slices.Chunk(in.data, bodySize) {
		_, _ = w.Write(binary.BigEndian.AppendUint32(w.AvailableBuffer(), uint32(len(body))))
		_, _ = w.Write(body) // Flush reports it
	}
	return w.Flush()
}

func send(conn net.Conn, in *input) error {
	if in.bodies == nil {
		for body := range slices.Chunk(in.data, bodySize) {
			block := poolio.Checkout(len(body))
			in.bodies = append(in.bodies, block.Freeze(copy(block.Bytes(), body)))
		}
	}
	w := poolio.NewWriter(conn)
	for _, body := range in.bodies {
		_ = w.WriteBE(uint64(body.Len()), lengthSize)
		_, _ = w.WriteView(body) // Close reports it
	}
	return w.Close()
}
