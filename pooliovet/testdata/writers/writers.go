package writers

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"strings"
	"time"

	"example.test/vetted/helper"
	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
)

func forgotten(sink io.Writer) {
	w := poolio.NewWriter(sink) // want `the Writer w is never flushed or closed, so its last bytes may be lost: call w.Close, and check its error`
	w.WriteString("a")
	fmt.Fprintln(w, "b")
	json.NewEncoder(w).Encode(1)
	helper.Greet(w)
}

func onlyReleased(sink io.Writer) {
	var w = poolio.NewWriterSize(sink, 10) // want `never flushed`
	defer w.Release()
	w.WriteByte(0)
}

func batch(sink io.Writer) {
	b := poolio.NewBatchWriter(sink, 10, time.Second) // want `the BatchWriter b is never flushed`
	logger := log.New(b, "", 0)
	go func() { b.WriteString("a") }()
	logger.Print()
}

func others(sink io.Writer, text *strings.Reader) {
	fmt.Fprint(poolio.NewWriter(sink), 1) // want `this Writer is never flushed`
	var zero poolio.Writer                // want `the Writer zero is never flushed`
	zero.Reset(sink)
	zero.WriteByte(0)
	w := poolio.NewWriter(sink) // want `never flushed`
	text.WriteTo(w)
}

// Nothing below may be reported.

type server struct{ w *poolio.Writer }

func finish(w io.Writer) { w.(io.Closer).Close() }

func ended(sink io.Writer, r *poolio.Reader, s *server, sub *fanout.Subscription) (*poolio.Writer, io.Closer) {
	flushed, closed, later := poolio.NewWriter(sink), poolio.NewWriter(sink), poolio.NewWriter(sink)
	hooked, stored, returned := poolio.NewWriter(sink), poolio.NewWriter(sink), poolio.NewWriter(sink)
	passed, streamed, unused := poolio.NewWriter(sink), poolio.NewWriter(sink), poolio.NewWriter(sink)
	fmt.Fprint(flushed, closed, later, hooked, stored, returned, passed, streamed, unused.Size())
	flushed.Flush()
	defer closed.Close()
	defer func() { later.Close() }()
	r.BeforeRead(hooked.Flush)
	s.w = stored
	finish(passed)
	sub.WriteTo(streamed)
	return returned, poolio.NewBatchWriter(sink, 0, 0)
}

func namedResult(sink io.Writer) (w *poolio.Writer) {
	w = poolio.NewWriter(sink)
	w.WriteByte(0)
	return
}

func callersOwn(outer *poolio.Writer) {
	w := poolio.NewWriter(outer)
	w.WriteByte(0)
}
