package poolio

import (
	"io"
	"os"

	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/option"
	"github.com/poolio/poolio/internal/whole"
)

// ReadView reads r to its end into pooled blocks, and returns them as a View,
// which the caller releases. It allocates nothing. With an error it returns the
// zero View; [Buffer.ReadFrom] keeps what came before one.
//
// It honours [WithPool], [WithLimit], [WithSizeHint] and [WithWait]. A file of several
// megabytes for which the pool has too few blocks is read by up to four
// goroutines.
func ReadView(r io.Reader, opts ...Option) (View, error) {
	s := resolve(opts)
	if s.Waits && s.Pool.Budgeted() {
		h, err := whole.ReadViewInTurn(option.Context(opts), r, s)
		return View{h: h}, err
	}
	h, err := whole.ReadView(r, s)
	return View{h: h}, err
}

// ReadAll reads r to its end, like [io.ReadAll], and allocates only the result.
// With an error it returns every byte that it took from r, which is at most one
// byte past a limit.
//
// It honours [WithPool], [WithLimit], [WithSizeHint] and [WithWait], and finds the size of a
// regular file, a bytes.Reader, a strings.Reader or a buffer for itself. Input of
// a known size is read straight into the result. Other input is gathered in
// pooled blocks and copied once. Both count against a pool's budget until
// ReadAll returns. A result of several megabytes is filled by up to four
// goroutines.
func ReadAll(r io.Reader, opts ...Option) ([]byte, error) {
	return AppendAll([]byte{}, r, opts...)
}

// ReadFile reads the named file, like [os.ReadFile] and with the options of
// [ReadAll].
func ReadFile(name string, opts ...Option) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadAll(f, opts...)
}

// AppendAll is like [ReadAll], but appends to dst and returns the result. It
// reads straight into the spare capacity of dst, and allocates nothing if the
// input fits there. A limit or a hint is of the input alone.
func AppendAll(dst []byte, r io.Reader, opts ...Option) ([]byte, error) {
	s := resolve(opts)
	if s.Waits && s.Pool.Budgeted() {
		return whole.AppendAllInTurn(option.Context(opts), dst, r, s)
	}
	return whole.AppendAll(dst, r, s)
}

// Copy copies from src to dst until src ends, like [io.Copy], and returns the
// number of bytes written.
//
// It leaves the work to src's WriteTo or dst's ReadFrom as io.Copy does, and so
// keeps sendfile, splice and copy_file_range. But where those methods of a file
// or a connection would only allocate a buffer, it uses one pooled block, which a
// budget never refuses.
//
// It honours [WithPool] and [WithLimit]. If src is longer than the limit, Copy
// writes the bytes up to it, reads one more and returns [ErrTooLarge].
func Copy(dst io.Writer, src io.Reader, opts ...Option) (int64, error) {
	return foreign.Copy(dst, src, resolve(opts))
}
