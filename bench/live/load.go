package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"
)

// A load is some streams with the same number of subscribers each.
type load struct {
	streams, subscribers int
	gap                  time.Duration // between a stream's messages
	warmUp, measured     int           // messages of each stream, in whole batches
	video                bool          // the messages are of a video's sizes, and not 1 KiB
	sse                  bool          // through net/http and TLS, with one stream
}

// loads returns the paced loads, whose gaps let every way keep up, and then the video ones.
func loads() (all []load) {
	for _, sse := range []bool{false, true} {
		all = append(all,
			load{streams: 1, subscribers: 10, gap: 5 * time.Millisecond, warmUp: 10, measured: 60, sse: sse},
			load{streams: 1, subscribers: 100, gap: 5 * time.Millisecond, warmUp: 10, measured: 60, sse: sse},
			load{streams: 1, subscribers: 1000, gap: 40 * time.Millisecond, warmUp: 5, measured: 20, sse: sse})
	}
	return append(all,
		load{streams: 100, subscribers: 10, gap: time.Second / 30, warmUp: 15, measured: keyEvery, video: true},
		load{streams: 1, subscribers: 5000, gap: time.Second / 30, warmUp: 15, measured: keyEvery, video: true})
}

func (l load) String() string {
	switch {
	case l.video:
		return fmt.Sprintf("%d × %d", l.streams, l.subscribers)
	case l.sse:
		return fmt.Sprintf("%d, SSE", l.subscribers)
	}
	return fmt.Sprintf("%d, TCP", l.subscribers)
}

// maxDelay ends between the fifth message of a batch and the sixth, so that every batch has five.
func (l load) maxDelay() time.Duration { return l.gap * 9 / 2 }

// A video is about 1.2 Mbit/s.
const (
	keySize, restSize = 60_000, 4000
	keyEvery          = 60
)

func (l load) size(stream, number int) int {
	switch {
	case !l.video:
		return 1 << 10
	case (stream+number)%keyEvery == 0:
		return keySize
	}
	return restSize
}

// A message is a server-sent event. It has the time that it is due, and then letters that depend on its
// stream and its number.
const (
	prefix, suffix = "data: ", "\n\n"
	timeDigits     = 16 // of UnixNano, in hexadecimal
	headSize       = len(prefix) + timeDigits
	letterStarts   = 4096
)

var letters = func() []byte {
	p, random := make([]byte, letterStarts+keySize), rand.New(rand.NewPCG(1, 2))
	for i := range p {
		p[i] = 'a' + byte(random.IntN(26))
	}
	return p
}()

func (l load) body(stream, number int) []byte {
	return letters[(stream*131+number)%letterStarts:][:l.size(stream, number)-headSize-len(suffix)]
}

func (l load) appendMessage(p []byte, stream, number int, due time.Time) []byte {
	p = strconv.AppendInt(append(p, prefix...), due.UnixNano(), 16)
	return append(append(p, l.body(stream, number)...), suffix...)
}

// check returns when msg was due, or an error if it is not the message expected.
func (l load) check(msg []byte, stream, number int) (due time.Time, err error) {
	nanos, err := strconv.ParseInt(string(msg[len(prefix):headSize]), 16, 64)
	body, ended := bytes.CutSuffix(msg[headSize:], []byte(suffix))
	if err != nil || !ended || !bytes.HasPrefix(msg, []byte(prefix)) || !bytes.Equal(body, l.body(stream, number)) {
		return time.Time{}, fmt.Errorf("message %d of stream %d is wrong", number, stream)
	}
	return time.Unix(0, nanos), nil
}
