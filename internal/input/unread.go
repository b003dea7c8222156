package input

import (
	"bytes"
	"unicode/utf8"

	"github.com/poolio/poolio/internal/mem"
)

// A Last says what the last call did, for the calls that depend on it.
type Last struct {
	Op   Op
	Byte byte // the last that was consumed, if the Op is ReadByte or later

	RuneSize uint8             // for ReadRune
	rune     [utf8.UTFMax]byte // once its block has gone
}

// An Op is a kind of call.
type Op uint8

// The kinds of call. From ReadByte on, a byte can be unread.
const (
	Other     Op = iota // which may have lent a slice
	Number              // which lent none
	FoundLine           // by QuickFind, for ReadUntil

	ReadByte   // or Read; it lent no slice
	ReadRune   // likewise
	ReadSlice  // which lent one
	FoundSlice // by QuickFind, for ReadSlice
)

// Lent reports whether the call is known to have lent a line.
func (l *Last) Lent() bool { return l.Op == FoundLine || l.Op >= ReadSlice }

// LentNothing reports whether the call is known to have left nothing on loan.
func (l *Last) LentNothing() bool { return l.Op == Number || l.Op == ReadByte || l.Op == ReadRune }

// forgetBuffer comes before a refill, which only the last byte outlasts.
func (l *Last) forgetBuffer() {
	if l.Op > ReadByte {
		l.Op = ReadByte
	}
	l.forgetIndex()
}

// forgetIndex ends the life of the LineIndex.
func (l *Last) forgetIndex() {
	switch l.Op {
	case FoundLine:
		l.Op = Other
	case FoundSlice:
		l.Op = ReadSlice
	}
}

// saveRune keeps the last rune for UnreadRune, before its block goes.
func (in *Input) saveRune() {
	if size := int(in.Last.RuneSize); in.Last.Op == ReadRune && size <= in.At {
		copy(in.Last.rune[:], in.Bytes[in.At-size:in.At])
	}
}

// GiveBackByte gives back the last byte, and reports false where bufio's would fail. It leaves the loans valid.
func (in *Input) GiveBackByte() bool {
	if in.isNewOverBufio() {
		return in.shared.inner.UnreadByte() == nil
	}
	return in.Last.Op >= ReadByte && in.unread([]byte{in.Last.Byte})
}

// GiveBackRune is like GiveBackByte.
func (in *Input) GiveBackRune() bool {
	if in.isNewOverBufio() {
		return in.shared.inner.UnreadRune() == nil
	}
	in.saveRune()
	return in.Last.Op == ReadRune && in.unread(in.Last.rune[:in.Last.RuneSize])
}

// isNewOverBufio reports whether the last call was one of the shared bufio.Reader's own.
func (in *Input) isNewOverBufio() bool {
	return in.shared != nil && in.Offset() == in.shared.start && in.Len() == 0
}

func (in *Input) unread(p []byte) bool {
	in.writeBack()
	switch {
	case in.shared != nil && in.Len() == in.shared.seen && in.shared.unread(len(p)):
		in.lookAtShared()
		in.offset -= int64(len(p))
	case in.At >= len(p) && (in.shared == nil || in.block != nil):
		in.At -= len(p)
		in.setEnd(in.end)
		if !in.OfView() && !bytes.HasPrefix(in.Front(), p) { // the user has changed them in a borrowed slice
			copy(in.Front(), p)
		}
	case in.Len() == 0:
		b := in.pool.Get(mem.SmallSize, mem.Overdraw)
		in.setFront(b.Piece(copy(b.Bytes(), p)), true)
		in.offset -= int64(len(p))
	default: // it has been refilled since
		return false
	}
	in.Last.Op = Other
	return true
}
