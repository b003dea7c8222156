package soak

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/jsonbuf"
	"github.com/poolio/poolio/sse"
)

// A note is what the events of a round carry.
type note struct {
	Number int
	Text   string
}

const notes, topics = 200, 5

func noteOf(number int) note {
	return note{number, strings.Repeat("é\"語\n", number*number*number%1500)}
}

// events passes notes, as lines of JSON, through a Decoder and the topics of an event server to clients who keep reconnecting.
func (r *round) events(random *rand.Rand) {
	s := sse.New(sse.Config{Pool: r.pool, Heartbeat: 5 * time.Millisecond, MaxDelay: time.Duration(random.IntN(2)) * time.Millisecond})
	defer func() { _ = s.Close() }()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if err := s.Serve(w, req, req.URL.Query()["topic"]...); err != nil {
			r.t.Error(err)
		}
	}))
	defer server.Close()
	start, _ := s.Publish("", "", nil) // which is valid
	var clients sync.WaitGroup
	defer clients.Wait()
	for first := range topics - 1 {
		random := rand.New(rand.NewPCG(random.Uint64(), 0))
		clients.Go(func() { r.follow(server, start, first, random) })
	}

	var lines bytes.Buffer
	for number := range notes {
		_ = jsonbuf.NewEncoder(&lines).Encode(noteOf(number)) // the clients check it
	}
	d := jsonbuf.NewDecoder(&lines, poolio.WithPool(r.pool))
	defer d.Release()
	for {
		n, err := patiently(r, func() (n note, err error) { err = d.Decode(&n); return n, err })
		if err == nil {
			_, err = s.PublishJSON(fmt.Sprint(n.Number%topics), "", n)
		}
		if err == io.EOF {
			return
		} else if err != nil {
			r.t.Error(err)
			return
		}
	}
}

// follow must get every note of a topic and the next, once and in order.
func (r *round) follow(server *httptest.Server, lastID string, first int, random *rand.Rand) {
	next := first
	connect := func() {
		ctx, leave := context.WithCancel(r.ctx)
		defer leave()
		url := fmt.Sprintf("%s?topic=%d&topic=%d&lastEventId=%s", server.URL, first, first+1, lastID)
		req, _ := http.NewRequestWithContext(ctx, http.MethodGet, url, nil) // which is valid
		resp, err := server.Client().Do(req)
		if err != nil {
			return
		}
		defer func() { _ = resp.Body.Close() }()
		for event, err := range sse.Read(resp.Body, poolio.WithPool(r.pool)) {
			var got note
			if err != nil {
				return
			} else if err := jsonbuf.Unmarshal(event.Data, &got); err != nil || got != noteOf(next) {
				r.t.Errorf("got the %s %.40q in place of note %d: %v", event.Type, event.Data, next, err)
				next = notes
			}
			if lastID, next = event.ID, next+1; next%topics != first+1 {
				next += topics - 2
			}
			if next >= notes || random.IntN(30) == 0 {
				return
			}
		}
	}
	for connect(); next < notes && r.ctx.Err() == nil; connect() {
		r.faults[reconnections].Add(1)
	}
	if next < notes {
		r.t.Error("no note", next)
	}
}
