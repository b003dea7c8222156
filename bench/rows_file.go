package main

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/valyala/bytebufferpool"
	"google.golang.org/grpc/mem"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

// The rows in this file read one large file from the page cache.

const fileSize = 74_077_894

func fileRows() []row {
	return []row{{
		id: "W5", work: "`ReadFile`, 74 MB", rivals: readFileRivals,
		targets: []target{{"os.ReadFile", wallTime, 2}},
	}, {
		id: "W6", work: "`ReadView` of that file 100 times, 10 at once, from cold pools", cold: true,
		rivals:  func(dir string) []rival { return manyReadsRivals(dir, 10, 10) },
		targets: []target{{"grpc mem", wallTime, 1.2}},
	}}
}

// largeFile returns the name of the file, which it writes the first time.
func largeFile(dir string) string {
	name := filepath.Join(dir, "large")
	if _, err := os.Stat(name); err != nil {
		f := must(os.Create(name))
		defer f.Close()
		must(f.Write(testio.Bytes(fileSize)))
		must(0, f.Sync()) // or the disk's work would fall in somebody's turn
	}
	return name
}

func withFile(name string, c *measure.Consumer, read readFunc) {
	f := must(os.Open(name))
	defer f.Close()
	read(c, f)
}

func repeat(once func(*measure.Consumer)) func(*measure.Consumer, int) {
	return func(c *measure.Consumer, n int) {
		for range n {
			once(c)
		}
	}
}

func readFileRivals(dir string) []rival {
	name := largeFile(dir)
	// The limit's slice is as large as the live heap, so it must not stay alive
	// through the others' turns.
	slices := sync.Pool{New: func() any { return new([fileSize]byte) }}
	return []rival{
		{ours, "poolio", repeat(func(c *measure.Consumer) { c.Use(must(poolio.ReadFile(name))) })},
		{common, "io.ReadAll", repeat(func(c *measure.Consumer) { withFile(name, c, readAllStd) })},
		{peer, "os.ReadFile", repeat(func(c *measure.Consumer) { c.Use(must(os.ReadFile(name))) })},
		{limit, "one reused slice, every core", repeat(func(c *measure.Consumer) {
			buf := slices.Get().(*[fileSize]byte)
			defer slices.Put(buf)
			f := must(os.Open(name))
			defer f.Close()
			var wg sync.WaitGroup
			part := fileSize/runtime.GOMAXPROCS(0) + 1
			for at := 0; at < fileSize; at += part {
				wg.Go(func() { must(f.ReadAt(buf[at:min(at+part, fileSize)], int64(at))) })
			}
			wg.Wait()
			c.Use(buf[:])
		})},
	}
}

func manyReadsRivals(dir string, workers, each int) []rival {
	name := largeFile(dir)
	crowd := func(newRead func() readFunc) func(*measure.Consumer, int) {
		return repeat(func(c *measure.Consumer) {
			inParallel(c, workers, func(c *measure.Consumer) {
				read := newRead()
				for range each {
					withFile(name, c, read)
				}
			})
		})
	}
	shared := func(read readFunc) func(*measure.Consumer, int) { return crowd(func() readFunc { return read }) }
	// Given the file itself, mem.ReadAll would use its WriteTo and copy twice.
	direct := func(read readFunc) readFunc {
		return func(c *measure.Consumer, r io.Reader) { read(c, testio.ReaderFunc(r.Read)) }
	}
	return []rival{
		{ours, "poolio", shared(readView)},
		{common, "io.ReadAll", shared(readAllStd)},
		{peer, "grpc mem", shared(direct(readGRPC(mem.DefaultBufferPool())))},
		{peer, "grpc mem, unzeroed pool", shared(direct(readGRPC(new(unzeroedPool))))},
		{peer, "bytebufferpool", shared(readByteBuffer(new(bytebufferpool.Pool)))},
		{limit, "one slice a worker", crowd(func() readFunc { return readInto(make([]byte, fileSize+1)) })},
	}
}

// inParallel runs work on several goroutines, each with a consumer of its own,
// and adds up their digests in c.
func inParallel(c *measure.Consumer, workers int, work func(*measure.Consumer)) {
	consumers := make([]measure.Consumer, workers)
	var wg sync.WaitGroup
	for i := range consumers {
		consumers[i].Verify = c.Verify
		wg.Go(func() { work(&consumers[i]) })
	}
	wg.Wait()
	for i := range consumers {
		c.Digest.Len += consumers[i].Digest.Len
		c.Digest.CRC += consumers[i].Digest.CRC
	}
}
