package poolio

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// WriteBE buffers v as a big-endian integer of n bytes, for n from 1 to 8. It writes all
// of them or none. If n is out of range or v does not fit, it says so, and w stays usable.
func (w *Writer) WriteBE(v uint64, n int) error {
	if !fitsBytes(v, n) {
		return w.badInt(v, n)
	}
	return w.writeInt(bits.ReverseBytes64(v<<(uint(maxIntSize-n)*8&63)), n)
}

// WriteLE is like WriteBE, for a little-endian integer.
func (w *Writer) WriteLE(v uint64, n int) error {
	if !fitsBytes(v, n) {
		return w.badInt(v, n)
	}
	return w.writeInt(v, n)
}

func fitsBytes(v uint64, n int) bool { return uint(n-1) < maxIntSize && bits.Len64(v) <= 8*n }

// writeInt buffers the low n bytes of v, the lowest first.
func (w *Writer) writeInt(v uint64, n int) error {
	if room := w.out.Room(); len(room) >= maxIntSize {
		binary.LittleEndian.PutUint64(room, v)
		w.out.Extend(n)
		return nil
	}
	var p [maxIntSize]byte
	binary.LittleEndian.PutUint64(p[:], v)
	return w.writeWhole(p[:n])
}

func (w *Writer) badInt(v uint64, n int) error {
	switch {
	case w.err != nil:
		return w.err
	case n < 1 || n > maxIntSize:
		return intSizeError(n)
	}
	return fmt.Errorf("poolio: %d does not fit an integer of %d bytes", v, n)
}
