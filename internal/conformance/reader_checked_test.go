package conformance

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/pooliotest"
)

const (
	fourBytes = "abc\n"
	spoiled   = "\xdb\xdb\xdb\xdb"
)

// borrows are the ways to borrow from a reader of fourBytes, again and again.
var borrows = map[string]func(*poolio.Reader) []byte{
	"Peek":      func(r *poolio.Reader) []byte { p, _ := r.Peek(4); return p },
	"Next":      func(r *poolio.Reader) []byte { p, _ := r.Next(4); return p },
	"ReadSlice": func(r *poolio.Reader) []byte { p, _ := r.ReadSlice('\n'); return p },
	"ReadUntil": func(r *poolio.Reader) []byte { p, _ := r.ReadUntil("\n"); return p },
	"ReadLine":  func(r *poolio.Reader) []byte { p, _, _ := r.ReadLine(); return p },
}

func TestCheckedPoolSpoilsABorrowedSliceAtTheNextRead(t *testing.T) {
	ends := map[string]func(*poolio.Reader){
		"Read":        func(r *poolio.Reader) { _, _ = r.Read(make([]byte, 4)) },
		"ReadByte":    func(r *poolio.Reader) { _, _ = r.ReadByte() },
		"ReadRune":    func(r *poolio.Reader) { _, _, _ = r.ReadRune() },
		"ReadBytes":   func(r *poolio.Reader) { _, _ = r.ReadBytes('\n') },
		"ReadString":  func(r *poolio.Reader) { _, _ = r.ReadString('\n') },
		"ReadBE":      func(r *poolio.Reader) { _, _ = r.ReadBE(4) },
		"ReadUvarint": func(r *poolio.Reader) { _, _ = r.ReadUvarint() },
		"Take":        func(r *poolio.Reader) { v, _ := r.Take(4); v.Release() },
		"ReadRange":   func(r *poolio.Reader) { _ = r.ReadRange(4, func([]byte) {}) },
		"CopyN":       func(r *poolio.Reader) { _, _ = r.CopyN(io.Discard, 4) },
		"WriteTo":     func(r *poolio.Reader) { _, _ = r.WriteTo(io.Discard) },
		"SkipUntil":   func(r *poolio.Reader) { _ = r.SkipUntil("\n") },
		"a long Skip": func(r *poolio.Reader) { _ = r.Skip(MiB) },
		"Reset":       func(r *poolio.Reader) { r.Reset(nil) },
		"Release":     (*poolio.Reader).Release,
	}
	for name, borrow := range borrows {
		ends[name] = func(r *poolio.Reader) { borrow(r) }
	}
	delete(ends, "Peek") // which keeps the loan unless it reads
	p := pooliotest.NewPool(t)
	text := strings.Repeat(fourBytes, 100)
	v := viewIn(t, p, []byte(text))
	defer v.Release()
	for name, borrow := range borrows {
		for ending, end := range ends {
			for _, r := range []*poolio.Reader{poolio.NewReader(strings.NewReader(text), poolio.WithPool(p)), v.NewReader()} {
				kept := borrow(r)
				_, _, _, _ = r.Buffered(), r.Size(), r.Offset(), r.Skip(4)
				_, _ = r.Discard(4)
				wantEqual(t, "what "+name+" lent", string(kept[:3]), "abc")
				end(r)
				wantEqual(t, "what "+name+" lent, after "+ending, string(kept), spoiled[:len(kept)])
				r.Release()
			}
		}
	}
	wantEqual(t, "the view", v.String(), text)
}

func TestCheckedPoolSpoilsAPieceAtTheCallbacksReturn(t *testing.T) {
	r := poolio.NewReader(strings.NewReader(fourBytes+fourBytes), poolio.WithPool(pooliotest.NewPool(t)))
	defer r.Release()
	var kept []byte
	wantErr(t, r.ReadRange(4, func(p []byte) {
		wantEqual(t, "the piece", string(p), fourBytes)
		kept = p //pooliovet:ignore the mistake is the test
	}), nil)
	wantEqual(t, "the piece afterwards", string(kept), spoiled)
}

func TestCheckReportsAWriteToALoanThatIsNotTheWriters(t *testing.T) {
	for _, reads := range []int{1, 1000} { // before and after the loan's memory is used again
		p := poolio.NewPool(poolio.PoolConfig{Checked: true})
		r := poolio.NewReader(endless('a'), poolio.WithPool(p))
		kept := borrows["Next"](r)
		endAt := nextLine()
		_, _ = r.ReadByte()
		kept[0] = 'x'
		for range reads {
			wantEqual(t, "a later loan", string(borrows["Next"](r)), "aaaa")
		}
		r.Release()
		wantReport(t, p, "write to a borrowed slice after its life", endAt)
	}

	p := poolio.NewPool(poolio.PoolConfig{Checked: true})
	v := viewIn(t, p, []byte(fourBytes))
	defer v.Release()
	r := v.NewReader()
	borrows["Peek"](r)[0] = 'x'
	r.Release()
	wantReport(t, p, "read-only")
	wantEqual(t, "the view", v.String(), fourBytes)
}

func TestCheckedPoolSpoilsABuffersBytesAtReset(t *testing.T) {
	b := poolio.NewBuffer(poolio.WithPool(pooliotest.NewPool(t)))
	defer b.Release()
	_, _ = b.WriteString(fourBytes)
	kept := b.Bytes()
	b.Reset()
	wantEqual(t, "spoiled", bytes.Equal(kept, []byte(spoiled)), true) //pooliovet:ignore the mistake is the test
}
