package main

import (
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
)

// A way opens a file, reads it and closes it.
type way struct {
	name string
	read func(name string) (iter.Seq[[]byte], error)
}

// The first way is the one that the others are compared with.
var ways = []way{
	{"os.ReadFile", func(name string) (iter.Seq[[]byte], error) { return whole(os.ReadFile(name)) }},
	{"io.ReadAll", opened(func(f *os.File) (iter.Seq[[]byte], error) { return whole(io.ReadAll(f)) })},
	{"poolio.ReadFile", func(name string) (iter.Seq[[]byte], error) { return whole(poolio.ReadFile(name)) }},
	{"poolio.ReadView", opened(func(f *os.File) (iter.Seq[[]byte], error) {
		v, err := poolio.ReadView(f)
		return func(yield func([]byte) bool) {
			defer v.Release()
			v.Chunks()(yield)
		}, err
	})},
}

func whole(data []byte, err error) (iter.Seq[[]byte], error) {
	return slices.Values([][]byte{data}), err
}

func opened(read func(*os.File) (iter.Seq[[]byte], error)) func(string) (iter.Seq[[]byte], error) {
	return func(name string) (iter.Seq[[]byte], error) {
		f, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		return read(f)
	}
}

// A report is what a child prints.
type report struct {
	Nanos     float64 // until the read returned
	UsedNanos float64 // until every byte had been through a checksum too
	Digest    measure.Digest

	Resident, Peak float64 // bytes at the end, and at the most
}

func beChild(wayName, file string, long bool, rounds int) (err error) {
	i := slices.IndexFunc(ways, func(w way) bool { return w.name == wayName })
	if i < 0 {
		return fmt.Errorf("there is no way called %q", wayName)
	}
	var r report
	if long {
		r, err = ways[i].keepReading(file, rounds)
	} else {
		r, err = ways[i].readOnce(file)
	}
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(r)
}

func (w way) readOnce(file string) (report, error) {
	start := time.Now()
	chunks, err := w.read(file)
	if err != nil {
		return report{}, err
	}
	r, c := report{Nanos: float64(time.Since(start))}, measure.Consumer{Verify: true}
	for chunk := range chunks {
		c.Use(chunk)
	}
	r.UsedNanos, r.Digest = float64(time.Since(start)), c.Digest
	err = r.noteMemory()
	return r, err
}

func (r *report) noteMemory() error {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return err
	}
	for label, to := range map[string]*float64{"VmRSS:": &r.Resident, "VmHWM:": &r.Peak} {
		_, rest, _ := strings.Cut(string(status), label)
		if _, err := fmt.Sscan(rest, to); err != nil {
			return fmt.Errorf("reading %s %w", label, err)
		}
		*to *= 1024
	}
	return nil
}
