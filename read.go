package poolio

import (
	"io"
	"os"

	"github.com/poolio/poolio/internal/mem"
)

// ReadView reads r to its end into pooled blocks, and returns them as a View,
// which the caller releases. It allocates nothing. With an error it returns the
// zero View; [Buffer.ReadFrom] keeps what came before one.
//
// It honours [WithPool], [WithLimit] and [WithSizeHint].
func ReadView(r io.Reader, opts ...Option) (View, error) {
	o := apply(opts)
	if n, ok := inMemory(r); ok {
		if o.hint = int64(n); n == 0 {
			return View{}, nil
		}
	}
	h := readHead(r, o)
	if h.err == io.EOF && h.snug() {
		return View{h: h.block.Freeze(h.n)}, nil
	}
	return gatherView(r, o, h)
}

func gatherView(r io.Reader, o settings, h head) (View, error) {
	var s source
	s.open(r, o)
	var c mem.Chain
	defer c.Release()
	err := s.resume(&c, h)
	if err == nil {
		err = s.gather(&c, toTheEnd)
	}
	if err := s.finish(err); err != nil {
		return View{}, err
	}
	return View{h: c.Fit(s.pool)}, nil
}

// ReadAll reads r to its end, like [io.ReadAll], and allocates only the result.
// With an error it returns every byte that it took from r, which is at most one
// byte past a limit.
//
// It honours [WithPool], [WithLimit] and [WithSizeHint], and finds the size of a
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
	o := apply(opts)
	var h head
	if n, ok := inMemory(r); ok {
		if o.hint = int64(n); o.hint <= o.limit {
			if dst, ok = appendKnown(dst, r, n, o.pool); ok {
				return dst, nil
			}
		}
	} else if o.hint < minRead && cap(dst)-len(dst) < minRead {
		if h = readHead(r, o); h.err == io.EOF {
			dst = append(grow(dst, h.n, cap(dst), o.pool), h.block.Bytes()[:h.n]...)
			h.block.Release()
			o.pool.Saw(int64(h.n))
			return dst, nil
		}
	}
	return appendRest(dst, r, o, h)
}
