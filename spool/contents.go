package spool

import (
	"io"
	"os"
	"sort"

	"github.com/poolio/poolio"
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
	start int64
	bytes []byte // all of the block
	block poolio.Block
}

// extend adds the first n bytes of free.
func (c *contents) extend(n int) {
	c.free = c.free[n:]
	c.inMemory += int64(n)
	c.size += int64(n)
}

// memoryFrom yields the bytes in memory from an offset on.
func (c *contents) memoryFrom(offset int64, yield func([]byte) bool) {
	i := sort.Search(len(c.parts), func(i int) bool { return c.parts[i].start > offset }) - 1
	for ; offset < c.inMemory; i++ {
		p := &c.parts[i]
		bytes := p.bytes[offset-p.start : min(int64(len(p.bytes)), c.inMemory-p.start)]
		if !yield(bytes) {
			return
		}
		offset += int64(len(bytes))
	}
}

func (c *contents) ReadAt(p []byte, offset int64) (n int, err error) {
	c.memoryFrom(offset, func(bytes []byte) bool {
		n += copy(p[n:], bytes)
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

func (c *contents) WriteFrom(w io.Writer, offset int64) (int64, error) {
	var slices [][]byte
	c.memoryFrom(offset, func(bytes []byte) bool {
		slices = append(slices, bytes)
		return true
	})
	memory := poolio.ViewOf(slices...)
	defer memory.Release()
	n, err := memory.WriteTo(w)
	offset += n
	if err != nil || offset == c.size {
		return n, err
	}
	fromFile, err := poolio.Copy(w, io.NewSectionReader(c, offset, c.size-offset), poolio.WithPool(c.owner.config.Pool))
	return n + fromFile, err
}

func (c *contents) Release() { c.owner.letGo() }
