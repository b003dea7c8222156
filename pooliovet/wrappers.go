package main

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// This file finds a bufio.Reader that is read after a Reader over it has taken bytes from it. bufio.NewReader
// would have returned the same reader, so the mistake comes with swapping the constructor.

// A wrapper is what one path knows of a Reader over a bufio.Reader.
type wrapper struct {
	at    *ast.CallExpr // that made it
	outer *types.Var    // nil if it is an argument
	ahead bool          // it has read, and so may have bytes in its buffer
}

func isBufioReader(t types.Type) bool { return t.String() == "*bufio.Reader" }

func (w *walk) followWrappers(call *ast.CallExpr) {
	e := w.calleeOf(call)
	if e.isPlain(module) && among(e.name, "NewReader NewReaderSize") {
		if inner, t := w.readerIn(call.Args[0]); isBufioReader(t) {
			w.wrapped[inner] = wrapper{at: call, outer: w.local(w.target(call, 0))}
		}
		return
	}
	for inner, r := range w.wrapped {
		isOuter := func(e ast.Expr) bool { return e == r.at || r.outer != nil && w.local(e) == r.outer }
		called := e.of == "Reader" && isOuter(e.receiver)
		given := slices.ContainsFunc(call.Args, isOuter) && e.reads() >= 0 || w.readsArgument(call, r)
		switch {
		case (called || given) && (e.drains() || e.name == "Reset"), e.name == "Reset" && w.receiverOf(call) == inner:
			delete(w.wrapped, inner)
		case called && e.name == "Buffered": // the function sees to what was read ahead
			delete(w.wrapped, inner)
		case called && e.name != "Release" && (e.endsLoans() || among(e.name, "Discard Skip Lines")), given:
			r.ahead = true
			w.wrapped[inner] = r
		case r.ahead && w.readsBufio(call, inner):
			w.report(call, "%s is read again, and the Reader made over it on line %d has read ahead of it: go on with that Reader",
				inner.name, w.lineOf(r.at.Pos()).number)
			delete(w.wrapped, inner)
		}
	}
}

// readsArgument reports whether a call is of one of the user's functions that is known to read from r.
func (w *walk) readsArgument(call *ast.CallExpr, r wrapper) bool {
	return slices.ContainsFunc(w.lendingOf(w.calleeOf(call)).Ends, func(a argument) bool {
		return r.outer != nil && w.placeAt(call, a).root == r.outer || a.Index >= 0 && a.Index < len(call.Args) && call.Args[a.Index] == r.at
	})
}

func (w *walk) readsBufio(call *ast.CallExpr, inner place) bool {
	e := w.calleeOf(call)
	i := e.reads()
	if e.isPlain("net/http") && among(e.name, "ReadRequest ReadResponse") {
		i = 0
	}
	if i >= 0 && i < len(call.Args) {
		p, _ := w.readerIn(call.Args[i])
		return p == inner
	}
	return w.receiverOf(call) == inner && (strings.HasPrefix(e.name, "Read") || among(e.name, "Peek Discard WriteTo"))
}
