package soak

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/jsonbuf"
	"github.com/poolio/poolio/spool"
)

type record struct {
	Number  int               `json:"number"`
	Payload []byte            `json:"payload,omitempty"`
	Labels  map[string]string `json:"labels"`
}

// archive is a second chain on the round's pool:
//
//	JSON stream ─ Pipe ─ spool ─┬─ Scanner
//	                            ├─ Lines
//	                            └─ ReadView, which waits ─ Open
func (r *round) archive(random *rand.Rand) {
	var want bytes.Buffer
	records := make([]record, 40)
	for i := range records {
		records[i] = record{i, payloadOf(i, random.IntN(1<<random.IntN(17))), map[string]string{"é": string(payloadOf(i, 20))}}
		_ = json.NewEncoder(&want).Encode(records[i])
	}
	pool := poolio.WithPool(r.pool)
	from, to := poolio.Pipe(1<<random.IntN(18)+100, pool)
	defer func() { _ = from.Close() }()
	r.all.Go(func() {
		b := jsonbuf.NewStream(to, pool)
		for i := range records {
			b.Value(&records[i])
		}
		_ = to.CloseWithError(b.Close())
	})
	stored := spool.New(spool.Config{Memory: 1 << random.IntN(20), Pool: r.pool})
	defer func() { _ = stored.Close() }()
	if _, err := stored.ReadFrom(from); err != nil {
		r.t.Error(err)
		return
	}
	for name, read := range map[string]func(io.Reader, *bytes.Buffer) error{"Scanner": r.scan, "Lines": r.lines, "ReadView": r.readWhole} {
		var got bytes.Buffer
		_, err := patiently(r, func() (int, error) {
			opened := stored.Open()
			defer func() { _ = opened.Close() }()
			got.Reset()
			return 0, read(opened, &got)
		})
		if err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
			r.t.Errorf("%s gave %d of %d bytes, with the error %v", name, got.Len(), want.Len(), err)
		}
	}
}

func (r *round) scan(from io.Reader, to *bytes.Buffer) error {
	s := poolio.NewScanner(from, poolio.WithPool(r.pool), poolio.WithLimit(MiB))
	for s.Scan() {
		to.WriteString(s.Text() + "\n")
	}
	return s.Err()
}

func (r *round) lines(from io.Reader, to *bytes.Buffer) error {
	reader := poolio.NewReader(from, poolio.WithPool(r.pool))
	defer reader.Release()
	for line, err := range reader.Lines() {
		if err != nil {
			return err
		}
		to.WriteString(string(line) + "\n")
	}
	return nil
}

// readWhole does not wait for long, since the other chain is refused meanwhile and may hold the budget.
func (r *round) readWhole(from io.Reader, to *bytes.Buffer) error {
	ctx, cancel := context.WithTimeout(r.ctx, 2*time.Millisecond)
	defer cancel()
	v, err := poolio.ReadView(from, poolio.WithPool(r.pool), poolio.WithLimit(4*MiB), poolio.WithWait(ctx))
	if errors.Is(err, context.DeadlineExceeded) {
		return poolio.ErrBudget // which is tried again
	} else if err != nil {
		return err
	}
	opened := v.Open()
	v.Release()
	defer func() { _ = opened.Close() }()
	_, err = io.Copy(to, opened)
	return err
}
