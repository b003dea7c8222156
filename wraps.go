package poolio

// wraps counts the times that NewReaderSize or NewWriterSize has returned its argument, as bufio's do. Each of those
// callers may end what it got, and that must leave it usable for its owner.
type wraps struct {
	open    int
	endedAt int64 // one more than the offset at the last end, or 0
}

func (w *wraps) add() { w.open, w.endedAt = w.open+1, 0 }

// end reports whether a Release or a Close, at the given offset, is that of a wrapper. One that is repeated with no
// bytes in between, as by a defer, counts once.
func (w *wraps) end(offset int64) (ofWrapper bool) {
	switch {
	case w.endedAt == offset+1:
	case w.open == 0:
		return false
	default:
		w.open, w.endedAt = w.open-1, offset+1
	}
	return true
}
