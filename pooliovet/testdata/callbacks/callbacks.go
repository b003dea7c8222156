package callbacks

import (
	"bytes"
	"hash"
	"sync"

	"github.com/poolio/poolio"
)

type packet struct{ data []byte }

var global []byte

func kept(r *poolio.Reader, out chan packet, p *packet, byID map[int][]byte) (last []byte, all [][]byte) {
	r.ReadRange(10, func(piece []byte) {
		last = piece             // want `a slice from ReadRange is stored in last, and is valid only until the callback returns: copy its bytes, or use Take`
		all = append(all, piece) // want `stored in all`
		tail := bytes.TrimSpace(piece[1:])
		p.data = tail[:1]           // want `stored in p.data`
		byID[0], global = nil, tail // want `stored in global`
		out <- packet{piece}        // want `sent on a channel`
		go func() { print(tail) }() // want `given to a goroutine`
	})
	return last, all
}

func (p *packet) keep(piece []byte) {
	p.data = piece // want `stored in p.data`
}

func named(r *poolio.Reader, p *packet) {
	r.ReadRange(10, p.keep)
	keep := func(piece []byte) {
		global = piece // want `stored in global`
	}
	r.ReadRange(10, keep)
}

func inParts(r *poolio.Reader, out chan packet, done chan bool) (all [][]byte) {
	r.ReadRange(10, func(piece []byte) {
		for _, field := range bytes.Fields(piece) {
			all = append(all, field) // want `stored in all`
		}
		var p packet
		p.data = piece
		select {
		case out <- p: // want `sent on a channel`
		case <-done:
		}
	})
	return all
}

// Nothing below may be reported.

func copied(r *poolio.Reader, h hash.Hash, out chan []byte, p *packet) (all []byte, text string, first byte, n int) {
	r.ReadRange(10, func(piece []byte) {
		all = append(all, piece...)
		text, first, n = string(piece), piece[0], n+copy(p.data, piece)
		h.Write(piece)
		var own packet
		own.data = piece
		go print(len(piece))
		piece = bytes.Clone(piece)
		p.data = piece
		out <- piece
	})
	r.ReadRange(10, func([]byte) {})
	r.ReadRange(10, func(_ []byte) { global = nil })
	return all, text, first, n
}

func onlyDuringTheCall(r *poolio.Reader, p *packet, work func(), out chan []byte, done chan bool, wg *sync.WaitGroup) {
	r.ReadRange(10, func(piece []byte) {
		defer func() { global = nil }()
		p.data, global = piece, piece
		work()
		p.data = nil
		out <- piece
		<-done
	})
	r.ReadRange(10, func(piece []byte) {
		go func() { defer wg.Done(); print(piece) }()
		wg.Wait()
	})
}

func copiedInPlace(r *poolio.Reader, out chan packet, wg *sync.WaitGroup) {
	var scratch []byte
	r.ReadRange(10, func(piece []byte) {
		scratch = piece[1:]
		print(scratch)
		p := packet{piece}
		p.data = bytes.Clone(p.data)
		out <- p
	})
	r.ReadRange(10, func(piece []byte) {
		defer wg.Wait()
		go print(piece)
	})
}
