package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/poolio/poolio"
)

// The layout is that of Adobe's FLV specification 10.1, annex E, and of Enhanced RTMP for the
// video codecs after AVC.
const (
	fileHeaderSize = 9
	tagHeaderSize  = 11
	trailerSize    = 4 // after the file's header and after each tag

	audioTag, videoTag, scriptTag = 8, 9, 18
)

// A kind says what a tag means to a viewer who joins.
type kind int

const (
	// A viewer needs one of each of these, in this order, before any other.
	fileHeader kind = iota
	metadata
	videoSetup
	audioSetup
	setupKinds

	keyFrame
	interFrame
	sound
	other
)

// A tag is a whole FLV tag, or the file's header, with its trailer.
type tag struct {
	poolio.View
	kind kind
}

func readFileHeader(r *poolio.Reader) (tag, error) {
	const signature, maxSize = "FLV\x01", 1 << 10
	head, err := r.Peek(fileHeaderSize)
	switch n := min(len(head), len(signature)); {
	case string(head[:n]) != signature[:n]:
		return tag{}, fmt.Errorf("this is not FLV: it begins with %q", head)
	case n == 0 && err == io.EOF:
		return tag{}, errors.New("this is not FLV: it is empty")
	case err != nil:
		return tag{}, cut(r, err)
	}
	size := binary.BigEndian.Uint32(head[5:])
	if size < fileHeaderSize || size > maxSize {
		return tag{}, fmt.Errorf("this is not FLV: its header claims %d bytes", size)
	}
	v, err := r.Take(int(size) + trailerSize)
	return tag{v, fileHeader}, cut(r, err)
}

// readTag returns io.EOF if the input ends before the tag.
func readTag(r *poolio.Reader) (tag, error) {
	head, err := r.Peek(tagHeaderSize)
	if len(head) == 0 && err == io.EOF {
		return tag{}, err
	} else if err != nil {
		return tag{}, cut(r, err)
	}
	tagType, size := head[0], int(binary.BigEndian.Uint32(head)&0xffffff)
	if tagType != audioTag && tagType != videoTag && tagType != scriptTag {
		return tag{}, fmt.Errorf("this is not FLV: the tag at byte %d has the type %d", r.Offset(), tagType)
	}
	head, err = r.Peek(tagHeaderSize + min(size, len(metadataName)))
	if err != nil {
		return tag{}, cut(r, err)
	}
	k := kindOf(tagType, head[tagHeaderSize:])
	v, err := r.Take(tagHeaderSize + size + trailerSize)
	if err != nil {
		return tag{}, cut(r, err)
	}
	// The trailer repeats the tag's size. Some encoders leave out the header's, and some write 0.
	var trailer [trailerSize]byte
	_, _ = v.ReadAt(trailer[:], int64(tagHeaderSize+size)) // it is in range
	if again := int(binary.BigEndian.Uint32(trailer[:])); again != tagHeaderSize+size && again != size && again != 0 {
		v.Release()
		return tag{}, fmt.Errorf("this is not FLV: the tag before byte %d does not end where its size says", r.Offset())
	}
	return tag{v, k}, nil
}

// cut explains an error inside a tag, where even a clean end is one.
func cut(r *poolio.Reader, err error) error {
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return fmt.Errorf("the stream is cut short after byte %d", r.Offset())
	}
	return err
}

// metadataName is how a script tag of metadata begins: with a string, its length and its text.
const metadataName = "\x02\x00\x0aonMetaData"

// kindOf tells a tag's kind from its type and the start of its data.
func kindOf(tagType byte, data []byte) kind {
	const aac, sequenceHeader = 10, 0
	switch {
	case len(data) < 2:
	case tagType == videoTag:
		return videoKind(data[0], data[1])
	case tagType == audioTag && data[0]>>4 == aac && data[1] == sequenceHeader:
		return audioSetup
	case tagType == audioTag:
		return sound
	case tagType == scriptTag && bytes.HasPrefix(data, []byte(metadataName)):
		return metadata
	}
	return other
}

func videoKind(first, second byte) kind {
	const (
		enhanced, avc                            = 0x80, 7
		sequenceHeader, frames, framesWithNoTime = 0, 1, 3
		key, command                             = 1, 5
	)
	frame, packet := first>>4&7, byte(frames)
	if first&enhanced != 0 {
		packet = first & 0xf
	} else if first&0xf == avc {
		packet = second
	}
	switch {
	case frame == command:
		return other
	case packet == sequenceHeader:
		return videoSetup
	case packet != frames && packet != framesWithNoTime:
		return other
	case frame == key:
		return keyFrame
	}
	return interFrame
}
