package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/poolio/poolio/bench/internal/paced"
)

// A stream has pictures and sound by turns, at about 2.4 Mbit/s, and a key frame every two seconds.
const (
	tagsPerSecond = 60
	gap           = time.Second / tagsPerSecond
	keyEvery      = 2 * tagsPerSecond

	audioTag, videoTag, scriptTag = 8, 9, 18
	fileHeader                    = "FLV\x01\x05\x00\x00\x00\x09\x00\x00\x00\x00"
	tagHeaderSize, trailerSize    = 11, 4
)

// tagOf returns the parts of a tag, whose data is start and then some letters.
func tagOf(tagType byte, millis int, start string, letters []byte) [][]byte {
	size := uint32(len(start) + len(letters))
	head := binary.BigEndian.AppendUint32(make([]byte, 0, 16), uint32(tagType)<<24|size)
	head = binary.BigEndian.AppendUint32(head, uint32(millis)<<8)
	return [][]byte{append(append(head, 0, 0, 0), start...), letters, binary.BigEndian.AppendUint32(nil, tagHeaderSize+size)}
}

// opening is a stream's setup and its first key frame.
func opening(stream int) [][]byte {
	return slices.Concat([][]byte{[]byte(fileHeader)},
		tagOf(scriptTag, 0, "\x02\x00\x0aonMetaData", paced.Letters(stream, 300)),
		tagOf(videoTag, 0, "\x17\x00", paced.Letters(stream, 40)),
		tagOf(audioTag, 0, "\xaf\x00", paced.Letters(stream, 2)),
		tagOf(videoTag, 0, "\x17\x01", paced.Letters(stream, 80_000)))
}

// frame returns a tag after the opening.
func frame(stream, number int) [][]byte {
	millis, seed := number*1000/tagsPerSecond, stream*131+number
	switch {
	case number%2 == 1:
		return tagOf(audioTag, millis, "\xaf\x01", paced.Letters(seed, 450+seed*37%150))
	case (number+stream*14)%keyEvery == 0:
		return tagOf(videoTag, millis, "\x17\x01", paced.Letters(seed, 80_000))
	}
	return tagOf(videoTag, millis, "\x27\x01", paced.Letters(seed, 1500+seed*2777%13_000))
}

// An audience is some streams, each with a publisher and the same number of viewers.
type audience struct{ streams, viewers int }

func (a audience) connect(ctx context.Context, address string) ([]paced.Stream, error) {
	streams := make([]paced.Stream, a.streams)
	for i := range streams {
		send, err := publish(ctx, address, i)
		if err == nil {
			err = send(opening(i))
		}
		if err != nil {
			return nil, err
		}
		streams[i].Publish = func(number int) error { return send(frame(i, number)) }
		for range a.viewers {
			video, err := view(ctx, address, i)
			if err == nil {
				err = paced.Expect(video, opening(i)...)
			}
			if err != nil {
				return nil, err
			}
			streams[i].Clients = append(streams[i].Clients, func(number int) error { return paced.Expect(video, frame(i, number)...) })
		}
	}
	return streams, nil
}

// request sends the head of a request, on a connection that ends with ctx.
func request(ctx context.Context, address, method string, stream int, headers string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "%s /live/%d HTTP/1.1\r\nHost: bench\r\n%s\r\n", method, stream, headers)
	return conn, err
}

// publish begins a POST, and returns a function that sends one chunk of its body.
func publish(ctx context.Context, address string, stream int) (func(parts [][]byte) error, error) {
	conn, err := request(ctx, address, http.MethodPost, stream, "Transfer-Encoding: chunked\r\n")
	return func(parts [][]byte) error {
		data := slices.Concat(parts...)
		_, err := fmt.Fprintf(conn, "%x\r\n%s\r\n", len(data), data)
		return err
	}, err
}

// view returns the body of a stream, once the server has its publisher.
func view(ctx context.Context, address string, stream int) (*bufio.Reader, error) {
	for {
		conn, err := request(ctx, address, http.MethodGet, stream, "")
		if err != nil {
			return nil, err
		}
		resp, err := http.ReadResponse(bufio.NewReaderSize(conn, 32<<10), nil) //nolint:bodyclose // closing conn ends it
		switch {
		case err != nil:
			return nil, err
		case resp.StatusCode == http.StatusOK:
			return bufio.NewReaderSize(resp.Body, 16<<10), nil
		case resp.StatusCode != http.StatusNotFound:
			return nil, fmt.Errorf("a GET was answered with %s", resp.Status)
		}
		_ = conn.Close()
		time.Sleep(time.Millisecond)
	}
}
