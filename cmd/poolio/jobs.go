package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/jsonbuf"
)

// A job is something that programs do with bytes, done in two ways.
type job struct {
	name, about string
	usual, ours way
}

// A way makes one pass over the input, and gives its results to c.
type way struct {
	name string
	pass func(in *input, c *measure.Consumer) error
}

var jobs = []job{
	{
		"readfile", "read the file into a slice",
		way{"os.ReadFile", readFile(os.ReadFile)},
		way{"poolio.ReadFile", readFile(func(name string) ([]byte, error) { return poolio.ReadFile(name) })},
	},
	{
		"readall", "read it into a slice, as a stream of unknown size",
		way{"io.ReadAll", asStream(readAllUsual)},
		way{"poolio.ReadAll", asStream(readAll)},
	},
	{
		"readview", "read that stream, use it and let it go",
		way{"io.ReadAll", asStream(readAllUsual)},
		way{"poolio.ReadView", asStream(readView)},
	},
	{
		"bodies", "do the same to each 10 KB of it, as to requests in memory",
		way{"io.ReadAll", asBodies(readAllUsual)},
		way{"poolio.ReadView", asBodies(readView)},
	},
	{
		"copy", "copy each of those requests to a sink",
		way{"io.Copy", asBodies(copyUsual)},
		way{"poolio.Copy", asBodies(copyPooled)},
	},
	{
		"blocks", "take memory for each 32 KiB of it, fill it and let it go",
		way{"make", inBlocksUsual},
		way{"poolio.Checkout", inBlocks},
	},
	{
		"buffer", "build it up in a buffer, 100 bytes at a time, and send it",
		way{"bytes.Buffer", bufferUsual},
		way{"poolio.Buffer", buffer},
	},
	{
		"lines", "read the file a line at a time",
		way{"bufio.Reader", asStream(linesUsual)},
		way{"poolio.Reader", asStream(lines)},
	},
	{
		"scan", "do the same with a scanner, which drops the line ends",
		way{"bufio.Scanner", asStream(scanUsual)},
		way{"poolio.Scanner", asStream(scan)},
	},
	{
		"frames", "parse it as frames of 1,000 bytes with a length before each",
		way{"bufio + make", asFrames(framesUsual)},
		way{"Reader.Next", asFrames(frames)},
	},
	{
		"keep", "do the same, and keep each frame while 64 more go by",
		way{"bufio + make", asFrames(keepUsual)},
		way{"Reader.Take", asFrames(keep)},
	},
	{
		"write", "write it to a temporary file, 100 bytes at a time",
		way{"bufio.Writer", toFile(writeUsual, nil)},
		way{"poolio.Writer", toFile(write, nil)},
	},
	{
		"log", "do the same from 8 goroutines",
		way{"mutex + bufio", toFile(logUsual, sortRecords)},
		way{"BatchWriter", toFile(logBatched, sortRecords)},
	},
	{
		"send", "send each 10 KB of it over loopback TCP, with a length before it",
		way{"bufio.Writer", toSocket(sendUsual)},
		way{"WriteView", toSocket(send)},
	},
	{
		"fanout", "send its first 2 MB to 10 such connections, in messages of 1,000 bytes",
		way{"a copy for each", toSubscribers(fanOutUsual)},
		way{"fanout.Hub", toSubscribers(fanOut)},
	},
	{
		"json", "make JSON of its first 8 MB, in documents of 100 records with 100 bytes of text",
		way{"json.Marshal", inPages(encodeUsual)},
		way{"jsonbuf.Builder", inPages(encode)},
	},
	{
		"decode", "turn that JSON into records again",
		way{"json.Unmarshal", fromDocuments(json.Unmarshal)},
		way{"jsonbuf.Unmarshal", fromDocuments(jsonbuf.Unmarshal)},
	},
}

const (
	bodySize  = 10_000
	blockSize = 32 << 10
	writeSize = 100
)

func readFile(read func(string) ([]byte, error)) func(*input, *measure.Consumer) error {
	return func(in *input, c *measure.Consumer) error {
		data, err := read(in.path)
		c.Use(data)
		return err
	}
}

// A stream hides a source's size and its WriteTo, as a request's body does.
type stream struct{ io.Reader }

// A streamFunc takes r to its end, and gives the bytes to c.
type streamFunc func(r io.Reader, c *measure.Consumer) error

func asStream(use streamFunc) func(*input, *measure.Consumer) error {
	return func(in *input, c *measure.Consumer) error {
		f, err := os.Open(in.path)
		if err != nil {
			return err
		}
		defer f.Close()
		return use(stream{f}, c)
	}
}

func asBodies(use streamFunc) func(*input, *measure.Consumer) error {
	body := new(bytes.Reader)
	r := io.Reader(stream{body})
	return func(in *input, c *measure.Consumer) error {
		for at := 0; at < len(in.data); at += bodySize {
			body.Reset(in.data[at:min(at+bodySize, len(in.data))])
			if err := use(r, c); err != nil {
				return err
			}
		}
		return nil
	}
}

func readAllUsual(r io.Reader, c *measure.Consumer) error {
	data, err := io.ReadAll(r)
	c.Use(data)
	return err
}

func readAll(r io.Reader, c *measure.Consumer) error {
	data, err := poolio.ReadAll(r)
	c.Use(data)
	return err
}

func readView(r io.Reader, c *measure.Consumer) error {
	v, err := poolio.ReadView(r)
	if err != nil {
		return err
	}
	defer v.Release()
	for chunk := range v.Chunks() {
		c.Use(chunk)
	}
	return nil
}

func copyUsual(r io.Reader, c *measure.Consumer) error {
	_, err := io.Copy(c, r)
	return err
}

func copyPooled(r io.Reader, c *measure.Consumer) error {
	_, err := poolio.Copy(c, r)
	return err
}

func inBlocksUsual(in *input, c *measure.Consumer) error {
	for part := range slices.Chunk(in.data, blockSize) {
		block := make([]byte, len(part))
		copy(block, part)
		c.Use(block)
	}
	return nil
}

func inBlocks(in *input, c *measure.Consumer) error {
	for part := range slices.Chunk(in.data, blockSize) {
		block := poolio.Checkout(len(part))
		copy(block.Bytes(), part)
		c.Use(block.Bytes())
		block.Release()
	}
	return nil
}

func bufferUsual(in *input, c *measure.Consumer) error {
	var b bytes.Buffer
	for part := range slices.Chunk(in.data, writeSize) {
		b.Write(part)
	}
	_, err := b.WriteTo(c)
	return err
}

func buffer(in *input, c *measure.Consumer) error {
	var b poolio.Buffer
	defer b.Release()
	for part := range slices.Chunk(in.data, writeSize) {
		if _, err := b.Write(part); err != nil {
			return err
		}
	}
	_, err := b.WriteTo(c)
	return err
}
