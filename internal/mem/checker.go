package mem

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	holders   map[*Holder]struct{}
	unused    []*Holder           // recycled, so that checking adds no allocation
	returned  map[*Block]*Holder  // each idle block that has been used, with the site of its release
	idle      map[*class][]*Block // stacks
	idleBytes int
	out       int // counted blocks that are checked out, whether or not the collector has them
	copies    [oddClass]copyQueue
	faults    []string // writes to what was not the writer's, found so far
}

// A Holder stands for one View, Block, Buffer, reader or writer. It does not point to the
// blocks, so that the collector still finds them if they leak.
type Holder struct {
	checker *checker
	role    Role
	site    site
}

// A Role is the type that a user knows a holder by.
type Role uint8

// The roles.
const (
	AsBuffer Role = iota // that of the zero Chain
	AsBlock
	AsView
	AsReader
	AsWriter
	AsBatchWriter
)

// fault says what is wrong with a holder that is still there, and what to do. The other packages
// hold their memory through the root's types, which their users never see.
func (h *Holder) fault() (what, mend string) {
	name := [...]string{"Buffer", "Block", "View", "Reader", "Writer", "BatchWriter"}[h.role]
	switch entry := h.site.entry(); {
	case strings.HasPrefix(entry, "jsonbuf.") && h.role != AsView:
		return "jsonbuf.Builder not finished", "call its Finish, Close or Release"
	case strings.HasPrefix(entry, "fanout.(*Hub)."):
		return "message still in a fanout.Hub", "close the hub and its subscriptions"
	case entry == "httpbuf.SetBody":
		return "request body not released", "call the function that SetBody returned"
	case entry == "httpbuf.BufferBody":
		return "request body not released", "call the function that BufferBody returned"
	case strings.HasPrefix(entry, "spool."):
		return "spool.Buffer not closed", "close it and its readers"
	case entry == module+".View.Open":
		return "reader of a View not closed", "call its Close"
	case strings.HasPrefix(entry, module+".(*PipeWriter)."):
		return "bytes still in a Pipe", "read them, or close its reader"
	case h.role == AsWriter || h.role == AsBatchWriter:
		return name + " not flushed", "call its Flush or Close"
	}
	return name + " not released", "call its Release"
}

func newChecker() *checker {
	return &checker{
		holders:  map[*Holder]struct{}{},
		returned: map[*Block]*Holder{},
		idle:     map[*class][]*Block{},
	}
}

// Track returns h, or a new holder if h is nil and the pool is checked.
func (p *Pool) Track(h *Holder, as Role) *Holder {
	if h != nil || p.checker == nil {
		return h
	}
	return p.checker.open(as)
}

func (c *checker) open(as Role) *Holder {
	at := here()
	c.mu.Lock()
	defer c.mu.Unlock()
	h := c.newHolder(as, &at)
	c.holders[h] = struct{}{}
	return h
}

func (c *checker) newHolder(as Role, at *site) *Holder {
	h := popLast(&c.unused)
	if h == nil {
		h = new(Holder)
	}
	*h = Holder{checker: c, role: as, site: *at}
	return h
}

// forget stops watching an idle block. The caller holds mu.
func (c *checker) forget(b *Block) {
	c.unused = append(c.unused, c.returned[b])
	delete(c.returned, b)
}

// Untrack ends *h, if there is one.
func Untrack(h **Holder) {
	if *h != nil {
		(*h).checker.close(*h)
		*h = nil
	}
}

func (c *checker) close(h *Holder) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.holders, h)
	c.unused = append(c.unused, h)
}

// Checked reports whether p is a checked pool.
func (p *Pool) Checked() bool { return p.checker != nil }

// CheckCalledBack is for the release of something during a call of its own on foreign code. That code may
// release it, but a checked pool reports another goroutine that does.
func (p *Pool) CheckCalledBack(what string) {
	if c := p.checker; c != nil && !calledBack() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.note(what + " released during another goroutine's call: break off the call, and let that goroutine release it; it was released at" + here().String())
	}
}

// spoil overwrites a block on its return, so that a stale read shows.
func (c *checker) spoil(b *Block) {
	spoil(b.buf)
	if b.record == nil {
		return
	}
	at := here()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.returned[b] = c.newHolder(AsBlock, &at)
	c.out--
}

// push keeps a spoiled block for reuse, if there is room.
func (c *checker) push(b *Block) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if b.class == nil || c.idleBytes+len(b.buf) > maxIdle {
		c.forget(b)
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
	c.out++
	at, used := c.returned[b]
	if used {
		c.inspect(b, at)
		c.forget(b)
	}
	c.mu.Unlock()
	if b.pool.zero {
		clear(b.buf)
	} else if !used {
		spoil(b.buf) // or a test could come to rely on new blocks' zeros
	}
}

// inspect notes any write to a block since its release. The caller holds mu.
func (c *checker) inspect(b *Block, last *Holder) {
	changed := len(b.buf) - bytes.Count(b.buf, []byte{spoiled})
	if changed == 0 {
		return
	}
	first := slices.IndexFunc(b.buf, func(x byte) bool { return x != spoiled })
	c.note(fmt.Sprintf("write after release: %d bytes changed, from offset %d, in a block released at%s", changed, first, last.site))
	spoil(b.buf)
}

func (c *checker) note(fault string) {
	if len(c.faults) < maxFaults && !slices.Contains(c.faults, fault) {
		c.faults = append(c.faults, fault)
	}
}

// Check reports what a checked pool has seen go wrong.
func (p *Pool) Check() error {
	c := p.checker
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for b, at := range c.returned {
		c.inspect(b, at)
	}
	for _, q := range c.copies {
		for i := range q.size {
			c.inspectCopy(q.ring[(q.head+i)%len(q.ring)])
		}
	}
	reports := append(c.unreleased(), slices.Sorted(slices.Values(c.faults))...)
	if len(c.holders) == 0 && c.out > 0 {
		reports = append(reports, fmt.Sprintf(
			"blocks not released (%d): a call is still running, or a holder of another pool shares them", c.out))
	}
	errs := make([]error, len(reports))
	for i, report := range reports {
		errs[i] = errors.New("poolio: " + report)
	}
	return errors.Join(errs...)
}

// unreleased describes the holders, once for each place that they came from.
func (c *checker) unreleased() []string {
	alike := map[Holder]int{}
	for h := range c.holders {
		alike[*h]++
	}
	var reports []string
	for h, n := range alike {
		times := ""
		if n > 1 {
			times = fmt.Sprintf(" (%d times)", n)
		}
		what, mend := h.fault()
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

func spoil(p []byte) {
	if len(p) > 0 {
		p[0] = spoiled
	}
	for done := 1; done < len(p); done *= 2 {
		copy(p[done:], p[:done])
	}
}
