package mem

import (
	"sync"
	"sync/atomic"
)

// A sheaf is some leases on one block, for a reader that shares frame after frame of it.
// They have one reference and one trip to a pool between them, so drawing one takes no
// atomic write. Frames of 1 KiB are taken and released 1.3 times as fast for it.
type sheaf struct {
	// open counts the leases that have not ended, drawn or not, and the chain that is
	// drawing them. Whoever brings it to zero gives up the block.
	open  atomic.Int32
	drawn int
	block *Block

	leases [32]lease
}

// minSheaf is how many frames a sheaf must be likely to serve, to be worth its memory.
const minSheaf = 4

var sheaves = sync.Pool{New: func() any {
	s := new(sheaf)
	for i := range s.leases {
		s.leases[i].sheaf = s
	}
	return s
}}

// share returns a new holder of data, which lies in b with ahead unread bytes after it.
func (c *Chain) share(b *Block, data []byte, ahead int) Handle {
	s := c.sheaf
	if s == nil || s.block != b || s.drawn == len(s.leases) {
		c.closeSheaf()
		b.retain()
		// A stale handle to any of the leases would hide a leak of the others. That is
		// harmless only where no budget or reserve waits for it to be found.
		if !b.plain || ahead/minSheaf < len(data) {
			return b.hold(data, kindView)
		}
		s = sheaves.Get().(*sheaf)
		s.block, s.drawn, c.sheaf = b, 0, s
		s.open.Store(int32(len(s.leases) + 1))
	}
	s.drawn++
	return s.leases[s.drawn-1].begin(b, data)
}

// closeSheaf gives up the leases that have not been drawn.
func (c *Chain) closeSheaf() {
	if s := c.sheaf; s != nil {
		c.sheaf = nil
		s.end(len(s.leases) + 1 - s.drawn)
	}
}

func (s *sheaf) end(n int) {
	if s.open.Add(int32(-n)) == 0 {
		b := s.block
		s.block = nil
		sheaves.Put(s)
		b.Release()
	}
}
