package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"

	gosse "github.com/tmaxmax/go-sse"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/sse"
)

func topicRows() []row {
	return []row{{
		id: "T1", work: "200 B to a topic of 10 subscribers, who each read it, beside 10,000 other topics",
		targets: []target{{"one hub", 1 / 1.2}}, rivals: topicRivals,
	}, {
		id: "T3", work: "`sse.Read` of 10,000 short JSON events",
		targets: []target{{"bufio.Scanner", 2}}, rivals: eventReaderRivals,
	}}
}

func topicRivals(string) []rival {
	topics, hub := fanout.NewTopics(fanout.Config{}), fanout.New(fanout.Config{})
	for i := range 10_000 {
		topics.Subscribe(fanout.Disconnect, fmt.Sprint("room/", i)) //pooliovet:ignore it stays idle for the whole run
	}
	msg := poolio.ViewOf(testio.Bytes(200))
	delivering := func(subscribe func() *fanout.Subscription, publish func()) func(*measure.Consumer, int) {
		var subs [10]*fanout.Subscription
		for i := range subs {
			subs[i] = subscribe()
		}
		return repeat(func(c *measure.Consumer) {
			publish()
			for _, s := range subs {
				got := must(s.Next(context.Background()))
				c.Use(got.Bytes())
				got.Release()
			}
		})
	}
	return []rival{
		{ours, "poolio", delivering(func() *fanout.Subscription { return topics.Subscribe(fanout.Disconnect, "lobby") }, func() { must(topics.Publish("lobby", msg)) })},
		{peer, "one hub", delivering(func() *fanout.Subscription { return hub.Subscribe(fanout.Disconnect) }, func() { must(0, hub.Publish(msg)) })},
	}
}

// eventReaderRivals read a language model's reply, in which each event has a word.
func eventReaderRivals(string) []rival {
	var stream []byte
	for i, r := range records(10_000) {
		stream = fmt.Appendf(stream, "data: {\"index\":%d,\"delta\":{\"content\":%q}}\n\n", i, r.Tags[0])
	}
	reading := func(read func(*measure.Consumer, io.Reader)) func(*measure.Consumer, int) {
		return overStreams([][]byte{stream}, read)
	}
	return []rival{
		{ours, "poolio", reading(func(c *measure.Consumer, r io.Reader) {
			for e, err := range sse.Read(r) {
				c.Use(must(e.Data, err))
			}
		})},
		{common, "bufio.Scanner", reading(func(c *measure.Consumer, r io.Reader) { // which knows no CR, type or id
			var data []byte
			for lines := bufio.NewScanner(r); lines.Scan(); {
				if value, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
					data = append(append(data, bytes.TrimPrefix(value, []byte(" "))...), '\n')
				} else if len(lines.Bytes()) == 0 && len(data) > 0 {
					c.Use(data[:len(data)-1])
					data = data[:0]
				}
			}
		})},
		{peer, "go-sse", reading(func(c *measure.Consumer, r io.Reader) {
			for e, err := range gosse.Read(r, nil) {
				if must(0, err); c.Verify {
					c.Use([]byte(e.Data))
				}
			}
		})},
	}
}
