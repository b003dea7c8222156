// Package poolio moves bytes without allocating or copying them: whole-input
// reads, byte pools, views that share pooled memory, and a buffered reader and
// writer.
//
// # Reading a whole input
//
// [ReadAll], [ReadFile] and [Copy] replace their namesakes in io and os, and
// [AppendAll] reads into a slice that the caller has already. Their results are
// ordinary memory. [ReadView] leaves the input in pooled blocks and allocates
// nothing. All of them take a limit: see [WithLimit].
//
// # Parsing a stream
//
// [Reader] replaces bufio.Reader. It also lends or shares whole frames without
// copying them, keeps its place after a timeout, and holds no memory while it
// waits on a connection.
//
// # Writing
//
// [Writer] replaces bufio.Writer. It also sends views without copying them, can go
// on after a timeout, and holds no memory once flushed. [BatchWriter] gathers whole
// records from many goroutines. [Buffer] replaces bytes.Buffer for a message that is
// built and then sent or frozen into a View.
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
// collector frees it and the pool's figures recover. What can corrupt data is a
// borrowed slice that is kept too long: one from Bytes or Chunks past Release, one
// from a Reader past its next read, or a piece from ReadRange past the callback. The
// analyzer pooliovet and package pooliotest catch those.
//
// # Pools
//
// The default pool grows with demand and lets idle memory go. [NewPool] makes
// one with a preallocated reserve, a budget, wiping or checks.
package poolio
