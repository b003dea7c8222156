package mem

// Calls follows the calls that a Buffer, a reader or a writer is making on foreign code, which may
// release or reset it meanwhile.
type Calls struct {
	active int32
	resets Ticket
}

// A Ticket stands for one call.
type Ticket uint32

// Begin comes before a call.
func (c *Calls) Begin() Ticket {
	c.active++
	return c.resets
}

// End comes after it, and is Current too.
func (c *Calls) End(t Ticket) bool {
	c.active--
	return c.Current(t)
}

// Current reports whether there has been no Reset since the call began.
func (c *Calls) Current(t Ticket) bool { return c.resets == t }

// Active reports whether a call is under way.
func (c *Calls) Active() bool { return c.active > 0 }

// Reset notes a Release or Reset of the named owner. During a call that may come from the source or the
// sink, but a checked pool reports one from another goroutine.
func (c *Calls) Reset(p *Pool, owner string) {
	if c.Active() {
		c.resets++
		p.checkCalledBack(owner)
	}
}
