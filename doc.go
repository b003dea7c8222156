// Package poolio is pooled, zero-copy I/O: replacements for the standard library's reading, buffering and
// copying that reuse their memory, and hold none while a connection is idle.
//
// # Reading a whole input
//
// [ReadAll], [ReadFile] and [Copy] replace their namesakes in io and os, and [AppendAll] reads into a slice
// that the caller has already. Their results are ordinary memory. [ReadView] leaves the input in pooled blocks
// and allocates nothing. All of them take a limit: see [WithLimit].
//
// # Parsing a stream
//
// [Reader], [Scanner] and [ReadWriter] replace their namesakes in bufio. A Reader also lends or shares whole
// frames without copying them, ranges over [Reader.Lines], and keeps its place after a timeout.
//
// # Writing
//
// [Writer] replaces bufio.Writer. It also sends views without copying them, and can go on after a timeout.
// [BatchWriter] gathers whole records, such as a log's, from many goroutines. [Buffer] replaces bytes.Buffer for
// a message that is built and then sent or frozen into a View. [Pipe] is io.Pipe with a buffer.
//
// # Ownership
//
// Pooled memory is held through a [View], which is read-only, or a [Block],
// which is writable. There is one rule: whoever receives a View or a Block
// releases it, and passing one to a function never hands it over. A function
// that needs the bytes for longer clones the View. So this is always right:
//
//	v, err := poolio.ReadView(r)
//	if err != nil {
//		return err
//	}
//	defer v.Release()
//
// A second Release does nothing, even if the memory has a new holder by then.
// A forgotten one costs only reuse: once nothing points to the memory, the
// collector frees it and the pool's figures recover.
//
// Three mistakes can corrupt data, and each is a borrowed slice that is kept too long:
//
//   - one from a Reader or a Scanner, past its next read;
//   - a piece from [Reader.ReadRange], past the callback;
//   - one from Bytes or Chunks, past the Release of its View or Block, or the next change to its [Buffer].
//
// The analyzer pooliovet and package pooliotest catch most of them.
//
// # Pools
//
// The default pool grows with demand and lets idle memory go. [NewPool] makes
// one with a preallocated reserve, a budget, wiping or checks. No holder sees another's bytes, unless the pool
// is Dirty. [WithWait] has a read wait for the budget.
//
// # Other packages
//
//   - jsonbuf replaces encoding/json, and builds JSON in pooled blocks.
//   - httpbuf reads and sends the bodies of net/http.
//   - sse sends and reads server-sent events.
//   - spool holds a body of any size in bounded memory.
//   - fanout sends one stream to many subscribers.
//   - pooliotest gives tests a pool that catches misuse.
package poolio
