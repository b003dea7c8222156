package wrappers

import (
	"bufio"
	"io"

	"github.com/poolio/poolio"
)

func goesBack(br *bufio.Reader) {
	r := poolio.NewReader(br)
	r.ReadLine()
	br.ReadByte() // want `br is read again, and the Reader made over it on line 11 has read ahead of it`
}

func header(r *poolio.Reader) { r.ReadLine() }

func hijacked(rw *bufio.ReadWriter, w io.Writer) {
	header(poolio.NewReader(rw.Reader))
	io.Copy(w, rw) // want `rw.Reader is read again`
}

// Nothing below may be reported.

func beforeItReads(rw *bufio.ReadWriter) {
	r := poolio.NewReader(rw)
	rw.Peek(1)
	r.ReadLine()
	rw.WriteString("the other half")
	print(rw.Reader.Buffered())
}

func afterTheEnd(br *bufio.Reader) {
	r := poolio.NewReader(br)
	r.ReadLine()
	io.ReadAll(r)
	br.ReadByte()
}

func anotherSource(br *bufio.Reader, next io.Reader) {
	poolio.NewReader(br).ReadLine()
	br.Reset(next)
	br.ReadByte()
	poolio.NewReader(br).ReadLine()
	br = bufio.NewReader(next)
	br.ReadByte()
}

func bounded(br *bufio.Reader) {
	poolio.NewReader(io.LimitReader(br, 4)).Next(4)
	br.ReadByte()
}
