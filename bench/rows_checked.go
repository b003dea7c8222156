package main

import (
	"bufio"
	"io"

	"github.com/philhofer/fwd"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

// checkedRows shows what the checks cost a checked pool's reader, and that another's is as quick as
// a reader with no checks at all. Its items are so short that the call is all of the time.
func checkedRows() []row {
	const size = 16
	return []row{{
		id: "C1", work: "`Next` of 16 B over 64 KB, in a pool that is not checked", targets: []target{{bestPeer, wallTime, 1}},
		rivals: func(string) []rival {
			input := [][]byte{testio.Bytes(4000 * size)}
			in := func(pool *poolio.Pool) func(*measure.Consumer, int) {
				return overStreams(input, func(c *measure.Consumer, src io.Reader) {
					r := poolio.NewReader(src, poolio.WithPool(pool))
					for item, err := r.Next(size); err == nil; item, err = r.Next(size) {
						c.Use(item)
					}
				})
			}
			r := fwd.NewReaderSize(nil, 16<<10)
			return []rival{
				{ours, "poolio", in(nil)},
				{common, "bufio", overStreams(input, func(c *measure.Consumer, src io.Reader) {
					r := bufio.NewReader(src)
					for item, err := r.Peek(size); err == nil; item, err = r.Peek(size) {
						c.Use(item)
						must(r.Discard(size))
					}
				})},
				{reference, "a checked pool", in(poolio.NewPool(poolio.PoolConfig{Checked: true}))},
				{peer, "fwd 16 KiB", overStreams(input, func(c *measure.Consumer, src io.Reader) {
					r.Reset(src)
					for item, err := r.Next(size); err == nil; item, err = r.Next(size) {
						c.Use(item)
					}
				})},
			}
		},
	}}
}
