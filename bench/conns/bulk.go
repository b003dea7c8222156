package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"net"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

// This file is row N4: a long run of frames in one direction, each with its length before it.

const (
	headSize = 4

	// A batch is this many bytes of payload. A run is the same batch many times over.
	batchSize = 1 << 20
)

var bulkRivals = []rival{onPoolio, onBufio, onLargeBufio}

// A bulkJob has the server read frames and answer with the checksum of their payloads, or else write
// frames when it is asked to. It does so twice, the first time to warm up.
type bulkJob struct {
	FrameSize, Batches int
	Writes             bool
}

// runs returns the number of batches in each run.
func (j bulkJob) runs() [2]int { return [2]int{1 + j.Batches/16, j.Batches} }

func printBulk(rounds int) error {
	printHead(bulkRivals, "N4, CPU for 1 MiB", "The server")
	for _, t := range transports {
		for _, job := range []bulkJob{{1 << 10, 96, false}, {64 << 10, 96, false}, {1 << 10, 96, true}, {64 << 10, 96, true}} {
			costs := map[rival]measure.Samples{}
			err := interleave(rounds, bulkRivals, func(r rival) error {
				cost, err := runBulk(setup{Rival: r, Transport: t, Bulk: &job})
				costs[r] = append(costs[r], cost)
				return err
			})
			if err != nil {
				return err
			}
			verb := "Reads"
			if job.Writes {
				verb = "Writes"
			}
			printLine([]string{string(t), fmt.Sprintf("%s frames of %d KiB", verb, job.FrameSize>>10)}, costCells(bulkRivals, costs)...)
		}
	}
	return nil
}

// runBulk returns a new server's CPU time for a batch.
func runBulk(s setup) (cost float64, err error) {
	server, err := s.start()
	if err != nil {
		return 0, err
	}
	defer server.Stop()
	conn, err := s.dial(server)
	if err != nil {
		return 0, err
	}
	defer func() { _ = conn.Close() }()
	payloads := testio.Bytes(batchSize)
	var batch []byte
	for at := 0; at < batchSize; at += s.Bulk.FrameSize {
		batch = binary.BigEndian.AppendUint32(batch, uint32(s.Bulk.FrameSize))
		batch = append(batch, payloads[at:][:s.Bulk.FrameSize]...)
	}
	got := make([]byte, len(batch))
	for _, batches := range s.Bulk.runs() {
		var sum uint32
		for range batches {
			sum = crc32.Update(sum, crc32.IEEETable, payloads)
		}
		before := server.CPU()
		if s.Bulk.Writes {
			err = download(conn, batch, got, batches)
		} else {
			err = upload(conn, batch, batches, sum)
		}
		if err != nil {
			return 0, err
		}
		cost = (server.CPU() - before) / float64(batches)
	}
	return cost, nil
}

func upload(conn net.Conn, batch []byte, batches int, sum uint32) error {
	for range batches {
		if _, err := conn.Write(batch); err != nil {
			return err
		}
	}
	return expect(conn, binary.BigEndian.AppendUint32(nil, sum), make([]byte, crc32.Size))
}

func download(conn net.Conn, batch, got []byte, batches int) error {
	_, err := io.WriteString(conn, "\n")
	for ; batches > 0 && err == nil; batches-- {
		err = expect(conn, batch, got)
	}
	return err
}

func serveBulk(s setup) error {
	payloads := testio.Bytes(batchSize)
	l, err := s.listen()
	if err != nil {
		return err
	}
	conn, err := l.Accept()
	if err != nil {
		return err
	}
	r, w := s.Rival.buffer(conn)
	defer release(r)
	for _, batches := range s.Bulk.runs() {
		frames := batches * batchSize / s.Bulk.FrameSize
		if s.Bulk.Writes {
			err = writeFrames(r, w, frames, s.Bulk.FrameSize, payloads)
		} else {
			err = readFrames(r, w, frames)
		}
		if err != nil {
			return err
		}
	}
	_, _ = r.ReadSlice('\n') // the process must last until its CPU time has been read
	return nil
}

func writeFrames(r reader, w writer, frames, size int, payloads []byte) error {
	if _, err := r.ReadSlice('\n'); err != nil {
		return err
	}
	for i := range frames { // Flush reports an error
		_, _ = w.Write(binary.BigEndian.AppendUint32(w.AvailableBuffer(), uint32(size)))
		_, _ = w.Write(payloads[i*size%len(payloads):][:size])
	}
	return w.Flush()
}

func readFrames(r reader, w writer, frames int) error {
	var next func(n int) ([]byte, error)
	switch r := r.(type) {
	case *poolio.Reader:
		next = r.Next
	case *bufio.Reader:
		next = nextOf(r)
	}
	var sum uint32
	for range frames {
		head, err := next(headSize)
		if err != nil {
			return err
		}
		payload, err := next(int(binary.BigEndian.Uint32(head)))
		if err != nil {
			return err
		}
		sum = crc32.Update(sum, crc32.IEEETable, payload)
	}
	_, _ = w.Write(binary.BigEndian.AppendUint32(nil, sum)) // Flush reports an error
	return w.Flush()
}

// nextOf returns a function that borrows the next n bytes: where they lie if they fit r's buffer, and
// otherwise in one slice that it reuses.
func nextOf(r *bufio.Reader) func(n int) ([]byte, error) {
	var large []byte
	return func(n int) ([]byte, error) {
		if n <= r.Size() {
			p, err := r.Peek(n)
			_, _ = r.Discard(len(p))
			return p, err
		}
		if n > len(large) {
			large = make([]byte, n)
		}
		_, err := io.ReadFull(r, large[:n])
		return large[:n], err
	}
}
