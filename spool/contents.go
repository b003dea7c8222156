package spool

import (
	"io"
	"os"
	"sort"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/mem"
)

// contents says where a Buffer's bytes are. Bytes are only ever added, so a copy of it stays true, and can be
// read with no lock.
//
//	[ part ] [ part ] [ part | free ]   [ file ]
//	0                        inMemory          size
type contents struct {
	parts          []part
	free           []byte
	file           *os.File
	inMemory, size int64
	owner          *Buffer
}

type part struct {
	start     int64
	mem.Piece // all that was checked out
	holder    mem.Handle
}

// extend adds the first n bytes of free.
func (c *contents) extend(n int) {
	c.free = c.free[n:]
	c.inMemory += int64(n)
	c.size += int64(n)
}

// memoryFrom yields the bytes in memory from an offset on.
func (c *contents) memoryFrom(offset int64, yield func(mem.Piece) bool) {
	i := sort.Search(len(c.parts), func(i int) bool { return c.parts[i].start > offset }) - 1
	for ; offset < c.inMemory; i++ {
		p := &c.parts[i]
		bytes := p.Data[offset-p.start : min(int64(len(p.Data)), c.inMemory-p.start)]
		if !yield(mem.Piece{Data: bytes, Block: p.Block}) {
			return
		}
		offset += int64(len(bytes))
	}
}

func (c *contents) ReadAt(p []byte, offset int64) (n int, err error) {
	c.memoryFrom(offset, func(piece mem.Piece) bool {
		n += copy(p[n:], piece.Data)
		return n < len(p)
	})
	if n == len(p) {
		return n, nil
	}
	fromFile, err := c.file.ReadAt(p[n:], offset+int64(n)-c.inMemory)
	if err == io.EOF { // someone has cut the file
		err = io.ErrUnexpectedEOF
	}
	return n + fromFile, err
}

// maxBatch is the most parts that one write is given, so that a call which soon fails does little work.
const maxBatch = 64

func (c *contents) WriteFrom(w io.Writer, offset int64) (n int64, err error) {
	sink := foreign.NewSink(w)
	for offset < c.inMemory && err == nil {
		batch := make([]mem.Piece, 0, maxBatch)
		c.memoryFrom(offset, func(piece mem.Piece) bool {
			batch = append(batch, piece)
			return len(batch) < maxBatch
		})
		var sent int
		sent, err = sink.SendPieces(batch, 0, nil)
		n, offset = n+int64(sent), offset+int64(sent)
	}
	if err != nil || offset == c.size {
		return n, err
	}
	fromFile, err := poolio.Copy(w, io.NewSectionReader(c, offset, c.size-offset), poolio.WithPool(c.owner.config.Pool))
	return n + fromFile, err
}

func (c *contents) Release() { c.owner.letGo() }
