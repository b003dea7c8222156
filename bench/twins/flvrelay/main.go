// Flvrelay is examples/flvrelay on channels.
package main

import (
	"bufio"
	"encoding/binary"
	"flag"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/poolio/poolio/bench/twins/serve"
)

const (
	audioTag, videoTag, scriptTag              = 8, 9, 18
	fileHeaderSize, tagHeaderSize, trailerSize = 13, 11, 4

	patience = 30 * time.Second
	maxQueue = 512 // tags that a viewer may fall behind before it skips to a key frame
)

func main() {
	hijack := flag.Bool("hijack", false, "take the viewers' connections over from net/http")
	flag.Parse()
	serve.HTTP(newTwin(*hijack))
}

// A twin is examples/flvrelay for AVC and AAC, with the standard library alone. All the viewers share a
// tag's bytes. With hijack it writes to their connections itself, with no chunking and one writev for a backlog.
type twin struct {
	hijack  bool
	streams sync.Map // of *stream, by path
}

func newTwin(hijack bool) *http.Server {
	t, mux := &twin{hijack: hijack}, http.NewServeMux()
	mux.HandleFunc("POST /", t.publish)
	mux.HandleFunc("GET /", t.view)
	return &http.Server{Handler: mux, ReadHeaderTimeout: patience, IdleTimeout: patience}
}

func (t *twin) publish(w http.ResponseWriter, r *http.Request) {
	s := &stream{viewers: map[*viewer]struct{}{}}
	if _, taken := t.streams.LoadOrStore(r.URL.Path, s); taken {
		http.Error(w, "it has a publisher already", http.StatusConflict)
		return
	}
	defer s.end()
	defer t.streams.Delete(r.URL.Path)
	body, control := bufio.NewReader(r.Body), http.NewResponseController(w)
	for size := fileHeaderSize; ; {
		tag := make([]byte, size)
		if _, err := io.ReadFull(body, tag); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.add(tag)
		_ = control.SetReadDeadline(time.Now().Add(patience))
		head, err := body.Peek(tagHeaderSize)
		if err != nil {
			return
		}
		size = tagHeaderSize + int(binary.BigEndian.Uint32(head)&0xffffff) + trailerSize
	}
}

func (t *twin) view(w http.ResponseWriter, r *http.Request) {
	found, ok := t.streams.Load(r.URL.Path)
	if !ok {
		http.NotFound(w, r)
		return
	}
	s, v := found.(*stream), &viewer{queue: make(chan []byte, maxQueue)}
	first := s.join(v)
	w.Header().Set("Content-Type", "video/x-flv")
	w.Header().Set("Cache-Control", "no-store")
	control := http.NewResponseController(w)
	if !t.hijack {
		defer s.leave(v)
		v.play(first, func(tags *net.Buffers) error {
			if _, err := tags.WriteTo(w); err != nil {
				return err
			}
			return control.Flush()
		})
		return
	}
	w.Header().Set("Transfer-Encoding", "identity")
	w.WriteHeader(http.StatusOK)
	conn, _, err := control.Hijack()
	if err != nil {
		s.leave(v)
		return
	}
	go func() { // so that net/http lets go of the request and its buffers
		defer s.leave(v)
		defer func() { _ = conn.Close() }()
		v.play(first, func(tags *net.Buffers) error {
			_, err := tags.WriteTo(conn)
			return err
		})
	}()
}

type viewer struct {
	queue    chan []byte
	skipping bool // until the next key frame
}

// play sends some tags, and then those of the queue, all that are ready at a time.
func (v *viewer) play(tags [][]byte, send func(*net.Buffers) error) {
	for unsent := net.Buffers(tags); send(&unsent) == nil; unsent = tags {
		tag, open := <-v.queue
		if !open {
			return
		}
		tags = append(tags[:0], tag)
		for range len(v.queue) {
			tags = append(tags, <-v.queue)
		}
	}
}

type stream struct {
	mu      sync.Mutex
	setup   [4][]byte // the file's header, the metadata, and the sequence headers of video and audio
	group   [][]byte  // the tags from the latest key frame on
	viewers map[*viewer]struct{}
	ended   bool
}

func (s *stream) add(tag []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := false
	switch data := tag[tagHeaderSize:]; {
	case s.setup[0] == nil:
		s.setup[0] = tag
	case tag[0] == scriptTag:
		s.setup[1] = tag
	case tag[0] == videoTag && data[1] == 0:
		s.setup[2] = tag
	case tag[0] == audioTag && data[1] == 0:
		s.setup[3] = tag
	case tag[0] == videoTag && data[0]>>4 == 1:
		clear(s.group)
		key, s.group = true, append(s.group[:0], tag)
	case len(s.group) > 0:
		s.group = append(s.group, tag)
	}
	for v := range s.viewers {
		if key || !v.skipping {
			select {
			case v.queue <- tag:
				v.skipping = false
			default:
				v.skipping = true
			}
		}
	}
}

// join adds a viewer, and returns what it must be sent first.
func (s *stream) join(v *viewer) [][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.viewers[v] = struct{}{}
	if s.ended {
		close(v.queue)
	}
	return slices.Concat(s.setup[:], s.group)
}

func (s *stream) leave(v *viewer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.viewers, v)
}

func (s *stream) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	for v := range s.viewers {
		close(v.queue)
	}
}
