// Package moved has what pooliofix changes.
package moved

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
)

func Whole(name string, w io.Writer, r io.Reader, v []int) {
	_, _ = os.ReadFile(name)
	_, _ = io.ReadAll(r)
	_, _ = io.Copy(w, r)
	_, _ = json.Marshal(v)
	_ = json.NewEncoder(w).Encode(v)
}

func Count(r io.Reader) (n int, err error) {
	s := bufio.NewScanner(r)
	s.Split(bufio.ScanLines)
	for s.Scan() {
		line := bytes.TrimSpace(s.Bytes())
		if isComment(line) {
			continue
		}
		n += len(line)
	}
	return n, s.Err()
}

func isComment(line []byte) bool { return bytes.HasPrefix(line, []byte("#")) }

func Lines(name string) (lines []string) {
	f, _ := os.Open(name)
	defer f.Close()
	r := bufio.NewReader(f)
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			return lines
		}
		lines = append(lines, line)
	}
}

// Pieces depends on the size.
func Pieces(name string) (lengths []int) {
	f, _ := os.Open(name)
	defer f.Close()
	r := bufio.NewReader(f)
	for {
		line, _, err := r.ReadLine()
		if err != nil {
			return lengths
		}
		lengths = append(lengths, len(line))
	}
}

// Ahead shows how far the reader has read.
func Ahead(name string) int64 {
	f, _ := os.Open(name)
	defer f.Close()
	r := bufio.NewReader(f)
	for range 20000 {
		r.ReadByte()
	}
	at, _ := f.Seek(0, io.SeekCurrent)
	return at
}

type Client struct {
	in      *bufio.Reader
	out     *bufio.Writer // to the server
	encoder *json.Encoder
}

func NewClient(c net.Conn) *Client {
	out := newWriter(c)
	return &Client{bufio.NewReaderSize(c, 512), out, json.NewEncoder(out)}
}

func newWriter(w io.Writer) *bufio.Writer { return bufio.NewWriter(w) }

func greet(w io.Writer, name string) { fmt.Fprintln(w, "hello", name) }

func (c *Client) Ask(name string) (string, error) {
	greet(c.out, name)
	if err := c.out.Flush(); err != nil {
		return "", err
	}
	line, err := c.in.ReadSlice('\n')
	return string(line), err
}

func Echo(c net.Conn) {
	var both *bufio.ReadWriter = bufio.NewReadWriter(bufio.NewReader(c), bufio.NewWriter(c))
	for {
		b, err := both.Reader.ReadByte()
		if err != nil {
			return
		}
		both.WriteByte(b)
		both.Flush()
	}
}
