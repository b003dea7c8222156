package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"

	"github.com/poolio/poolio"
)

const (
	// maxInput keeps a run short, and its memory to about a gigabyte.
	maxInput = 128 << 20

	sampleSize = 16_000_000
)

// An input is the data that the jobs work on, both in memory and in a file.
type input struct {
	name    string // as the user gave it; empty for the sample
	data    []byte
	partial bool // there is more than maxInput

	// These are made when a job first asks.
	framed    []byte        // data as frames
	bodies    []poolio.View // data in pooled blocks
	records   []record      // its start as text
	documents [][]byte      // those as JSON
	output    *scratchFile

	path      string // of a regular file that holds just data
	temporary bool   // path is a copy, which close removes
}

// openInput loads the named file, or makes a sample if there is no name.
func openInput(ctx context.Context, name string) (*input, error) {
	in := &input{name: name}
	loaded := make(chan error, 1)
	go func() { loaded <- in.load() }() // a pipe or a terminal may block for ever
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case err := <-loaded:
		if err != nil {
			return nil, fmt.Errorf("cannot read %q: %w", name, cause(err))
		}
	}
	if in.path == "" {
		if err := in.copyToFile(); err != nil {
			return nil, fmt.Errorf("cannot write a temporary file in %s: %w", os.TempDir(), cause(err))
		}
	}
	return in, nil
}

// load sets data, and path if the user's own file will do.
func (in *input) load() (err error) {
	if in.name == "" {
		in.data = sample()
		return nil
	}
	info, err := os.Stat(in.name)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return errors.New("it is a directory; name a file")
	}
	in.data, err = poolio.ReadFile(in.name, poolio.WithLimit(maxInput))
	if errors.Is(err, poolio.ErrTooLarge) {
		in.data, in.partial, err = in.data[:maxInput], true, nil
	}
	if info.Mode().IsRegular() && info.Size() == int64(len(in.data)) {
		in.path = in.name
	}
	return err
}

func (in *input) copyToFile() error {
	f, err := os.CreateTemp("", "poolio-compare-")
	if err != nil {
		return err
	}
	in.path, in.temporary = f.Name(), true
	_, err = f.Write(in.data)
	if closed := f.Close(); err == nil {
		err = closed
	}
	if err != nil {
		in.close()
	}
	return err
}

func (in *input) close() {
	for _, body := range in.bodies {
		body.Release()
	}
	if in.output != nil {
		in.output.remove()
	}
	if in.temporary {
		_ = os.Remove(in.path) // nothing more can be done
	}
}

// cause strips the operation and the path from a file's error.
func cause(err error) error {
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}

// sample returns something like a web server's log.
func sample() []byte {
	random := rand.New(rand.NewPCG(1, 2))
	paths := []string{"/", "/login", "/api/v1/orders", "/api/v1/orders/items", "/static/application.js"}
	data := make([]byte, 0, sampleSize+200)
	for id := 1; len(data) < sampleSize; id++ {
		data = fmt.Appendf(data, "request=%d method=GET path=%s status=200 bytes=%d took=%dms\n",
			id, paths[random.IntN(len(paths))], random.IntN(100_000), random.IntN(500))
	}
	return data
}
