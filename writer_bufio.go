package poolio

import (
	"unicode/utf8"

	"github.com/poolio/poolio/internal/mem"
)

// This file has bufio's calls for bytes, strings and runes. The quick ones take their slow path as a
// parameter so that they inline, as Reader.Next does.

// Write buffers p, and sends what does not fit. If it returns less than len(p), the
// error says why. On a TCP or Unix connection, a large p goes out uncopied in one call
// with what is buffered.
func (w *Writer) Write(p []byte) (n int, err error) {
	n, err = w.write(w.out.Tail(), p, (*Writer).writeSlow)
	return
}

func (w *Writer) write(tail *[]byte, p []byte, slow func(*Writer, []byte) (int, error)) (n int, err error) {
	n = len(*tail)
	if uint(len(p)-1) >= uint(cap(*tail)-n) {
		n, err = slow(w, p)
		return
	}
	*tail = (*tail)[:n+len(p)]
	n = copy((*tail)[n:], p)
	return
}

func (w *Writer) writeSlow(p []byte) (int, error) {
	rest := p
	for len(rest) > w.out.Available() && w.err == nil {
		switch {
		case w.out.Len() == 0:
			w.call(func() error {
				n, err := w.sink.WriteSome(rest)
				rest = rest[n:]
				return err
			})
		case w.sink.Gathers() && len(rest) >= mem.MinWrite:
			rest = rest[w.send([]mem.Piece{mem.UserPiece(rest)}, true):]
		default:
			rest = mem.Put(&w.out, rest)
			w.makeSpace()
		}
	}
	return len(p) - len(mem.Put(&w.out, rest)), w.err
}

// WriteString is like Write.
func (w *Writer) WriteString(s string) (int, error) {
	return w.writeString(w.out.Tail(), s, (*Writer).writeStringSlow)
}

func (w *Writer) writeString(tail *[]byte, s string, slow func(*Writer, string) (int, error)) (int, error) {
	if uint(len(s)-1) >= uint(cap(*tail)-len(*tail)) {
		return slow(w, s)
	}
	*tail = append(*tail, s...)
	return len(s), nil
}

func (w *Writer) writeStringSlow(s string) (int, error) {
	rest := s
	for len(rest) > w.out.Available() && w.err == nil {
		if w.out.Len() == 0 && w.sink.TakesStrings() {
			w.call(func() error {
				n, err := w.sink.WriteString(rest)
				rest = rest[n:]
				return err
			})
		} else {
			rest = mem.Put(&w.out, rest)
			w.makeSpace()
		}
	}
	return len(s) - len(mem.Put(&w.out, rest)), w.err
}

// WriteByte buffers c.
func (w *Writer) WriteByte(c byte) error { return w.writeByte(c, (*Writer).writeByteSlow) }

func (w *Writer) writeByte(c byte, slow func(*Writer, byte) error) error {
	if tail := w.out.Tail(); len(*tail) < cap(*tail) {
		*tail = append(*tail, c)
		return nil
	}
	return slow(w, c)
}

func (w *Writer) writeByteSlow(c byte) error { return w.writeWhole([]byte{c}) }

// writeWhole buffers all of a few bytes or none, after a flush if they do not fit.
func (w *Writer) writeWhole(p []byte) error {
	if len(p) > w.out.Available() && w.err == nil {
		w.makeSpace()
	}
	if w.err == nil {
		w.out.PutWhole(p)
	}
	return w.err
}

// WriteRune buffers c in UTF-8, and returns its size.
func (w *Writer) WriteRune(c rune) (int, error) {
	if room := w.out.Room(); len(room) >= utf8.UTFMax {
		n := utf8.EncodeRune(room, c)
		w.out.Extend(n)
		return n, nil
	}
	return w.writeRuneSlow(c)
}

func (w *Writer) writeRuneSlow(c rune) (int, error) {
	p := utf8.AppendRune(make([]byte, 0, utf8.UTFMax), c)
	if len(p) > 1 && w.out.Available() < utf8.UTFMax && w.err == nil {
		w.makeSpace()
		if w.out.Size() < utf8.UTFMax {
			return w.WriteString(string(c))
		}
	}
	if err := w.writeWhole(p); err != nil {
		return 0, err
	}
	return len(p), nil
}
