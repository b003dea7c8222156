package main

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/poolio/poolio"
)

// maxSetup is the most bytes that a stream's setup may have. A track's is seldom 1 KiB.
const maxSetup = 1 << 20

var errLargeSetup = fmt.Errorf("the stream's metadata and sequence headers come to more than %d bytes", maxSetup)

// A setup is the tags that a viewer needs before it can decode any frame.
type setup struct {
	whole   [encryption + 1]*setupTag // those of no one track, by kind
	tracks  map[trackID]*trackSetup
	changed bool // since the last checkpoint
}

type trackSetup struct {
	codec          int
	start, details *setupTag // a tag for several tracks stays until the last of them has another
	ended          bool
}

// A setupTag never changes, so viewers can read it with no lock.
type setupTag struct {
	data   []byte
	number int64 // of the message that it holds from
}

// update takes note of message number n, and reports whether it changes the setup.
func (s *setup) update(t tag, n int64) (changed bool, err error) {
	var fresh *setupTag
	if t.kind >= fileHeader && t.kind <= details {
		if t.Len() > maxSetup {
			return false, errLargeSetup
		}
		fresh = &setupTag{t.AppendTo(nil), n}
	}
	if t.kind >= fileHeader && t.kind <= encryption {
		changed = replace(&s.whole[t.kind], fresh)
	}
	for _, track := range t.tracks {
		if t.kind != other && s.updateTrack(track, t.kind, fresh, n) {
			changed = true
		}
	}
	if changed && s.size() > maxSetup {
		*s = setup{}
		return false, errLargeSetup
	}
	s.changed = s.changed || changed
	// The end of one track is no reason to stop starting at the last key frame.
	return changed && t.kind != sequenceEnd, nil
}

func (s *setup) updateTrack(t track, k kind, fresh *setupTag, n int64) (changed bool) {
	kept := s.tracks[t.id]
	if kept == nil || kept.codec != t.codec {
		if s.tracks == nil {
			s.tracks = map[trackID]*trackSetup{}
		}
		changed, kept = kept != nil, &trackSetup{codec: t.codec}
		s.tracks[t.id] = kept
	}
	if kept.ended != (k == sequenceEnd) {
		kept.ended, changed = !kept.ended, true
		// Viewers who joined after the end lack these.
		for _, place := range []**setupTag{&kept.start, &kept.details} {
			if *place != nil && !kept.ended {
				*place = &setupTag{(*place).data, n}
			}
		}
	}
	switch k {
	case sequenceStart:
		return replace(&kept.start, fresh) || changed
	case details:
		return replace(&kept.details, fresh) || changed
	default:
		return changed
	}
}

// replace puts fresh in a place, unless it only repeats what is there, as some encoders do.
func replace(place **setupTag, fresh *setupTag) bool {
	if old := *place; old != nil && bytes.Equal(old.data[tagHeaderSize:], fresh.data[tagHeaderSize:]) {
		return false
	}
	*place = fresh
	return true
}

func (s *setup) ended(id trackID) bool { return s.tracks[id] != nil && s.tracks[id].ended }

// tags returns the file's header and the metadata, and then the tags of the live tracks as they came.
func (s *setup) tags() []*setupTag { return s.list(false) }

func (s *setup) list(withEnded bool) []*setupTag {
	var tags []*setupTag
	seen := map[*byte]bool{}
	add := func(some ...*setupTag) {
		for _, t := range some {
			if t != nil && !seen[&t.data[0]] {
				tags, seen[&t.data[0]] = append(tags, t), true
			}
		}
	}
	add(s.whole[:]...)
	first := len(tags)
	for _, t := range s.tracks {
		if withEnded || !t.ended {
			add(t.start, t.details)
		}
	}
	slices.SortStableFunc(tags[first:], func(a, b *setupTag) int { return cmp.Compare(a.number, b.number) })
	return tags
}

func (s *setup) size() (n int) {
	for _, t := range s.list(true) {
		n += len(t.data)
	}
	return n
}

// A checkpoint is the setup at one key, and at every later key that has been published.
type checkpoint struct {
	number int64 // of that key
	tags   []*setupTag
}

// after returns the tags that came after message n.
func (c *checkpoint) after(n int64) poolio.View {
	var tags [][]byte
	for _, t := range c.tags {
		if t.number > n {
			tags = append(tags, t.data)
		}
	}
	return poolio.ViewOf(tags...)
}

// newest returns the number of the last tag to have come.
func (c *checkpoint) newest() (n int64) {
	for _, t := range c.tags {
		n = max(n, t.number)
	}
	return n
}
