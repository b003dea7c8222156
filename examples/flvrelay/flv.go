package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/poolio/poolio"
)

// The layout is that of Adobe's FLV specification 10.1, annex E.
const (
	fileHeaderSize = 9
	tagHeaderSize  = 11
	trailerSize    = 4 // after the file's header and after each tag

	audioTag, videoTag, amf3ScriptTag, scriptTag = 8, 9, 15, 18
)

// A tag is a whole FLV tag, or the file's header, with its trailer.
type tag struct {
	poolio.View
	meaning
	time uint32 // in milliseconds; it wraps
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
	return tag{View: v, meaning: meaning{kind: fileHeader}}, cut(r, err)
}

// readTag returns io.EOF if the input ends before the tag.
func readTag(r *poolio.Reader) (tag, error) {
	head, err := r.Peek(tagHeaderSize)
	if len(head) == 0 && err == io.EOF {
		return tag{}, err
	} else if err != nil {
		return tag{}, cut(r, err)
	}
	const reserved, encrypted = 0xc0, 0x20 // encryption leaves the start of the data readable
	if head[0]&reserved != 0 {
		return tag{}, fmt.Errorf("this is not FLV: the tag at byte %d has the type %d", r.Offset(), head[0])
	}
	tagType, size := head[0]&^encrypted, int(binary.BigEndian.Uint32(head)&0xffffff)
	time := binary.BigEndian.Uint32(head[4:])>>8 | uint32(head[7])<<24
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
	return tag{v, meaningOf(tagType, &cursor{data: v, at: tagHeaderSize, end: tagHeaderSize + size}), time}, nil
}

// cut explains an error inside a tag, where even a clean end is one.
func cut(r *poolio.Reader, err error) error {
	if err == io.EOF || err == io.ErrUnexpectedEOF {
		return fmt.Errorf("the stream is cut short after byte %d", r.Offset())
	}
	return err
}
