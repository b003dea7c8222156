package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
)

func videoOf(data string) []byte { return tagOf(videoTag, data, 0) }
func audioOf(data string) []byte { return tagOf(audioTag, data, 0) }

// at returns a tag with a timestamp.
func at(seconds int, t []byte) []byte {
	ms := seconds * 1000
	return slices.Concat(t[:4], []byte{byte(ms >> 16), byte(ms >> 8), byte(ms)}, t[7:])
}

func TestLateViewerGetsTheCurrentSetup(t *testing.T) {
	type tags = [][]byte
	var (
		hevc, hevcKey, colours = videoOf("\x90hvc1A"), videoOf("\x93hvc1K"), videoOf("\xd4hvc1colours")
		opus, channels         = audioOf("\x90OpusA"), audioOf("\x94Opus\x00\x06")
		second, secondKey      = videoOf("\x96\x00av01\x01A"), videoOf("\x96\x01av01\x01K")
		both                   = audioOf("\x95\x10Opus\x01\x00\x00\x01A\x02\x00\x00\x01B")
		mixed                  = audioOf("\x95\x20Opus\x01\x00\x00\x01CfLaC\x02\x00\x00\x01D")
		one                    = audioOf("\x95\x00Opus\x01E")
		modified               = videoOf("\x97\xff\x01\x00" + strings.Repeat("x", 257) + "\x07\x00x\x06\x00av01\x01B")
		newMeta                = tagOf(amf3ScriptTag, "\x00"+metadataName, 9)
		opusEnd                = audioOf("\x92Opus")
	)
	// The viewer joins after before and group, and should get want and group.
	for name, c := range map[string]struct{ before, want, group tags }{
		"colours and channels": {tags{hevc, colours, opus, channels}, tags{hevc, colours, opus, channels}, tags{hevcKey}},
		"another codec":        {tags{hevc, colours, aacSetup, avcSetup, audioOf("\x2fmp3")}, tags{avcSetup}, tags{key(1)}},
		"MPEG-2 TS":            {tags{videoOf("\x90av01A"), videoOf("\x95av01B")}, tags{videoOf("\x95av01B")}, tags{videoOf("\x91av01K")}},
		"HEVC as 12":           {tags{videoOf("\x1c\x00timA")}, tags{videoOf("\x1c\x00timA")}, tags{videoOf("\x1c\x01K")}},
		"keys of two tracks":   {tags{hevc, second, hevcKey, secondKey}, tags{hevc, second}, tags{hevcKey, secondKey}},
		"one track replaced":   {tags{both, one}, tags{both, one}, tags{key(1)}},
		"both tracks replaced": {tags{both, mixed}, tags{mixed}, tags{key(1)}},
		"ModEx":                {tags{second, modified}, tags{modified}, tags{videoOf("\x97\x02abc\x06\x01av01\x01K")}},
		"ended":                {tags{hevc, opus, opusEnd}, tags{hevc}, tags{hevcKey}},
		"resumed":              {tags{hevc, opus, opusEnd, audioOf("\x91Opusa")}, tags{hevc, opus}, tags{hevcKey}},
		"empty older starts":   {tags{avcSetup, aacSetup, videoOf("\x17\x00\x00\x00\x00"), audioOf("\xaf\x00")}, tags{avcSetup, aacSetup}, tags{key(1)}},
		"empty enhanced starts": {
			tags{hevc, second, both, videoOf("\x90hvc1"), videoOf("\x96\x00av01\x01"), audioOf("\x95\x10Opus\x01\x00\x00\x00\x02\x00\x00\x00")},
			tags{hevc, second, both}, tags{hevcKey},
		},
		"later metadata": {tags{meta, hevc, hevcKey, newMeta}, tags{newMeta, hevc}, tags{hevcKey}},
		"unknown or malformed": {tags{hevc}, tags{hevc}, tags{
			hevcKey, tagOf(3, "?", 0), tagOf(0x20|audioTag, "\xaf\x01", 9), audioOf(""), videoOf("\xd0\x00"), videoOf("\x9ehvc1"),
			videoOf("\x90hv"), videoOf("\x97\xff"), videoOf("\x96\x10hvc1\x00\xff\xff\xff"), videoOf("\x96\x30hvc1\x00"),
		}},
		"no key for long":       {tags{hevc, hevcKey}, tags{hevc}, tags{at(31, videoOf("\xa3hvc1P")), at(32, audio(1))}},
		"no key after a change": {tags{key(1), aacSetup, at(2, audio(1))}, tags{aacSetup}, tags{at(4, audio(1))}},
		"no key within the lag": {tags{key(1), inter(60_000)}, nil, tags{inter(50_000), inter(1)}},
	} {
		s := newSite(t, 100_000, time.Minute)
		src := s.source("/live")
		src.send(slices.Concat(tags{flvHeader}, c.before, c.group)...)
		late := watch(t, s.url+"/live")
		src.end("204")
		wantStream(t, name, late, slices.Concat(tags{flvHeader}, c.want, c.group)...)
	}
}

func TestSkippedViewerGetsTheNewSetup(t *testing.T) {
	s := siteWith(t, config{maxLag: 1 << 20, maxDelay: time.Millisecond, patience: time.Minute})
	src := s.source("/live")
	src.send(flvHeader, meta, avcSetup, aacSetup)
	slow := watch(t, s.url+"/live")
	src.floodUntilSkipped()
	hevc, colours, hevcKey := videoOf("\x90hvc1A"), videoOf("\xd4hvc1colours"), tagOf(videoTag, "\x93hvc1", 400_000)
	src.send(slices.Concat([][]byte{hevc, colours}, slices.Repeat([][]byte{hevcKey}, 30))...)
	src.end("204")
	got, err := slow()
	before, _, found := bytes.Cut(got, hevcKey)
	if err != nil || !found || !bytes.HasSuffix(before, slices.Concat(hevc, colours)) {
		t.Errorf("the new setup is not just before the first new picture (found: %v, error: %v)", found, err)
	}
	for _, once := range [][]byte{flvHeader, aacSetup, hevc} {
		if n := bytes.Count(got, once); n != 1 {
			t.Errorf("%q came %d times", once, n)
		}
	}
}

func TestSetupIsBounded(t *testing.T) {
	s := newSite(t, 8<<20, time.Minute)
	for tracks, want := range map[string]string{"\x01\x01\x01\x01": "204", "\x01\x02\x03": "400 Bad Request: the stream's metadata and"} {
		body := slices.Clone(flvHeader)
		for i := range len(tracks) {
			body = append(body, tagOf(videoTag, "\x96\x00av01"+tracks[i:i+1], maxSetup/3+i)...)
		}
		reply := httptest.NewRecorder()
		s.routes().ServeHTTP(deadlineless{reply}, httptest.NewRequest("POST", "/live", bytes.NewReader(body)))
		if got := reply.Result().Status + ": " + reply.Body.String(); !strings.HasPrefix(got, want) {
			t.Errorf("tracks %q: got %q, want %q", tracks, got, want)
		}
	}
}

type deadlineless struct{ http.ResponseWriter }

func (deadlineless) SetReadDeadline(time.Time) error { return nil }

func TestOnlyAllowedOriginsMayPlay(t *testing.T) {
	const page = "https://a.example"
	for _, c := range []struct {
		flag, method, path, want string
		status                   int
	}{
		{"", "GET", "/live", "", 404},
		{"", "OPTIONS", "/live", "", 405},
		{"*", "GET", "/live", "*", 404},
		{"*", "GET", "/debug/vars", "", 200},
		{page, "GET", "/live", page, 404},
		{page, "OPTIONS", "/live", page, 204},
		{"https://b.example", "GET", "/live", "", 404},
		{"https://b.example", "OPTIONS", "/live", "", 403},
	} {
		var allowed origins
		if err := allowed.add(c.flag); (err != nil) != (c.flag == "") {
			t.Errorf("the flag %q: %v", c.flag, err)
		}
		req, reply := httptest.NewRequest(c.method, c.path, nil), httptest.NewRecorder()
		req.Header.Set("Origin", page)
		req.Header.Set("Access-Control-Request-Headers", "range")
		newRelay(t.Context(), nil, config{origins: allowed}).routes().ServeHTTP(reply, req)
		h := reply.Header()
		if reply.Code != c.status || h.Get("Access-Control-Allow-Origin") != c.want || c.status == 204 && h.Get("Access-Control-Allow-Headers") != "range" {
			t.Errorf("%+v: got %d and %v", c, reply.Code, h)
		}
	}
}
