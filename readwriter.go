package poolio

// A ReadWriter is a [Reader] and a [Writer] in one value, as a [bufio.ReadWriter] is. Methods that both have,
// such as Release, are called through the field.
type ReadWriter struct {
	*Reader
	*Writer
}

// NewReadWriter returns a ReadWriter of r and w.
func NewReadWriter(r *Reader, w *Writer) *ReadWriter { return &ReadWriter{r, w} }
