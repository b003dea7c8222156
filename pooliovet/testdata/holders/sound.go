package holders

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"testing"

	"example.test/vetted/helper"
	"github.com/poolio/poolio"
)

// Nothing in this file may be reported.

func errorChecks(r *poolio.Reader, failed func(error) bool) error {
	a, err := r.Take(1)
	if err == io.EOF {
		return nil
	} else if errors.Is(err, os.ErrDeadlineExceeded) || nil != err {
		return err
	}
	a.Release()
	if b, err := r.Take(1); err == nil {
		b.Release()
	}
	switch c, err := r.Take(1); err {
	case nil:
		c.Release()
	case io.EOF:
	}
	switch d, err := r.Take(1); {
	case err != nil:
	default:
		d.Release()
	}
	e, err := r.Take(1)
	if failed(err) {
		return err
	}
	e.Release()
	f, err := r.Take(1)
	if ok := err == nil; ok {
		f.Release()
	}
	g, err := r.Take(1)
	if err = errors.Join(err); err != nil || g.Len() == 0 {
		return err
	}
	g.Release()
	for h, err := r.Take(1); err == nil; h, err = r.Take(1) {
		h.Release()
	}
	return nil
}

type conn struct {
	last poolio.View
	err  error
}

func (c *conn) errorInAField(r *poolio.Reader) {
	var v poolio.View
	if v, c.err = r.Take(1); c.err != nil {
		return
	}
	v.Release()
}

func retry(r *poolio.Reader) (result poolio.View, err error) {
	for {
		v, err := r.Take(1)
		if err != nil {
			continue
		}
		result = v
		return result, nil
	}
}

func handedOn(v poolio.View, c *conn, out chan poolio.View, m map[int]poolio.View, f func(poolio.View), t *testing.T) []poolio.View {
	stored, sent, mapped, listed, called := v.Clone(), v.Clone(), v.Clone(), v.Clone(), v.Clone()
	c.last, m[0] = stored, mapped
	out <- sent
	f(called)
	finished, started, captured, cleaned, wrapped, pointed := v.Clone(), v.Clone(), v.Clone(), v.Clone(), v.Clone(), v.Clone()
	helper.Finish(finished)
	go helper.Size(started)
	go func() { defer captured.Release() }()
	t.Cleanup(cleaned.Release)
	*c = conn{last: wrapped}
	release(&pointed)
	return append([]poolio.View{v.Clone()}, listed)
}

func release(v *poolio.View) { v.Release() }

func notOurs(r io.Reader, w *poolio.Writer) int {
	a, b, c := helper.Cached(), helper.Cache(r), poolio.ViewOf([]byte("lent"))
	w.WriteView(poolio.ViewOf(nil))
	return a.Len() + b.Len() + c.Len()
}

func deferredBeforehand(r *poolio.Reader) {
	var v poolio.View
	defer func() { v.Release() }()
	v, _ = r.Take(1)
}

func noWayBack(t testing.TB, n int) {
	b := poolio.Checkout(n)
	switch n {
	case 1:
		panic(n)
	case 2:
		log.Fatal(n)
	case 3:
		os.Exit(n)
	case 4:
		t.Fatal(n)
	default:
		b.Release()
	}
}

func sameConditionTwice(v poolio.View, copies bool, n int) {
	var own poolio.View
	if copies && n > 0 {
		own = v.Clone()
	}
	fmt.Println(own)
	if n > 0 {
		own.Release()
	}
	if !copies {
		v.Release()
	}
	if copies {
		fmt.Println(v)
	}
}

func flags(v poolio.View, out chan poolio.View, n int) (err error) {
	own, sent := v.Clone(), false
	if n > 0 {
		out <- own
		sent = true
	}
	if !sent {
		own.Release()
	}
	if n == 7 {
		v.Release()
		err = errors.New("seven")
	}
	if err != nil {
		return err
	}
	fmt.Println(v)
	return nil
}

func newEachTurn(list []poolio.View, in chan poolio.View) {
	for _, v := range list {
		fmt.Println(v)
		v.Release()
		v.Release()
	}
	for {
		select {
		case v := <-in:
			fmt.Println(v)
			v.Release()
		default:
			return
		}
	}
}

func loopThatRuns(v poolio.View, start func(func())) {
	own := v.Clone()
	for range 4 {
		start(own.Release)
	}
}

func releasedBesideAnError(v poolio.View, err error) (poolio.View, error) {
	v.Release()
	return v, err
}

func deferredBlock() poolio.View {
	b := poolio.Checkout(10)
	defer b.Release()
	return b.Freeze(3)
}

func expectedFailure(t *testing.T, r *poolio.Reader, want func(*testing.T, error, error)) {
	v, err := r.Take(1)
	want(t, err, io.EOF)
	t.Log(v)
}

//pooliovet:ignore for the whole function
func ignored(v poolio.View) {
	v.Clone()
	v.Clone()
}

func ignoredLine(v poolio.View) {
	v.Clone() //pooliovet:ignore for this line
}

func blankResult(r *poolio.Reader) (_ poolio.View, err error) {
	if r == nil {
		return
	}
	return r.Take(1)
}

func commaOK(r *poolio.Reader) (poolio.View, bool) {
	v, err := r.Take(1)
	return v, err == nil
}

func (c *conn) sticky(r *poolio.Reader) (v poolio.View) {
	v, c.err = r.Take(1)
	return v
}

func otherSignsOfFailure(c *conn, r *poolio.Reader) {
	if a, ok := commaOK(r); ok {
		a.Release()
	}
	if b := c.sticky(r); c.err == nil {
		b.Release()
	}
	switch d, err := r.Take(1); err.(type) {
	case nil:
		d.Release()
	}
}

func sentinel(v poolio.View, short bool) (err error) {
	if short {
		v.Release()
		err = io.ErrShortBuffer
	}
	if err == nil {
		fmt.Println(v)
	}
	return err
}

func integers(v poolio.View, mode int) {
	var own poolio.View
	if mode == 1 {
		own = v.Clone()
	}
	if mode == 2 || len(own.Bytes()) < 1 {
		return
	}
	state := 0
	if own.Release(); v.Len() > 3 {
		v.Release()
		state = 1
	}
	if state == 0 {
		fmt.Println(v)
	}
}

func asksWhetherReleased(v poolio.View) bool {
	clone := v.Clone()
	clone.Release()
	return clone.Released()
}
