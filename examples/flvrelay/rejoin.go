package main

import (
	"slices"
	"time"

	"github.com/poolio/poolio"
)

// step is the time, in milliseconds, from one publisher's last tag to the next one's first frame. It is more than a
// picture is usually shown after its tag's time.
const step = 100

// A seam joins a later publisher's tags to a stream, so that viewers see one stream whose times never run backwards.
type seam struct {
	open     bool // the publisher's first key has yet to come
	hasVideo bool // as far as is known by now

	waiting bool // a frame has been dropped
	first   uint32

	start, shift uint32 // the stream's time at that key, and what is added to the publisher's
}

// rejoin prepares for a later publisher, whose file's header this is. Viewers who have one get no second.
func (s *stream) rejoin(header tag) {
	const hasVideo = 1
	data := header.AppendTo(nil)
	s.setup = setup{changed: true}
	s.setup.whole[fileHeader] = &setupTag{data: data}
	s.seam = &seam{open: true, hasVideo: data[4]&hasVideo != 0, start: s.time + step}
	s.hasVideo, s.lead = false, nil
	s.shut(s.time)
}

// fit returns the time that t has in the stream, whose latest is now, or false if it is a frame from before the first key.
func (m *seam) fit(t tag, now uint32) (uint32, bool) {
	if m.open {
		m.hasVideo = m.hasVideo || slices.ContainsFunc(t.tracks, func(t track) bool { return t.id.tagType == videoTag })
		if t.kind < keyFrame {
			return m.start, true
		}
		if !m.waiting {
			m.waiting, m.first = true, t.time
		}
		if t.kind != keyFrame && m.hasVideo && time.Duration(int32(t.time-m.first))*time.Millisecond <= maxKeyWait {
			return 0, false
		}
		m.open, m.shift = false, m.start-t.time
		return m.start, true
	}
	at := t.time + m.shift
	if t.kind < keyFrame && t.time == 0 { // as a setup often has, whenever it comes
		at = now
	}
	if behind := int32(now - at); behind > 0 && uint32(behind) > now-m.start { // such as a sound from before that key
		at = m.start
	}
	return at, true
}

// retimed returns a copy of t, which shares its data, with another time.
func retimed(t tag, time uint32) tag {
	var head [tagHeaderSize]byte
	_, _ = t.ReadAt(head[:], 0) // it is in range
	head[4], head[5], head[6], head[7] = byte(time>>16), byte(time>>8), byte(time), byte(time>>24)
	data := t.Slice(tagHeaderSize, t.Len())
	defer data.Release()
	var b poolio.Buffer // which has no limit or budget
	_, _ = b.Write(head[:])
	_, _ = b.WriteView(data)
	return tag{b.Freeze(), t.meaning, time}
}
