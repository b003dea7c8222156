package conformance

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
	"github.com/poolio/poolio/spool"
)

func TestSecondCloseDoesNothingAndReturnsNil(t *testing.T) {
	for _, room := range []int{0, 1} { // at 1 the sinks fail, and so does the first Close of what writes to them
		p := checkedPool(t, poolio.PoolConfig{})
		in := poolio.WithPool(p)
		var sinks [4]testio.Sink
		for i := range sinks {
			sinks[i].Room = room
		}
		v := viewIn(t, p, []byte("some bytes"))
		writer, batches := poolio.NewWriter(&sinks[0], in), poolio.NewBatchWriter(&sinks[1], 0, time.Hour, in)
		stream := jsonbuf.NewStream(&sinks[2], in)
		stream.String("some bytes")
		inner := poolio.NewWriter(&sinks[3], in)
		outer := poolio.NewWriter(inner)
		pr, pw := poolio.Pipe(0, in)
		spooled, hub := spool.New(spool.Config{Pool: p}), fanout.New(fanout.Config{Pool: p})
		subscription := hub.Subscribe(fanout.Disconnect)
		for _, w := range []io.Writer{writer, batches, outer, pw, spooled, hub} {
			wantErr(t, errOf(v.WriteTo(w)), nil)
		}
		request := &http.Request{Header: http.Header{}}
		release := httpbuf.SetBody(request, v)
		for _, c := range []io.Closer{
			writer, batches, stream, outer, inner, pw, pr, v.Open(), spooled.Open(), spooled, subscription, hub, request.Body,
		} {
			writes := func() int {
				return len(sinks[0].Writes) + len(sinks[1].Writes) + len(sinks[2].Writes) + len(sinks[3].Writes)
			}
			if err := c.Close(); err != nil && room == 0 {
				t.Errorf("the first Close of a %T: %v", c, err)
			}
			before := writes()
			if err := c.Close(); err != nil || writes() != before {
				t.Errorf("the second Close of a %T: %d writes, and error %v", c, writes()-before, err)
			}
		}
		release()
		v.Release()
	}
}
