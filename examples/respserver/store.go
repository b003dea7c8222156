package main

import (
	"sync"

	"github.com/poolio/poolio"
)

// How a value is kept depends on its size.
const (
	// Below minPooled it is a plain slice, whose garbage costs less than a View's counts. From there it is
	// copied to a block of its own, which the pool reuses.
	minPooled = 512

	// From minShared it stays in the blocks that it was read into. It may outlive all its neighbours there,
	// so a shorter one would waste too much.
	minShared = 8 << 10
)

// A value is a plain slice, or else a View, which its holder releases.
type value struct {
	text []byte
	view poolio.View
	size int
}

func textValue(text []byte) value { return value{text: text, size: len(text)} }

func viewValue(v poolio.View) value { return value{view: v, size: v.Len()} }

func (v *value) isView() bool { return v.size > len(v.text) }

func (v *value) release() {
	if v.isView() {
		v.view.Release()
	}
}

// A store holds one value for each key. The zero store is empty, and has no budget.
type store struct {
	pool   *poolio.Pool
	budget int64 // for the values' bytes, or 0

	mu     sync.Mutex
	values map[string]*value // whose bytes never change
	used   int64
}

// set keeps v, which may be borrowed, and which the caller still releases. It reports whether the budget had room.
func (s *store) set(key []byte, v *value) bool {
	kept := value{size: v.size}
	switch {
	case v.isView():
		kept.view = v.view.Clone()
	case v.size < minPooled:
		kept.text = clone(v.text)
	default:
		block, err := s.pool.Checkout(v.size)
		if err != nil {
			return false
		}
		kept.view = block.Freeze(copy(block.Bytes(), v.text))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	slot, used := s.values[string(key)], s.used+int64(kept.size)
	if slot != nil {
		used -= int64(slot.size)
	}
	if s.budget > 0 && used > s.budget {
		kept.release()
		return false
	}
	if slot == nil {
		if s.values == nil {
			s.values = map[string]*value{}
		}
		slot = new(value)
		s.values[string(key)] = slot
	}
	slot.release()
	*slot, s.used = kept, used
	return true
}

// clone is bytes.Clone without the spare capacity, and takes less time for a few bytes.
func clone(text []byte) []byte {
	own := make([]byte, len(text))
	copy(own, text)
	return own
}

// get makes v the key's value, if it has one. The caller releases v, which stays whole whatever happens to the key.
func (s *store) get(key []byte, v *value) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	slot := s.values[string(key)]
	if slot == nil {
		return false
	}
	*v = *slot
	if slot.isView() {
		v.view = slot.view.Clone()
	}
	return true
}

// remove returns how many of the keys there were.
func (s *store) remove(keys [][]byte) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range keys {
		if slot := s.values[string(key)]; slot != nil {
			slot.release()
			s.used -= int64(slot.size)
			delete(s.values, string(key))
			n++
		}
	}
	return n
}

func (s *store) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, slot := range s.values {
		slot.release()
	}
	s.values, s.used = nil, 0
}
