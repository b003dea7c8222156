// Package sse sends and reads server-sent events.
//
// A [Server] has any number of topics, and its clients miss nothing when they reconnect, or are told that they may have.
// [Read] is the client's side, as for a language model's streamed reply.
package sse

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/jsonbuf"
)

// Config sets up a Server. The zero Config is a good one.
type Config struct {
	// History is how many bytes of the latest events are kept for clients that reconnect. Zero means 4 MiB.
	History int64

	// MaxLag is how many bytes a client may fall behind, and MaxDelay how long an event may wait so that more go out
	// with it, both as in [fanout.Config].
	MaxLag   int64
	MaxDelay time.Duration

	// Heartbeat is the time between the comments that keep a stream open. Zero means 15 seconds.
	Heartbeat time.Duration

	// Timeout is how long a write may be stalled; it is noticed within as long again. Zero means 30 seconds.
	Timeout time.Duration

	// Pool has the memory for the events. If its budget is spent they go to ordinary memory. Nil means the default pool.
	Pool *poolio.Pool
}

// A Server passes published events to the clients of their topics. It is safe for concurrent use.
type Server struct {
	config Config
	topics *fanout.Topics

	// An event's id is this prefix and its number. The prefix is random, since the numbers begin again after a restart.
	prefix string

	publishing sync.Mutex // from choosing an event's number until topics has given it that number
	published  int64
}

// New returns a Server. It panics if a field of c is negative.
func New(c Config) *Server {
	if c.Heartbeat < 0 || c.Timeout < 0 {
		panic(fmt.Sprintf("sse: a field of Config is negative: Heartbeat is %v and Timeout %v", c.Heartbeat, c.Timeout))
	}
	const longest = 100 * 365 * 24 * time.Hour // so that a sum of the two fits
	c.Heartbeat, c.Timeout = min(cmp.Or(c.Heartbeat, 15*time.Second), longest), min(cmp.Or(c.Timeout, 30*time.Second), longest)
	c.Pool = cmp.Or(c.Pool, poolio.DefaultPool())
	topics := fanout.NewTopics(fanout.Config{History: cmp.Or(c.History, 4<<20), MaxLag: c.MaxLag, MaxDelay: c.MaxDelay, Pool: c.Pool})
	return &Server{config: c, topics: topics, prefix: rand.Text()[:12] + "-"}
}

// gone is the type of the event which says that events may have been missed.
const gone = "gone"

// Publish sends data as one event of the given type, which is "" for a plain message, and returns its id. It keeps a
// copy, and never waits for a client.
//
// No data can add a field or end its event. Its line ends all arrive as LF, since the format cannot carry a CR. It is an
// error if event has a line end or is "gone", or if either is not UTF-8. After Close the error is [poolio.ErrReleased].
func (s *Server) Publish(topic, event string, data []byte) (id string, err error) {
	switch {
	case event == gone:
		return "", errors.New(`sse: the event type "gone" is the server's own`)
	case strings.ContainsAny(event, "\r\n") || !utf8.ValidString(event):
		return "", fmt.Errorf("sse: the event type %.100q has a line end, or is not UTF-8", event)
	case !utf8.Valid(data):
		return "", errors.New("sse: the data is not UTF-8")
	}
	const longestID = 32
	lines := 1 + bytes.Count(data, []byte("\n")) + bytes.Count(data, []byte("\r"))
	size := len("event: \n") + len(event) + len(data) + lines*len("data: \n") + len("id: \n\n") + longestID
	block, refused := s.config.Pool.Checkout(size)
	defer block.Release()
	var text []byte
	if refused == nil {
		text = block.Bytes()[:0]
	}
	text = appendFields(text, event, data)

	s.publishing.Lock()
	defer s.publishing.Unlock()
	id = s.id(s.published + 1)
	text = append(append(append(text, "id: "...), id...), "\n\n"...)
	var msg poolio.View
	if refused == nil {
		msg = block.Freeze(len(text))
	} else {
		msg = poolio.ViewOf(text)
	}
	defer msg.Release()
	if _, err := s.topics.Publish(topic, msg); err != nil {
		return "", err
	}
	s.published++
	return id, nil
}

// PublishJSON is Publish with the JSON of v.
func (s *Server) PublishJSON(topic, event string, v any) (id string, err error) {
	var short [512]byte
	data, err := jsonbuf.Append(short[:0], v)
	if err != nil {
		return "", err
	}
	return s.Publish(topic, event, data)
}

func (s *Server) id(number int64) string {
	var short [32]byte
	return string(strconv.AppendInt(append(short[:0], s.prefix...), number, 10))
}

// appendFields gives each line of data a field. To a client CR, LF and CRLF are all line ends.
func appendFields(dst []byte, event string, data []byte) []byte {
	if event != "" {
		dst = append(append(append(dst, "event: "...), event...), '\n')
	}
	for lines := (lineFinder{text: data}); ; {
		line, ended := lines.next()
		if dst = append(append(append(dst, "data: "...), line...), '\n'); !ended {
			return dst
		}
	}
}

// Stats returns the figures of all the topics together.
func (s *Server) Stats() fanout.Stats { return s.topics.Stats() }

// Close ends every Serve, once its client has had what is left. Give it to [net/http.Server.RegisterOnShutdown], since Shutdown
// waits for those calls. It may be called any number of times, and returns nil.
func (s *Server) Close() error { return s.topics.Close() }
