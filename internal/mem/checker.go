package mem

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
)

const (
	// spoiled fills a checked pool's idle blocks. It is neither text nor a
	// plausible length, and a run of it is not UTF-8.
	spoiled = 0xDB

	// A checked pool's lists are hidden from the collector, so it bounds them.
	maxIdle = 64 << 20

	// One mistake in a loop must not fill the memory or the screen.
	maxFaults = 20
)

// A checker watches the holders and the idle blocks of a checked pool. It keeps
// the idle blocks itself, since a sync.Pool drops them at random under -race.
type checker struct {
	mu        sync.Mutex
	holders   map[*holder]struct{}
	unused    []*holder           // recycled, so that checking adds no allocation
	returned  map[*Block]site     // each idle block that has been used, and its release
	idle      map[*class][]*Block // stacks
	idleBytes int
	faults    []string // writes after release, found so far
}

// A holder stands for one View, Block, Buffer, reader or writer. It does not point to the
// blocks, so that the collector still finds them if they leak.
type holder struct {
	checker *checker
	kind    kind
	site    site
}

// A kind is the type that a user knows a holder by.
type kind uint8

const (
	kindBuffer kind = iota // that of the zero Chain
	kindBlock
	kindView
	kindReader
	kindWriter
	kindBatchWriter
)

// fault says what is wrong with a holder that is still there, and what to do.
func (k kind) fault() (what, mend string) {
	name := [...]string{"Buffer", "Block", "View", "Reader", "Writer", "BatchWriter"}[k]
	if k == kindWriter || k == kindBatchWriter {
		return name + " not flushed", "call its Flush or Close"
	}
	return name + " not released", "call its Release"
}

func newChecker() *checker {
	return &checker{
		holders:  map[*holder]struct{}{},
		returned: map[*Block]site{},
		idle:     map[*class][]*Block{},
	}
}

// open records a new holder.
func (c *checker) open(as kind) *holder {
	at := here()
	c.mu.Lock()
	defer c.mu.Unlock()
	h := popLast(&c.unused)
	if h == nil {
		h = new(holder)
	}
	*h = holder{checker: c, kind: as, site: at}
	c.holders[h] = struct{}{}
	return h
}

func (h *holder) close() {
	c := h.checker
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.holders, h)
	c.unused = append(c.unused, h)
}

// spoil overwrites a block on its return, so that a stale read shows.
func (c *checker) spoil(b *Block) {
	fill(b.buf, spoiled)
	if b.record == nil {
		return
	}
	at := here()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.returned[b] = at
}

// push keeps a spoiled block for reuse, if there is room.
func (c *checker) push(b *Block) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if b.class == nil || c.idleBytes+len(b.buf) > maxIdle {
		delete(c.returned, b)
		return
	}
	c.idle[b.class] = append(c.idle[b.class], b)
	c.idleBytes += len(b.buf)
}

// pop returns an idle block of a class, or nil.
func (c *checker) pop(of *class) *Block {
	c.mu.Lock()
	defer c.mu.Unlock()
	stack := c.idle[of]
	b := popLast(&stack)
	if b != nil {
		c.idle[of] = stack
		c.idleBytes -= len(b.buf)
	}
	return b
}

// issue inspects a block on its way to a new holder.
func (c *checker) issue(b *Block) {
	c.mu.Lock()
	at, used := c.returned[b]
	if used {
		c.inspect(b, at)
		delete(c.returned, b)
	}
	c.mu.Unlock()
	if b.pool.zero {
		clear(b.buf)
	} else if !used {
		fill(b.buf, spoiled) // or a test could come to rely on new blocks' zeros
	}
}

// inspect notes any write to a block since its release. The caller holds mu.
func (c *checker) inspect(b *Block, released site) {
	changed := len(b.buf) - bytes.Count(b.buf, []byte{spoiled})
	if changed == 0 {
		return
	}
	first := slices.IndexFunc(b.buf, func(x byte) bool { return x != spoiled })
	fault := fmt.Sprintf("write after release: %d bytes changed, from offset %d, in a block released at%s",
		changed, first, released)
	if len(c.faults) < maxFaults && !slices.Contains(c.faults, fault) {
		c.faults = append(c.faults, fault)
	}
	fill(b.buf, spoiled)
}

// Check reports what a checked pool has seen go wrong.
func (p *Pool) Check() error {
	c := p.checker
	if c == nil {
		return nil
	}
	stats := p.Stats()
	c.mu.Lock()
	defer c.mu.Unlock()
	for b, at := range c.returned {
		c.inspect(b, at)
	}
	reports := append(c.unreleased(), c.faults...)
	if len(c.holders) == 0 && (stats.InUse > 0 || stats.Leaked > 0) {
		reports = append(reports, fmt.Sprintf(
			"blocks not released (%d bytes in use, %d blocks leaked): a call is still running, "+
				"or a Buffer or View of another pool shares them", stats.InUse, stats.Leaked))
	}
	errs := make([]error, len(reports))
	for i, report := range reports {
		errs[i] = errors.New("poolio: " + report)
	}
	return errors.Join(errs...)
}

// unreleased describes the holders, once for each place that they came from.
func (c *checker) unreleased() []string {
	alike := map[holder]int{}
	for h := range c.holders {
		alike[*h]++
	}
	var reports []string
	for h, n := range alike {
		times := ""
		if n > 1 {
			times = fmt.Sprintf(" (%d times)", n)
		}
		what, mend := h.kind.fault()
		reports = append(reports, fmt.Sprintf("%s%s: %s; it got its memory at%s", what, times, mend, h.site))
	}
	slices.Sort(reports)
	return reports
}

func popLast[T any](stack *[]*T) *T {
	last := len(*stack) - 1
	if last < 0 {
		return nil
	}
	top := (*stack)[last]
	*stack = slices.Delete(*stack, last, last+1)
	return top
}

func fill(p []byte, c byte) {
	if len(p) > 0 {
		p[0] = c
	}
	for done := 1; done < len(p); done *= 2 {
		copy(p[done:], p[:done])
	}
}
