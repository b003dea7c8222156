package main

import (
	"strings"

	"github.com/poolio/poolio"
)

// A kind says what a tag means to a viewer who joins.
type kind int

const (
	other kind = iota // passed on, and otherwise ignored

	fileHeader
	metadata
	encryption

	sequenceStart // a decoder's configuration
	details       // a picture's colours, or a sound's channels
	sequenceEnd
	keyFrame
	interFrame
	sound
)

type trackID struct{ tagType, number byte }

type track struct {
	id    trackID
	codec int // a FourCC, or the number of an older codec
}

// A meaning is a tag's kind, and the tracks that it is for. A tag that names none is for track 0.
type meaning struct {
	kind   kind
	tracks []track
}

// A cursor reads a tag's data. Past the end it gives zeros.
type cursor struct {
	data    poolio.View
	at, end int
	bare    bool // nothing follows the tag's own fields
}

// number reads up to four bytes, the highest first.
func (c *cursor) number(size int) (n int) {
	var b [4]byte
	c.at += size
	if !c.overrun() {
		_, _ = c.data.ReadAt(b[:size], int64(c.at-size)) // it is in range
	}
	for _, digit := range b[:size] {
		n = n<<8 | int(digit)
	}
	return n
}

func (c *cursor) nibbles() (high, low int) {
	n := c.number(1)
	return n >> 4, n & 0xf
}

func (c *cursor) overrun() bool { return c.at > c.end }

// meaningOf follows Enhanced RTMP v2. A tag that is malformed has the kind other. So has a sequence start with no
// configuration in it, which some encoders send.
func meaningOf(tagType byte, c *cursor) (m meaning) {
	switch tagType {
	case audioTag:
		m = audioMeaning(c)
	case videoTag:
		m = videoMeaning(c)
	case scriptTag, amf3ScriptTag:
		m.kind = scriptKind(c)
	}
	if c.overrun() || m.kind >= sequenceStart && len(m.tracks) == 0 || m.kind == sequenceStart && c.bare {
		return meaning{}
	}
	return m
}

// A script tag begins with its name: the mark of a string, its length and its text.
const (
	metadataName   = "\x02\x00\x0aonMetaData"
	encryptionName = "\x02\x00\x11|AdditionalHeader"
	rtmpPrefix     = "\x02\x00\x0d@setDataFrame" // left in by some programs that save RTMP
)

func scriptKind(c *cursor) kind {
	start := make([]byte, min(c.end-c.at, 64))
	_, _ = c.data.ReadAt(start, int64(c.at))          // it is in range
	name := strings.TrimPrefix(string(start), "\x00") // an AMF3 tag's format byte
	name = strings.TrimPrefix(name, rtmpPrefix)
	switch {
	case strings.HasPrefix(name, metadataName):
		return metadata
	case strings.HasPrefix(name, encryptionName):
		return encryption
	}
	return other
}

// These are the kinds of the packet types. The first three are the same before Enhanced RTMP.
var (
	audioKinds = [256]kind{0: sequenceStart, 1: sound, 2: sequenceEnd, 4: details}
	videoKinds = [256]kind{0: sequenceStart, 1: interFrame, 2: sequenceEnd, 3: interFrame, 4: details, 5: sequenceStart}
)

func audioMeaning(c *cursor) meaning {
	const enhanced, aac, opus, multitrack = 9, 10, 13, 5 // Opus as 13 is a custom, and in no standard
	format, packet := c.nibbles()
	tracks := []track{{trackID{audioTag, 0}, format}}
	switch format {
	case enhanced:
		packet, tracks = readTracks(c, audioTag, skipModifiers(c, packet), multitrack)
	case aac, opus:
		packet = c.number(1)
		c.bare = c.at >= c.end
	default:
		return meaning{sound, tracks}
	}
	return meaning{audioKinds[packet], tracks}
}

func videoMeaning(c *cursor) meaning {
	const (
		enhanced, key, command = 8, 1, 5
		avc, mpeg4, hevc, av1  = 7, 9, 12, 13 // all but AVC are customs, and in no standard
		frames, multitrack     = 1, 6
		compositionTime        = 3 // bytes
	)
	frame, low := c.nibbles()
	packet, tracks := frames, []track{{trackID{videoTag, 0}, low}}
	switch {
	case frame&enhanced != 0:
		packet, tracks = readTracks(c, videoTag, skipModifiers(c, low), multitrack)
	case low == avc || low == mpeg4 || low == hevc || low == av1:
		packet = c.number(1)
		c.bare = c.at+compositionTime >= c.end
	}
	k := videoKinds[packet]
	switch {
	case k == details: // its frame type means nothing
	case frame&^enhanced == command:
		k = other
	case frame&^enhanced == key && k == interFrame:
		k = keyFrame
	}
	return meaning{k, tracks}
}

// skipModifiers returns the packet type that follows any ModEx blocks.
func skipModifiers(c *cursor, packet int) int {
	const modEx, most = 7, 256
	for i := 0; packet == modEx && i < most; i++ {
		size := c.number(1) + 1
		if size == 256 {
			size = c.number(2) + 1
		}
		c.at += size
		_, packet = c.nibbles()
	}
	return packet
}

// readTracks returns an enhanced tag's true packet type, and its tracks if it can tell them.
func readTracks(c *cursor, tagType byte, packet, multitrack int) (_ int, tracks []track) {
	const oneTrack, manyCodecs, most = 0, 2, 256
	if packet != multitrack {
		tracks = []track{{trackID{tagType, 0}, c.number(4)}}
		c.bare = c.at >= c.end
		return packet, tracks
	}
	layout, packet := c.nibbles()
	var codec int
	for i := 0; layout <= manyCodecs && i < most; i++ {
		if layout == manyCodecs || i == 0 {
			codec = c.number(4)
		}
		tracks = append(tracks, track{trackID{tagType, byte(c.number(1))}, codec})
		size := c.end - c.at
		if layout != oneTrack {
			size = c.number(3)
		}
		if size == 0 && packet == 0 { // this track keeps its configuration, whatever the others get
			tracks = tracks[:len(tracks)-1]
		}
		c.at += size
		if c.at >= c.end {
			break
		}
	}
	return packet, tracks
}
