package main

import (
	"sync"

	"github.com/poolio/poolio"
)

// A store holds one View for each key. The zero store is empty.
type store struct {
	mu     sync.Mutex
	values map[string]*poolio.View
}

// set keeps value, which the caller still releases.
func (s *store) set(key []byte, value poolio.View) {
	kept := value.Clone()
	s.mu.Lock()
	defer s.mu.Unlock()
	slot := s.values[string(key)]
	if slot == nil {
		if s.values == nil {
			s.values = map[string]*poolio.View{}
		}
		slot = new(poolio.View)
		s.values[string(key)] = slot
	}
	slot.Release()
	*slot = kept
}

// get returns a View that the caller releases. It stays whole whatever happens to the key.
func (s *store) get(key []byte) (poolio.View, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if slot := s.values[string(key)]; slot != nil {
		return slot.Clone(), true
	}
	return poolio.View{}, false
}

// remove returns how many of the keys there were.
func (s *store) remove(keys [][]byte) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range keys {
		if slot := s.values[string(key)]; slot != nil {
			slot.Release()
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
		slot.Release()
	}
	s.values = nil
}
