package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
)

const (
	frameSize  = 1000
	lengthSize = 4
	keptFrames = 64
)

func linesUsual(src io.Reader, c *measure.Consumer) error {
	return eachLine(bufio.NewReader(src).ReadSlice, c)
}

func lines(src io.Reader, c *measure.Consumer) error {
	r := poolio.NewReader(src)
	defer r.Release()
	return eachLine(r.ReadSlice, c)
}

// eachLine copies nothing, and takes a line longer than the reader's size in parts.
func eachLine(readSlice func(byte) ([]byte, error), c *measure.Consumer) error {
	for {
		line, err := readSlice('\n')
		c.Use(line)
		if err != nil && err != bufio.ErrBufferFull {
			return unlessEOF(err)
		}
	}
}

// maxLine lets a scanner take an input that is all one line.
const maxLine = maxInput + 1

func scanUsual(src io.Reader, c *measure.Consumer) error {
	s := bufio.NewScanner(src)
	s.Buffer(nil, maxLine)
	for s.Scan() {
		c.Use(s.Bytes())
	}
	return s.Err()
}

func scan(src io.Reader, c *measure.Consumer) error {
	s := poolio.NewScanner(src)
	s.Buffer(nil, maxLine)
	for s.Scan() {
		c.Use(s.Bytes())
	}
	return s.Err()
}

func unlessEOF(err error) error {
	if err == io.EOF {
		return nil
	}
	return err
}

func asFrames(parse streamFunc) func(*input, *measure.Consumer) error {
	return func(in *input, c *measure.Consumer) error {
		if in.framed == nil {
			in.framed = make([]byte, 0, len(in.data)+(len(in.data)/frameSize+1)*lengthSize)
			for frame := range slices.Chunk(in.data, frameSize) {
				in.framed = append(binary.BigEndian.AppendUint32(in.framed, uint32(len(frame))), frame...)
			}
		}
		return unlessEOF(parse(stream{bytes.NewReader(in.framed)}, c))
	}
}

// eachFrameUsual reads each frame into memory of its own.
func eachFrameUsual(src io.Reader, use func([]byte)) error {
	r := bufio.NewReader(src)
	var length [lengthSize]byte
	for {
		if _, err := io.ReadFull(r, length[:]); err != nil {
			return err
		}
		frame := make([]byte, binary.BigEndian.Uint32(length[:]))
		if _, err := io.ReadFull(r, frame); err != nil {
			return err
		}
		use(frame)
	}
}

func framesUsual(src io.Reader, c *measure.Consumer) error { return eachFrameUsual(src, c.Use) }

func keepUsual(src io.Reader, c *measure.Consumer) error {
	var kept [keptFrames][]byte
	i := 0
	return eachFrameUsual(src, func(frame []byte) {
		i = (i + 1) % len(kept)
		kept[i] = frame
		c.Use(kept[i])
	})
}

// eachFrame reads each length, and has use read the frame.
func eachFrame(src io.Reader, use func(r *poolio.Reader, n int) error) error {
	r := poolio.NewReader(src)
	defer r.Release()
	for {
		n, err := r.ReadBE(lengthSize)
		if err == nil {
			err = use(r, int(n))
		}
		if err != nil {
			return err
		}
	}
}

func frames(src io.Reader, c *measure.Consumer) error {
	return eachFrame(src, func(r *poolio.Reader, n int) error {
		frame, err := r.Next(n)
		c.Use(frame)
		return err
	})
}

func keep(src io.Reader, c *measure.Consumer) error {
	var kept [keptFrames]poolio.View
	defer func() {
		for _, v := range kept {
			v.Release()
		}
	}()
	i := 0
	return eachFrame(src, func(r *poolio.Reader, n int) (err error) {
		i = (i + 1) % len(kept)
		kept[i].Release()
		kept[i], err = r.Take(n)
		for chunk := range kept[i].Chunks() {
			c.Use(chunk)
		}
		return err
	})
}
