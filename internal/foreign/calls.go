package foreign

import "github.com/poolio/poolio/internal/mem"

// Calls is how a Buffer, a reader or a writer runs foreign code, which may block, panic, or use, reset or
// release its caller. So the memory that it is given has a reference of its own, and the caller looks at its
// own state afresh afterwards.
type Calls struct {
	active int32
	resets uint32
}

// Run calls f, and reports whether its result still matters: it does not after a Reset.
func (c *Calls) Run(f func()) (current bool) {
	resets := c.resets
	c.active++
	defer func() { c.active-- }()
	f()
	return c.resets == resets
}

// Active reports whether a call is under way.
func (c *Calls) Active() bool { return c.active > 0 }

// Reset notes a Release or Reset of the named owner, which takes its memory from p.
func (c *Calls) Reset(p *mem.Pool, owner string) {
	if c.Active() {
		c.resets++
		p.CheckCalledBack(owner)
	}
}
