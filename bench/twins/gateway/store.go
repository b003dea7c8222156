package main

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"sync/atomic"
)

const budget = 64 << 20

// A store allocates a body's declared length if that fits the budget, and otherwise puts the body in a file.
type store struct {
	memory int64 // the most for one body
	used   atomic.Int64
}

func (s *store) hold(r *http.Request) (release func(), err error) {
	size := r.ContentLength
	if size < 0 || size > s.memory {
		return holdInFile(r)
	}
	release = func() { s.used.Add(-size) }
	if s.used.Add(size) > budget {
		release()
		return holdInFile(r)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r.Body, body); err != nil {
		release()
		return nil, err
	}
	setBody(r, size, func() io.Reader { return bytes.NewReader(body) })
	return release, nil
}

func holdInFile(r *http.Request) (release func(), err error) {
	f, err := os.CreateTemp("", "twin-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(f.Name()) // Linux keeps it until it is closed
	size, err := io.Copy(f, r.Body)
	if err != nil {
		f.Close()
		return nil, err
	}
	setBody(r, size, func() io.Reader { return io.NewSectionReader(f, 0, size) })
	return func() { f.Close() }, nil
}

func holdAll(r *http.Request) (release func(), err error) {
	body, err := io.ReadAll(r.Body)
	setBody(r, int64(len(body)), func() io.Reader { return bytes.NewReader(body) })
	return func() {}, err
}

func setBody(r *http.Request, size int64, open func() io.Reader) {
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(open()), nil }
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(open()), size, nil
}
