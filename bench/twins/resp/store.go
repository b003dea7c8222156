package main

import "sync"

// A store is the rivals' map of values, which allocates a key only once.
type store struct {
	mu     sync.Mutex
	values map[string]*[]byte
}

func newStore() *store { return &store{values: map[string]*[]byte{}} }

func (s *store) get(key []byte) (value []byte, ok bool) {
	s.mu.Lock()
	slot := s.values[string(key)]
	if slot != nil {
		value = *slot
	}
	s.mu.Unlock()
	return value, slot != nil
}

// set keeps value, which nobody may change afterwards.
func (s *store) set(key, value []byte) {
	s.mu.Lock()
	slot := s.values[string(key)]
	if slot == nil {
		slot = new([]byte)
		s.values[string(key)] = slot
	}
	*slot = value
	s.mu.Unlock()
}
