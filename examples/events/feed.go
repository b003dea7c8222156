package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
)

// A feed is a hub of events in their wire format. An event's id is a prefix and its number in the hub.
type feed struct {
	hub    *fanout.Hub
	pool   poolio.Option
	prefix string // random, since the numbers begin again when the server restarts

	publishing sync.Mutex // from choosing an event's number until the hub has given it that number
}

func newFeed(c fanout.Config) *feed {
	if c.Pool == nil {
		c.Pool = poolio.DefaultPool()
	}
	return &feed{hub: fanout.New(c), pool: poolio.WithPool(c.Pool), prefix: rand.Text()[:12] + "-"}
}

func (f *feed) id(number int64) string { return f.prefix + strconv.FormatInt(number, 10) }

// publish sends text as one event, and returns its id.
func (f *feed) publish(text []byte) (id string, err error) {
	b := poolio.NewBuffer(f.pool)
	defer b.Release()
	if err := writeData(b, text); err != nil {
		return "", err
	}

	f.publishing.Lock()
	defer f.publishing.Unlock()
	id = f.id(f.hub.Stats().Published + 1)
	if _, err := fmt.Fprintf(b, "id: %s\n\n", id); err != nil {
		return "", err
	}
	event := b.Freeze()
	defer event.Release()
	return id, f.hub.Publish(event)
}

// writeData gives each line of text a data field, so that none can pass for another field or
// end the event. To a client CR, LF and CRLF are all line ends.
func writeData(b *poolio.Buffer, text []byte) error {
	for {
		end := bytes.IndexAny(text, "\r\n")
		if end < 0 {
			return writeLine(b, text)
		}
		if err := writeLine(b, text[:end]); err != nil {
			return err
		}
		if bytes.HasPrefix(text[end:], []byte("\r\n")) {
			end++
		}
		text = text[end+1:]
	}
}

func writeLine(b *poolio.Buffer, line []byte) error {
	if _, err := b.WriteString("data: "); err != nil {
		return err
	}
	if _, err := b.Write(line); err != nil {
		return err
	}
	return b.WriteByte('\n')
}

// subscribe starts after the event lastID, or else at the present. The client must be sent
// opening first. That sets its last id, so it has a place to return to before any event comes.
func (f *feed) subscribe(lastID string) (sub *fanout.Subscription, opening string) {
	sub = f.resume(lastID)
	if sub == nil {
		sub = f.hub.Subscribe(fanout.Disconnect)
		if lastID != "" {
			opening = "event: gone\ndata: events may have been missed\n"
		}
	}
	return sub, opening + "id: " + f.id(sub.Stats().Last) + "\n\n"
}

// resume returns nil if lastID is not one of this feed's, or the event after it has gone.
func (f *feed) resume(lastID string) *fanout.Subscription {
	digits, ours := strings.CutPrefix(lastID, f.prefix)
	last, err := strconv.ParseInt(digits, 10, 64)
	if !ours || err != nil {
		return nil
	}
	sub, err := f.hub.SubscribeAfter(last, fanout.Disconnect)
	if err != nil {
		return nil
	}
	return sub
}
