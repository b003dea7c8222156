package sse

import (
	"bytes"
	"io"
	"iter"
	"math"
	"strconv"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/input"
	"github.com/poolio/poolio/internal/mem"
	"github.com/poolio/poolio/internal/option"
)

// An Event is what a browser's EventSource would dispatch.
type Event struct {
	ID    string        // the last id seen, in this event or an earlier one
	Type  string        // "message" unless it is named
	Data  []byte        // its lines, with LF between them; borrowed until the next event
	Retry time.Duration // the last retry field seen, or 0
}

const defaultLimit = 16 << 20

// Read returns the events of a stream, parsed as the HTML standard says. It yields each as soon as its empty line has come,
// and stops silently at the end, where an unfinished event is dropped. Bytes that are not UTF-8 are passed on.
//
// It honours [poolio.WithPool], and [poolio.WithLimit], which bounds a line and an event's data, and is 16 MiB unless
// given. Any error is yielded once and ends the loop. Its Event has the ID and the Retry to reconnect with, which may have
// come without an event. However the loop ends, nothing is held afterwards; but r has been read ahead, and is not closed.
func Read(r io.Reader, opts ...poolio.Option) iter.Seq2[Event, error] {
	o := option.Resolve(append([]poolio.Option{poolio.WithLimit(defaultLimit)}, opts...))
	return func(yield func(Event, error) bool) {
		p := &parser{limit: int(min(o.Limit, mem.MaxBlock-1))}
		p.in.Open(r, o.Pool, mem.DefaultSize, mem.SmallSize)
		defer p.in.Release(o.Pool)
		if err := p.run(yield); err != nil && err != io.EOF {
			p.in.Clear()
			yield(Event{ID: p.lastID, Retry: p.event.Retry}, err)
		}
	}
}

type parser struct {
	in    input.Input
	limit int

	begun   bool // a line has been read, so no byte order mark can come
	afterCR bool // the last line ended the bytes so far with one, so an LF is a part of its end

	event   Event // so far; its Data is in own, or where it was read
	hasData bool
	own     []byte
	lastID  string // as of the last empty line
	named   string // the last type, which the next is likely to be
}

// run returns nil if yield has ended the loop.
func (p *parser) run(yield func(Event, error) bool) error {
	for searched := 0; ; searched = p.in.Len() {
		if err := p.in.Fill(p.in.WantMore(p.limit + 1)); err != nil {
			return err
		}
		p.in.JoinForPeek(p.in.Len())
		if front := p.in.Front(); p.afterCR && len(front) > 0 {
			if p.afterCR = false; front[0] == '\n' {
				p.in.Advance(1)
			}
		}
		// A long line that trickles in is looked at only where it is new.
		if news := p.in.Front()[searched:]; bytes.IndexByte(news, '\n') >= 0 || bytes.IndexByte(news, '\r') >= 0 {
			if more, err := p.parse(yield); !more {
				return err
			}
		}
		if p.in.Len() > p.limit {
			return mem.LimitError(p.limit)
		}
	}
}

// parse consumes the whole lines that are buffered, and reports whether the loop goes on.
func (p *parser) parse(yield func(Event, error) bool) (more bool, err error) {
	lines := lineFinder{text: p.in.Front()}
	for {
		if p.begun && !p.hasData && p.event.Type == "" && p.event.ID == p.lastID && !p.plainEvents(&lines, yield) {
			return false, nil
		}
		line, ended := lines.next()
		if !ended {
			break
		}
		if !p.begun {
			line, p.begun = bytes.TrimPrefix(line, []byte("\ufeff")), true
		}
		switch {
		case len(line) > p.limit:
			return false, mem.LimitError(p.limit)
		case len(line) == 0:
			event, had := p.event, p.hasData
			p.lastID = event.ID
			if p.event.Type, p.event.Data, p.hasData = "", nil, false; event.Type == "" {
				event.Type = "message"
			}
			if had && !yield(event, nil) {
				return false, nil
			}
		default:
			if p.field(line); len(p.event.Data) > p.limit {
				return false, mem.LimitError(p.limit)
			}
		}
	}
	if p.hasData {
		p.ownData()
	} else if cap(p.own) > mem.DefaultSize {
		p.own = nil
	}
	p.afterCR = lines.at == len(lines.text) && lines.text[lines.at-1] == '\r'
	p.in.Advance(lines.at)
	return true, nil
}

// plainEvents yields the events that are one line of data, as all of a language model's may be, at 1.5 times the speed. It
// reports whether the loop goes on.
func (p *parser) plainEvents(lines *lineFinder, yield func(Event, error) bool) bool {
	const field = "data: "
	rest := lines.beforeCR()
	for len(rest) > len(field) && string(rest[:len(field)]) == field {
		end := bytes.IndexByte(rest, '\n')
		if end < 0 || end > p.limit || end+1 == len(rest) || rest[end+1] != '\n' {
			break
		}
		if !yield(Event{p.event.ID, "message", rest[len(field):end:end], p.event.Retry}, nil) {
			return false
		}
		rest, lines.at = rest[end+2:], lines.at+end+2
	}
	return true
}

func (p *parser) field(line []byte) {
	name, value, _ := bytes.Cut(line, []byte(":"))
	switch value = bytes.TrimPrefix(value, []byte(" ")); string(name) {
	case "data":
		if p.hasData {
			p.ownData()
			p.own = append(append(p.own, '\n'), value...)
			value = p.own
		}
		p.event.Data, p.hasData = value, true
	case "event":
		if string(value) != p.named {
			p.named = string(value)
		}
		p.event.Type = p.named
	case "id":
		if bytes.IndexByte(value, 0) < 0 && string(value) != p.event.ID {
			p.event.ID = string(value)
		}
	case "retry":
		if len(value) > 0 && len(bytes.TrimLeft(value, "0123456789")) == 0 {
			milliseconds, _ := strconv.ParseInt(string(value), 10, 64) // or else the largest
			p.event.Retry = time.Duration(min(milliseconds, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
		}
	}
}

// ownData moves the event's data out of the input, unless it has been.
func (p *parser) ownData() {
	if data := p.event.Data; len(data) == 0 || len(p.own) == 0 || &data[0] != &p.own[0] {
		p.own = append(p.own[:0], data...)
		p.event.Data = p.own
	}
}
