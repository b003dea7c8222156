package holders

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"example.test/vetted/helper"
	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/jsonbuf"
)

func never() {
	b := poolio.Checkout(10) // want `the Block b is not released on the path to the return on line 20: call b.Release, or defer it`
	b.Bytes()[0] = 1
}

func earlyReturn(r io.Reader, w io.Writer) error {
	v, err := poolio.ReadView(r) // want `View v is not released on the path to the return on line 28`
	if err != nil {
		return err
	}
	if _, err = v.WriteTo(w); err != nil {
		return err
	}
	v.Release()
	return nil
}

func besideTheError(r io.Reader, strict bool) {
	v, err := poolio.ReadView(r) // want `not released`
	if err != nil || strict {
		return
	}
	v.Release()
}

func skippedInALoop(r *poolio.Reader) {
	for {
		v, err := r.Take(4) // want `not released before it is assigned again`
		if err != nil {
			return
		}
		if v.Bytes()[0] == 0 {
			continue
		}
		v.Release()
	}
}

func passingIsNotHandingOver(r io.Reader, w *poolio.Writer, hub *fanout.Hub) {
	v, _ := helper.Load(r) // want `not released`
	w.WriteView(v)
	hub.Publish(v)
	fmt.Println(v, helper.Size(v))
}

func fromOtherPackages(ctx context.Context, s *fanout.Subscription, b *jsonbuf.Builder, r *http.Request) int {
	msg, _ := s.Next(ctx)                     // want `msg is not released`
	doc, _ := b.Finish()                      // want `doc is not released`
	body, _ := httpbuf.ReadRequestBody(r, 10) // want `body is not released`
	return msg.Len() + doc.Len() + body.Len()
}

func frozen() func() {
	return func() {
		var b = poolio.Checkout(10)
		v := b.Freeze(5) // want `View v is not released`
		_ = v
	}
}

func dropped(v poolio.View, r *poolio.Reader, w *poolio.Writer) (string, error) {
	v.Clone()                          // want `the View from Clone is never released: keep it in a variable`
	w.WriteView(v.Clone())             // want `never released`
	_, err := r.Take(4)                // want `never released`
	return v.Slice(0, 1).String(), err // want `never released`
}

func used(v poolio.View, b poolio.Block, early bool) int {
	if early {
		v.Release()
	}
	b.Freeze(1).Release()
	b.Bytes()      // want `b is used after its Freeze on line`
	return v.Len() // want `v is used after its Release on line \d+: release it later, or keep a Clone`
}

func usedInTheNextTurn(v poolio.View, sinks []io.Writer) {
	for _, w := range sinks {
		v.WriteTo(w) // want `used after its Release`
		v.Release()
	}
}

func sentAfterRelease(v poolio.View, out chan poolio.View) {
	v.Release()
	out <- v // want `used after its Release`
}

func returnedPastADeferredRelease(r io.Reader) (poolio.View, error) {
	v, err := poolio.ReadView(r)
	if err != nil {
		return poolio.View{}, errors.New("no")
	}
	defer v.Release()
	return v, nil // want `its deferred Release ends it first`
}

func notSent(v poolio.View, out chan poolio.View, done chan bool) {
	own := v.Clone() // want `not released`
	select {
	case out <- own:
	case <-done:
	}
}

func namedResult(r io.Reader) (v poolio.View, err error) {
	if v, err = poolio.ReadView(r); err != nil { // want `not released`
		return
	}
	if v.Len() > 9 {
		return poolio.View{}, io.ErrShortBuffer
	}
	return
}

func releasedBesideSuccess(r io.Reader) (poolio.View, error) {
	v, err := poolio.ReadView(r)
	if err != nil {
		return v, err
	}
	v.Release()
	return v, err // want `used after its Release`
}
