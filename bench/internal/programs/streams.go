package programs

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/poolio/poolio/internal/measure"
)

func hubs() []Program {
	sides := []Side{side("poolio", "bench/twins/hub"), side("Channels and bufio", "bench/twins/hub", "-channels")}
	return []Program{{"F3", "Hub", "1 KiB every 5 ms to 100 subscribers over TCP", false, sides, func(s *stage) job {
		return job{connect: func(address string) func(int) measure.Samples {
			publisher := s.dial(address, nil)
			must(publisher.Write([]byte("P")))
			one := stream{publish: func(number int) { must(publisher.Write(letters(number, 1<<10))) }}
			for range s.scaled(100) {
				in := s.talk(address, nil).ask("S", "+").in
				one.clients = append(one.clients, func(number int) { expect(in, letters(number, 1<<10)) })
			}
			return paced([]stream{one}, s.scaled(100), 5*time.Millisecond)
		}}
	}}}
}

func eventServers() []Program {
	const twin, delay = "bench/twins/events", "225ms" // which ends between two events, so that every batch has five
	sides := []Side{side("poolio", "examples/events"), side("Channels", twin), side("go-sse", twin, "-peer")}
	delayed := []Side{side("poolio", "examples/events", "-delay", delay), side("Channels, batched", twin, "-delay", delay), sides[1]}
	return []Program{
		{"T2", "Event server", "1,000 clients over TLS, 20 events a second, unbatched", true, sides, func(s *stage) job { return events(s, false) }},
		{"T2", "Event server", "The same over HTTP/2", false, sides, func(s *stage) job { return events(s, true) }},
		{"T2", "Event server", "HTTP/1.1, with a `MaxDelay` of five events", false, delayed, func(s *stage) job { return events(s, false) }},
	}
}

func events(s *stage, http2 bool) job {
	flags, secure := s.certificate()
	text := func(number int) []byte { return letters(number, 200+number*337%801) }
	return job{flags: flags, connect: func(address string) func(int) measure.Samples {
		url, publisher, past := "https://"+address, s.client(secure, http2), s.scaled(7000) // which fill the history
		post := func(number int) string {
			return reply(publisher.Post(url, "text/plain", bytes.NewReader(text(number))))
		}
		var prefix string
		for number := range past {
			prefix, _, _ = strings.Cut(post(number), "-")
		}
		id := func(number int) []byte { return fmt.Appendf(nil, "id: %s-%d\n\n", prefix, past+number+1) }
		one := stream{publish: func(number int) { post(number) }}
		for range s.scaled(1000) {
			in := bufio.NewReader(must(s.client(secure, http2).Do(must(http.NewRequestWithContext(s.ctx, http.MethodGet, url, nil)))).Body) //nolint:bodyclose // the context ends it
			expect(in, id(-1))
			one.clients = append(one.clients, func(number int) {
				for string(must(in.Peek(3))) == ":\n\n" { // a heartbeat
					must(in.Discard(3))
				}
				if id := id(number); must(in.Peek(1))[0] == 'i' { // go-sse has the id first
					expect(in, id[:len(id)-1], []byte("data: "), text(number), []byte("\n\n"))
				} else {
					expect(in, []byte("data: "), text(number), []byte("\n"), id)
				}
			})
		}
		return paced([]stream{one}, s.scaled(20), 50*time.Millisecond)
	}}
}

func relays() []Program {
	sides := []Side{side("poolio", "examples/flvrelay"), side("Channels", "bench/twins/flvrelay", "-hijack"), side("Channels, and the `ResponseWriter`", "bench/twins/flvrelay")}
	return []Program{{"A5", "Video relay", "8 streams of 2.4 Mbit/s with 25 viewers each", true, sides, func(s *stage) job {
		return job{connect: func(address string) func(int) measure.Samples {
			streams := make([]stream, 8)
			for i := range streams {
				streams[i] = video(s, address, i)
			}
			return paced(streams, s.scaled(tagsPerSecond), time.Second/tagsPerSecond)
		}}
	}}}
}

func video(s *stage, address string, i int) stream {
	request := func(method, fields string) *conversation {
		return s.talk(address, nil).ask(fmt.Sprintf("%s /live/%d HTTP/1.1\r\nHost: bench\r\n%s\r\n", method, i, fields), "")
	}
	publisher := request(http.MethodPost, "Transfer-Encoding: chunked\r\n")
	send := func(parts [][]byte) {
		data := slices.Concat(parts...)
		must(fmt.Fprintf(publisher, "%x\r\n%s\r\n", len(data), data))
	}
	send(opening(i))
	one := stream{publish: func(number int) { send(frame(i, number)) }}
	for len(one.clients) < s.scaled(25) {
		resp := must(http.ReadResponse(bufio.NewReaderSize(request(http.MethodGet, ""), 32<<10), nil)) //nolint:bodyclose // the context ends it
		if resp.StatusCode == http.StatusNotFound {                                                    // the server has yet to see the publisher
			time.Sleep(10 * time.Millisecond)
			continue
		}
		in := bufio.NewReaderSize(resp.Body, 16<<10)
		expect(in, opening(i)...)
		one.clients = append(one.clients, func(number int) { expect(in, frame(i, number)...) })
	}
	return one
}

// A video has pictures and sound by turns, at about 2.4 Mbit/s, and a key frame every two seconds.
const (
	tagsPerSecond = 60
	keyEvery      = 2 * tagsPerSecond

	audioTag, videoTag, scriptTag = 8, 9, 18
	fileHeader                    = "FLV\x01\x05\x00\x00\x00\x09\x00\x00\x00\x00"
	tagHeaderSize, trailerSize    = 11, 4
)

// tagOf returns the parts of a tag, whose data is start and then some letters.
func tagOf(tagType byte, millis int, start string, rest []byte) [][]byte {
	size := uint32(len(start) + len(rest))
	head := binary.BigEndian.AppendUint32(make([]byte, 0, 16), uint32(tagType)<<24|size)
	head = binary.BigEndian.AppendUint32(head, uint32(millis)<<8)
	return [][]byte{append(append(head, 0, 0, 0), start...), rest, binary.BigEndian.AppendUint32(nil, tagHeaderSize+size)}
}

// opening is a stream's setup and its first key frame.
func opening(stream int) [][]byte {
	return slices.Concat([][]byte{[]byte(fileHeader)},
		tagOf(scriptTag, 0, "\x02\x00\x0aonMetaData", letters(stream, 300)),
		tagOf(videoTag, 0, "\x17\x00", letters(stream, 40)),
		tagOf(audioTag, 0, "\xaf\x00", letters(stream, 2)),
		tagOf(videoTag, 0, "\x17\x01", letters(stream, 80_000)))
}

// frame returns a tag after the opening.
func frame(stream, number int) [][]byte {
	millis, seed := number*1000/tagsPerSecond, stream*131+number
	switch {
	case number%2 == 1:
		return tagOf(audioTag, millis, "\xaf\x01", letters(seed, 450+seed*37%150))
	case (number+stream*14)%keyEvery == 0:
		return tagOf(videoTag, millis, "\x17\x01", letters(seed, 80_000))
	}
	return tagOf(videoTag, millis, "\x27\x01", letters(seed, 1500+seed*2777%13_000))
}
