package main

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

// The tests in this file make their own tags, and compare bytes.

func tagOf(tagType byte, start string, padding int) []byte {
	data := append([]byte(start), testio.Bytes(padding)...)
	t := binary.BigEndian.AppendUint32(nil, uint32(tagType)<<24|uint32(len(data)))
	t = append(append(t, make([]byte, 7)...), data...)
	return binary.BigEndian.AppendUint32(t, uint32(len(t)))
}

var (
	flvHeader = []byte("FLV\x01\x05\x00\x00\x00\x09\x00\x00\x00\x00")
	meta      = tagOf(scriptTag, metadataName, 50)
	avcSetup  = tagOf(videoTag, "\x17\x00", 30)
	aacSetup  = tagOf(audioTag, "\xaf\x00", 2)
	firstTags = slices.Concat(flvHeader, meta, avcSetup, aacSetup)
)

func key(size int) []byte   { return tagOf(videoTag, "\x17\x01", size) }
func inter(size int) []byte { return tagOf(videoTag, "\x27\x01", size) }
func audio(size int) []byte { return tagOf(audioTag, "\xaf\x01", size) }

// A site is a relay in this process, on a checked pool.
type site struct {
	*relay
	t   *testing.T
	url string
}

func newSite(t *testing.T, maxLag int64, patience time.Duration) site {
	return siteWith(t, config{maxLag: maxLag, patience: patience})
}

func siteWith(t *testing.T, c config) site {
	r := newRelay(t.Context(), pooliotest.NewPool(t), c)
	server := httptest.NewServer(r.routes())
	t.Cleanup(r.playing.Wait)
	t.Cleanup(server.Close)
	return site{r, t, server.URL}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for end := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func (s site) await(path string, done func(streamStats) bool) {
	s.t.Helper()
	eventually(s.t, path+" is ready", func() bool {
		stats, ok := s.stats()[path]
		return ok && done(stats)
	})
}

// call returns a reply's status and text.
func call(t *testing.T, method, url string, body io.Reader) string {
	req, _ := http.NewRequestWithContext(t.Context(), method, url, body)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = resp.Body.Close() }()
	text, _ := io.ReadAll(resp.Body)
	return resp.Status + ": " + string(text)
}

// A source is a publisher that sends what it is told to.
type source struct {
	site
	path  string
	body  *io.PipeWriter
	reply chan string
}

func (s site) source(path string) source {
	r, w := io.Pipe()
	src := source{s, path, w, make(chan string, 1)}
	go func() { src.reply <- call(s.t, "POST", s.url+path, r) }()
	s.t.Cleanup(func() { _ = w.Close() })
	s.await(path, func(streamStats) bool { return true })
	return src
}

// send returns when the relay has published the tags.
func (s source) send(tags ...[]byte) {
	want := s.stats()[s.path].Published + int64(len(tags))
	_, _ = s.body.Write(slices.Concat(tags...))
	s.await(s.path, func(stats streamStats) bool { return stats.Published >= want })
}

func (s source) end(want string) {
	s.t.Helper()
	_ = s.body.Close()
	if got := <-s.reply; !strings.HasPrefix(got, want) {
		s.t.Errorf("the publisher got %q, want %q", got, want)
	}
}

// watch joins a stream, and reads nothing until the function that it returns is called.
func watch(t *testing.T, url string) func() ([]byte, error) {
	req, _ := http.NewRequestWithContext(t.Context(), "GET", url, nil)
	resp, err := http.DefaultClient.Do(req)
	if err != nil || resp.StatusCode != http.StatusOK || resp.Header.Get("Content-Type") != "video/x-flv" {
		t.Fatal(resp, err)
	}
	t.Cleanup(func() { _ = resp.Body.Close() })
	return func() ([]byte, error) { return io.ReadAll(resp.Body) }
}

func wantStream(t *testing.T, who string, viewer func() ([]byte, error), want ...[]byte) {
	t.Helper()
	if got, err := viewer(); err != nil || !bytes.Equal(got, slices.Concat(want...)) {
		t.Errorf("the %s viewer got %d bytes and %v, want %d", who, len(got), err, len(slices.Concat(want...)))
	}
}

func TestViewersStartWithTheSetupAndAKeyFrame(t *testing.T) {
	s := newSite(t, 8<<20, time.Minute)
	src, url := s.source("/a/b"), s.url+"/a/b"
	first := watch(t, url)
	src.send(flvHeader, meta, avcSetup)
	second := watch(t, url)
	src.send(aacSetup, audio(10), key(200_000), inter(500), key(70_000), avcSetup, audio(300))
	late := watch(t, url)
	newSetup := tagOf(videoTag, "\x17\x00", 31)
	src.send(inter(3000), newSetup, audio(11))
	last := watch(t, url)
	newSound := tagOf(audioTag, "\xaf\x00", 3)
	src.send(newSound, audio(12), key(9))
	src.end("204")

	tail := slices.Concat(key(70_000), avcSetup, audio(300), inter(3000), newSetup, audio(11), newSound, audio(12), key(9))
	wantStream(t, "first", first, firstTags, audio(10), key(200_000), inter(500), tail)
	wantStream(t, "second", second, firstTags, audio(10), key(200_000), inter(500), tail)
	wantStream(t, "late", late, firstTags, tail)
	wantStream(t, "last", last, flvHeader, meta, newSetup, newSound, key(9))
}

func TestStreamsWithoutAFirstKeyFrame(t *testing.T) {
	s := newSite(t, 8<<20, time.Minute)
	radio, broken := s.source("/radio"), s.source("/broken")
	radio.send(flvHeader, aacSetup, audio(1))
	broken.send(flvHeader, inter(1))
	listener, viewer := watch(t, s.url+"/radio"), watch(t, s.url+"/broken")
	radio.send(audio(2))
	broken.send(inter(2), avcSetup, key(3))
	radio.end("204")
	broken.end("204")
	wantStream(t, "radio", listener, flvHeader, aacSetup, audio(2))
	wantStream(t, "broken stream's", viewer, flvHeader, avcSetup, key(3))
}

// floodUntilSkipped sends groups of pictures until a viewer has lost some.
func (s source) floodUntilSkipped() {
	group := [][]byte{key(100_000), inter(50_000), audio(300)}
	eventually(s.t, "a viewer is skipped", func() bool {
		s.send(group...)
		return s.stats()[s.path].Skipped > 0
	})
}

func TestSlowViewerSkipsToAKeyFrame(t *testing.T) {
	s := newSite(t, 1<<20, time.Minute)
	src := s.source("/live")
	src.send(flvHeader, meta, avcSetup, aacSetup)
	slow := watch(t, s.url+"/live")
	src.floodUntilSkipped()
	src.end("204")
	got, err := slow()
	got, ok := bytes.CutPrefix(got, firstTags)
	if err != nil || !ok {
		t.Fatal("no setup, or no clean end:", err)
	}
	for group := [][]byte{key(100_000), inter(50_000), audio(300)}; len(got) > 0; {
		if !bytes.HasPrefix(got, group[0]) {
			t.Fatalf("no key frame %d bytes before the end", len(got))
		}
		for i := 0; i < len(group) && bytes.HasPrefix(got, group[i]); i++ {
			got = got[len(group[i]):]
		}
	}
}

func TestSilentPublisherAndStalledViewerAreDropped(t *testing.T) {
	s := newSite(t, 1<<20, time.Second)
	src := s.source("/live")
	src.send(flvHeader)
	watch(t, s.url+"/live")
	src.floodUntilSkipped()
	if got := <-src.reply; !strings.HasPrefix(got, "408") {
		t.Errorf("the publisher got %q", got)
	}
	eventually(t, "the viewer's backlog is freed", func() bool { return s.pool.Stats().InUse == 0 })
}

func TestMistakesGetAnErrorAndDisturbNoOtherStream(t *testing.T) {
	s := newSite(t, 8<<20, time.Minute)
	src := s.source("/live")
	viewer := watch(t, s.url+"/live")
	src.send(flvHeader, key(10))
	for _, c := range []struct{ method, path, body, want string }{
		{"GET", "/other", "", `404 Not Found: nobody is publishing to "/other"`},
		{"POST", "/live", string(firstTags), `409 Conflict: "/live" has a publisher`},
		{"POST", "/debug/vars", "", "403"},
		{"DELETE", "/live", "", "405"},
		{"HEAD", "/live", "", "200"},
		{"POST", "/other", "", "400 Bad Request: this is not FLV: it is empty"},
		{"POST", "/other", "<p>", `400 Bad Request: this is not FLV: it begins with "<p>"`},
		{"POST", "/other", "FLV\x01\x05\xff\xff\xff\xff", "400 Bad Request: this is not FLV: its header claims"},
		{"POST", "/other", string(flvHeader) + "plain text follows", "400 Bad Request: this is not FLV: the tag at byte 13"},
		{"POST", "/other", string(slices.Concat(flvHeader, key(20)[:15], key(30))), "400 Bad Request: this is not FLV: the tag before"},
		{"POST", "/other", string(flvHeader), "204"},
	} {
		if got := call(t, c.method, s.url+c.path, strings.NewReader(c.body)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %s with %.20q got %q, want %q", c.method, c.path, c.body, got, c.want)
		}
	}
	whole := slices.Concat(flvHeader, key(20))
	for n := 1; n < len(whole); n++ {
		if got := call(t, "POST", s.url+"/other", bytes.NewReader(whole[:n])); !strings.Contains(got, "cut short") && n != len(flvHeader) {
			t.Errorf("the first %d bytes got %q", n, got)
		}
	}
	_, _ = src.body.Write(inter(100)[:50])
	src.end("400 Bad Request: the stream is cut short")
	wantStream(t, "cut stream's", viewer, flvHeader, key(10))
}

func TestViewerOfHTTP10GetsNoChunks(t *testing.T) {
	s := newSite(t, 1<<20, time.Minute)
	src := s.source("/live")
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	_, _ = io.WriteString(conn, "GET /live HTTP/1.0\r\n\r\n")
	s.await("/live", func(stats streamStats) bool { return stats.Waiting == 1 })
	tags := [][]byte{flvHeader, key(10_000), audio(100)}
	src.send(tags...)
	src.end("204")
	wantStream(t, "HTTP/1.0", func() ([]byte, error) {
		reply, err := io.ReadAll(conn)
		_, body, _ := bytes.Cut(reply, []byte("\r\n\r\n"))
		return body, err
	}, tags...)
}
