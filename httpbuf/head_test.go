package httpbuf_test

import (
	"bufio"
	"errors"
	"io"
	"math/rand/v2"
	"net/textproto"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

func headByTextproto(text string) (line string, h textproto.MIMEHeader, rest string, err error) {
	r := textproto.NewReader(bufio.NewReader(strings.NewReader(text)))
	for line == "" && err == nil {
		line, err = r.ReadLine()
	}
	if err == nil {
		h, err = r.ReadMIMEHeader()
	}
	unread, _ := io.ReadAll(r.R)
	return line, h, string(unread), err
}

// stuttering gives a few bytes at a time, with a timeout before each.
func stuttering(text string, step int) io.Reader {
	stalls := false
	return testio.ReaderFunc(func(p []byte) (int, error) {
		if stalls = !stalls; text == "" {
			return 0, io.EOF
		} else if stalls {
			return 0, iotest.ErrTimeout
		}
		n := copy(p, text[:min(step, len(text))])
		text = text[n:]
		return n, nil
	})
}

func FuzzReadHead(f *testing.F) {
	r := rand.New(rand.NewPCG(1, 1))
	parts := []string{
		"\r\n", "\r\n", "\r\n", "\n", "\r\nCSeq: 1", "\nx-a-b:c", "\r\nX-A-B:\t d ", "\r\n more", "\n\t", "\r\nA b : c", "\r\nEmpty:", "\r\n: x",
		"é", " ", "\r", ":", "\x00", "\x7f", "\r\n" + strings.Repeat("long-", 20) + ":",
	}
	for range testio.Rounds(600) {
		text := []string{"", "\r\n\n"}[r.IntN(2)] + "OPTIONS * RTSP/1.0"
		for range r.IntN(8) {
			text += parts[4+r.IntN(len(parts)-4)%(1+r.IntN(len(parts)))]
		}
		f.Add(text+parts[r.IntN(4)]+parts[r.IntN(6)]+"body", uint8(r.IntN(9)))
	}
	f.Fuzz(func(t *testing.T, text string, step uint8) {
		wantLine, want, wantRest, wantErr := headByTextproto(text)
		pool := poolio.WithPool(pooliotest.NewPool(t))
		view := poolio.ViewOf([]byte(text[:len(text)/2]), []byte(text[len(text)/2:]))
		defer view.Release()
		for _, r := range []*poolio.Reader{
			poolio.NewReader(strings.NewReader(text)), poolio.NewReaderSize(stuttering(text, 1+int(step)), 16, pool),
			poolio.NewReader(bufio.NewReader(stuttering(text, 1+int(step))), pool), view.NewReader(),
		} {
			defer r.Release()
			line, h, err := httpbuf.ReadHead(r, len(text)+1)
			for errors.Is(err, iotest.ErrTimeout) {
				line, h, err = httpbuf.ReadHead(r, len(text)+1)
			}
			consumed := int(r.Offset())
			if wantErr != nil && (err == nil || consumed > 0) ||
				wantErr == nil && (err != nil || line != wantLine || !reflect.DeepEqual(textproto.MIMEHeader(h), want) || text[consumed:] != wantRest) {
				t.Fatalf("%q gave %q, %q, %v after %d bytes; want %q, %q, %v", text, line, h, err, consumed, wantLine, want, wantErr)
			}
		}
	})
}

func TestHeadEndsAndLimits(t *testing.T) {
	const head = "\r\nA\r\nB: c\r\n\r\n"
	long := "A\n" + strings.Repeat("B: c\n", 100_000) + "\n"
	for _, c := range []struct {
		text  string
		limit int
		want  error
	}{
		{head, len(head), nil}, {head, len(head) - 1, poolio.ErrTooLarge}, {head, -1, poolio.ErrTooLarge}, {long, len(long), nil},
		{strings.Repeat("\n", 100), 50, poolio.ErrTooLarge},
		{"", 10, io.EOF}, {"\r\n\n", 10, io.EOF}, {"A", 10, io.ErrUnexpectedEOF}, {"A\nB: c\n", 10, io.ErrUnexpectedEOF},
	} {
		pool := pooliotest.NewPool(t)
		r := poolio.NewReader(iotest.OneByteReader(strings.NewReader(c.text)), poolio.WithPool(pool))
		if _, _, err := httpbuf.ReadHead(r, c.limit); !errors.Is(err, c.want) || err == nil && pool.Stats().InUse > 0 {
			t.Errorf("%.20q under %d: %v, with %d bytes in use", c.text, c.limit, err, pool.Stats().InUse)
		}
		r.Release()
	}
}
