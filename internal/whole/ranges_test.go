package whole

import (
	"bytes"
	"io"
	"runtime"
	"testing"

	"github.com/poolio/poolio/internal/testio"
)

// A file cannot be made to shrink at the right moment, so this test asks for more
// than there is, as a read does whose file has shrunk since it was measured.
func TestRangesStopWhereTheFileEnds(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(maxReaders))
	const offset = 100
	for _, size := range []int{offset, rangeSize + offset, 3*rangeSize + 7} {
		data := testio.Bytes(size)
		f := testio.File(t, data)
		_, _ = f.Seek(offset, io.SeekStart)
		p := make([]byte, 10*rangeSize)
		n, err := readRanges(f, false, p)
		at, _ := f.Seek(0, io.SeekCurrent)
		if err != nil || at != int64(size) || !bytes.Equal(p[:n], data[offset:]) {
			t.Errorf("file of %d bytes: read %d, offset %d, error %v", size, n, at, err)
		}
	}
}

func TestRangesFillPartsInOrder(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(maxReaders))
	const each, count = 100_000, 90
	data := testio.Bytes(each * count)
	for _, huge := range []bool{false, true} {
		for _, size := range []int{len(data), hugeRangeSize + 1, 50 * each} {
			parts := make([][]byte, count)
			for i := range parts {
				parts[i] = make([]byte, each)
			}
			n, err := readRanges(bytes.NewReader(data[:size]), huge, parts...)
			if err != nil || !bytes.Equal(bytes.Join(parts, nil)[:n], data[:size]) {
				t.Errorf("source of %d bytes: read %d, error %v", size, n, err)
			}
		}
	}
}
