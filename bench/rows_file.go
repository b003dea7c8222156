package main

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

// The rows in this file read one large file from the page cache.

const fileSize = 74_077_894

func fileRows() []row {
	return []row{{
		id: "W5", work: "`ReadFile`, 74 MB", rivals: readFileRivals,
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
