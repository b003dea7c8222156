//go:build !purego

package jsondec

import "strings"

// A slab is ordinary memory from which short strings, and small values with no pointers, are cut. That saves most of
// the allocations of a document. Whoever keeps one of them keeps its slab alive, so a slab is small.
type slab struct {
	memory []byte
	used   int

	// headers are for strings in interfaces. They point only into memory, so together they are under 4 KiB.
	headers []string
}

const (
	slabSize    = 3456 // a size that the allocator has
	slabHeaders = 32

	// maxInSlab is the most that is worth leaving the rest of a slab unused for.
	maxInSlab = 512
)

func (s *slab) renew() {
	all := new([slabSize / 8]uint64) // which is aligned
	s.memory, s.used, s.headers = bytesAt(addressOf(all), slabSize), 0, nil
}

// bytes returns n bytes, with any contents and no spare capacity.
func (s *slab) bytes(n int) []byte {
	if n > len(s.memory)-s.used || n == 0 {
		if n > maxInSlab || n == 0 {
			return make([]byte, n)
		}
		s.renew()
	}
	s.used += n
	return s.memory[s.used-n : s.used : s.used]
}

// words returns the aligned address of n bytes, for n from 1 to maxInSlab.
func (s *slab) words(n int) pointer {
	at := (s.used + 7) &^ 7
	if n > len(s.memory)-at {
		s.renew()
		at = 0
	}
	s.used = at + n
	return addressOf(&s.memory[at])
}

// copy returns text in memory that may be kept.
func (s *slab) copy(text string) string {
	if len(text) > maxInSlab || text == "" {
		return strings.Clone(text)
	}
	p := s.bytes(len(text))
	copy(p, text)
	return asString(p)
}

// header returns the address of a variable that holds text, which is the latest string to have been made.
func (s *slab) header(text string) pointer {
	if len(text) > maxInSlab {
		own := text
		return addressOf(&own)
	}
	if len(s.headers) == cap(s.headers) {
		s.headers = make([]string, 0, slabHeaders)
	}
	s.headers = append(s.headers, text)
	return addressOf(&s.headers[len(s.headers)-1])
}
