package input

import (
	"bytes"
	"io"

	"github.com/poolio/poolio/internal/scan"
)

// A Search is for a delimiter. It remembers how far it got, so that an item which trickles in takes linear time.
type Search struct {
	Delim string

	in      *Input
	from    int64 // the offset at which scanned bytes had no Delim
	scanned int
}

// Find looks at up to most buffered bytes. It returns the length of the item that ends with the delimiter, or 0,
// and leaves all that it looked at in Front. Its error is the budget's.
func (in *Input) Find(s *Search, most int) (int, error) {
	if s.in != in || s.from != in.Offset() {
		s.in, s.from, s.scanned = in, in.Offset(), 0
	}
	for {
		front := in.Front()
		front = front[:min(len(front), most)]
		if n := EndOf(s.Delim, front, s.scanned); n > 0 {
			return n, nil
		}
		s.scanned = len(front)
		if len(front) == min(most, in.Len()) {
			return 0, nil
		}
		// Joining stops where the item may end, so that parsing goes back to where the bytes lie.
		next := in.rest.First().Data
		next = next[:min(len(next), most-len(front))]
		if i := bytes.IndexByte(next, s.Delim[len(s.Delim)-1]); i >= 0 {
			next = next[:i+1]
		}
		if err := in.Join(len(front) + len(next)); err != nil {
			return 0, err
		}
	}
}

// PeekMore is a method of poolio.Reader's that is not exported, for the library's other packages, and r is such a reader.
// It reads until more than the given number of bytes are buffered, and shows some more than that, but at most most. It
// consumes nothing. What it shows is valid until the reader's next call.
var PeekMore func(r io.Reader, than, most int) ([]byte, error)

// OfReader returns the Input of r, or nil if that is no poolio.Reader.
var OfReader func(r io.Reader) *Input

// WantMore returns what a search of up to most bytes wants next.
func (in *Input) WantMore(most int) Want {
	have := in.Len()
	if have < in.size {
		return Want{Len: min(2*have+1, in.size)}
	}
	return Want{Len: max(most, have+1)}
}

// EndOf returns where the first delim in p ends, or 0. None ends by scanned.
func EndOf(delim string, p []byte, scanned int) int {
	last := delim[len(delim)-1]
	for at := max(scanned, len(delim)-1); at < len(p); {
		i := bytes.IndexByte(p[at:], last)
		if i < 0 {
			break
		}
		at += i + 1
		if len(delim) == 1 || string(p[at-len(delim):at]) == delim {
			return at
		}
	}
	return 0
}

// A LineIndex has the ends of the next few lines, for a caller that reads one short line after another. That is
// twice as quick. For anyone else, looking ahead would be wasted.
type LineIndex struct {
	next, count uint8 // the ends from next up to count are still ahead
	streak      uint8 // short lines in a row
	base        int   // in the front piece, of the ends
	ends        scan.Ends
}

const (
	minStreak    = 8
	maxShortLine = scan.Span / minStreak
)

// Has reports whether a line is left.
func (x *LineIndex) Has() bool { return x.next < x.count }

// End returns where that line ends in the front piece.
func (x *LineIndex) End() int { return x.base + int(x.ends[x.next%uint8(len(x.ends))]) }

// Pop removes it.
func (x *LineIndex) Pop() { x.next++ }

// IndexLines indexes up to most of the bytes that quick calls can see, and reports whether it found a line.
func (in *Input) IndexLines(delim byte, most int) bool {
	x, rest := &in.Lines, in.Bytes[in.At:]
	x.base, x.next, x.count = in.At, 0, uint8(scan.Find(rest[:min(len(rest), most)], delim, &x.ends))
	if x.count < minStreak {
		x.streak = 0
	}
	return x.count > 0
}

// Indexed is QuickFind for a line that is in the index.
func (in *Input) Indexed(op Op, delim byte, most int) (line []byte) {
	x := &in.Lines
	if end := x.base + int(x.ends[x.next%uint8(len(x.ends))]); x.next < x.count && in.Last.Op == op && in.Last.Byte == delim && end-in.At <= most {
		line, in.At = in.Bytes[in.At:end:end], end
		x.next++
	}
	return line
}

// QuickFind borrows a line of at most the given length from the bytes that quick calls can see, or returns nil.
// The op is FoundLine or FoundSlice. The index is valid for as long as Last has that op and delim.
func (in *Input) QuickFind(op Op, delim byte, most int) []byte {
	x, rest := &in.Lines, in.Bytes[in.At:]
	x.next = x.count
	if in.Last.Op != op || in.Last.Byte != delim {
		x.streak = 0
	}
	var n int
	if scan.Fast && x.streak >= minStreak && in.IndexLines(delim, most) {
		n, x.next = int(x.ends[0]), 1
	} else {
		n = bytes.IndexByte(rest[:min(len(rest), most)], delim) + 1
		if n == 0 {
			return nil
		}
		x.streak++
		if n > maxShortLine {
			x.streak = 0
		}
	}
	in.At, in.Last.Op, in.Last.Byte = in.At+n, op, delim
	return rest[:n:n]
}
