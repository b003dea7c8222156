package httpbuf_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/spool"
)

func gzipped(text string) string {
	var b strings.Builder
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

type (
	PrivateBase struct {
		Count int8 `json:"count"`
	}
	privateForm struct {
		PrivateBase
		Name string
		At   *time.Time    `json:",omitempty"`
		Data []byte        `json:",omitempty"`
		Own  *privateValue `json:",omitempty"`
	}
	privateValue struct{}
)

func (*privateValue) UnmarshalJSON([]byte) error {
	return &fs.PathError{Op: "open", Path: "/private", Err: poolio.ErrTooLarge}
}

func echoForm(s site, w http.ResponseWriter, r *http.Request) {
	var form privateForm
	if err := httpbuf.Decode(r, 1000, &form, s.opt); err != nil {
		httpbuf.Refuse(w, err)
		return
	}
	_ = httpbuf.Reply(w, http.StatusOK, form)
}

func (s site) answer(r *http.Request) string {
	resp, err := s.Client().Do(r)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = resp.Body.Close() }()
	text, _ := io.ReadAll(resp.Body)
	return fmt.Sprint(resp.StatusCode, " ", string(text))
}

func TestRequestIsDecodedOrRefusedInTheClientsTerms(t *testing.T) {
	const form, taken = `{"count":1,"Name":"Zoë"}`, `200 {"count":1,"Name":"Zoë"}`
	const tooLarge, badGzip, cut = "413 the body is past the limit of 1000 bytes", "400 the body is not valid gzip", "400 the body was cut short"
	full, packed := form+strings.Repeat(" ", 1000-len(form)), gzipped(form)
	cases := []struct{ encoding, body, want string }{
		{"", form, taken}, {"", "\ufeff" + form + "\r\n", taken}, {"", full, taken}, {"Identity", form, taken},
		{"GZip", packed, taken}, {"identity, x-gzip", gzipped("\ufeff" + form), taken}, {"gzip", gzipped(full), taken},
		{"gzip", gzipped(form[:5]) + gzipped(form[5:]), taken},
		{"", full + " ", tooLarge}, {"gzip", gzipped(full + " "), tooLarge}, {"gzip", packed + strings.Repeat(gzipped(""), 100), tooLarge},
		{"br", form, "415"}, {"gzip, gzip", gzipped(packed), "415"},
		{"gzip", form, badGzip}, {"gzip", packed + "and some more text", badGzip}, {"gzip", packed[:10] + "\xff\xff\xff", badGzip},
		{"gzip", packed[:len(packed)-8] + "12345678", badGzip}, {"gzip", packed[:len(packed)-1], cut}, {"gzip", packed[:20], cut}, {"gzip", packed[:3], cut},
		{"", "", "400 the body is not JSON at offset 0"}, {"gzip", "", "400 the body is not JSON"}, {"", form + "{}", "400 the body is not JSON"},
		{"", `{"count":"1"}`, `in "count", where an integer of 8 bits is wanted`}, {"", `{"count":300}`, "400 the body has a number at offset"},
		{"", `[]`, "where an object is wanted"}, {"", `{"At":"noon"}`, "400 the body has a"}, {"", `{"At":1}`, "400 the body has a"},
		{"", "\ufeff[1 2]", "at offset 7"}, {"", `{"Name":“x”}`, "beyond ASCII"},
		{"", `{"Data":"!"}`, "base64"}, {"", `{"Own":1}`, "400 the body has a value that is not valid"},
	}
	overBoth(t, echoForm, func(s site) {
		for _, c := range cases {
			for _, body := range []io.Reader{strings.NewReader(c.body), &testio.Stream{Data: []byte(c.body)}} {
				r := s.request(http.MethodPost, "/", body)
				r.Header.Set("Content-Encoding", c.encoding)
				got := s.answer(r)
				if lower := strings.ToLower(got); !strings.Contains(got, c.want) || strings.Contains(lower, "private") || strings.Contains(got, "2006") {
					s.t.Errorf("%s %.40q got %q, want %q", c.encoding, c.body, got, c.want)
				}
			}
		}
	})
}

func TestCurlSendsGzipAndIsRefused(t *testing.T) {
	overBoth(t, echoForm, func(s site) {
		for body, want := range map[string]string{gzipped(`{"Name":"é"}`): `"Name":"é"}200`, string(testio.Bytes(3 * MiB)): "1000 bytes\n413"} {
			curl := testio.Command(s.t, "curl", "curl", "-q", "-sS", "--noproxy", "*", "--insecure", "-w", "%{http_code}",
				"-H", "Content-Encoding: gzip", "--data-binary", "@"+testio.Path(s.t, []byte(body)), s.URL)
			if out, err := curl.CombinedOutput(); !strings.Contains(string(out), want) {
				s.t.Errorf("%q, %v", out, err)
			}
		}
	})
}

func TestRefuseGivesEachErrorItsStatus(t *testing.T) {
	request := func() *http.Request { return httptest.NewRequest(http.MethodPost, "/", strings.NewReader("1234")) }
	_, noFolder := httpbuf.BufferBody(request(), spool.Config{Memory: 1, Dir: filepath.Join(t.TempDir(), "private")})
	spent := poolio.NewPool(poolio.PoolConfig{Budget: 1000})
	all, _ := spent.Checkout(1000)
	defer all.Release()
	late, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	for err, want := range map[error]int{
		noFolder:                         500,
		httpbuf.Decode(request(), 10, 0): 500,
		httpbuf.Decode(request(), 10, new(int), poolio.WithPool(spent)):                        503,
		httpbuf.Decode(request(), 10, new(int), poolio.WithPool(spent), poolio.WithWait(late)): 503,
		&fs.PathError{Op: "write", Path: "/private", Err: syscall.ENOSPC}:                      map[bool]int{false: 503, true: 500}[runtime.GOOS == "windows"],
		fmt.Errorf("read tcp private: %w", os.ErrDeadlineExceeded):                             408,
		&http.MaxBytesError{Limit: 1}:                                                          413,
	} {
		w := httptest.NewRecorder()
		if httpbuf.Refuse(w, err); w.Code != want || strings.Contains(w.Body.String(), "private") {
			t.Errorf("%v: %d %s", err, w.Code, w.Body)
		}
	}
}

func TestRefusalComesWhileTheClientIsStillSending(t *testing.T) {
	overBoth(t, echoForm, func(s site) {
		if s.EnableHTTP2 {
			rest, unsent := io.Pipe()
			defer func() { _ = unsent.Close() }()
			go func() { _, _ = unsent.Write(make([]byte, 2000)) }()
			if got := s.answer(s.request(http.MethodPost, "/", rest)); !strings.HasPrefix(got, "413") {
				s.t.Error(got)
			}
			return
		}
		for _, head := range []string{"Content-Length: 100000\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\n10000\r\n"} {
			conn, err := tls.Dial("tcp", s.Listener.Addr().String(), s.Client().Transport.(*http.Transport).TLSClientConfig)
			if err != nil {
				s.t.Fatal(err)
			}
			_ = conn.SetDeadline(time.Now().Add(20 * time.Second))
			_, _ = io.WriteString(conn, "POST / HTTP/1.1\r\nHost: a\r\n"+head+strings.Repeat(" ", 10_000))
			if status, err := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(status, " 413 ") {
				s.t.Errorf("%q: %q, %v", head, status, err)
			}
			_ = conn.Close()
		}
	})
}

func TestGzipBombIsRefusedEarlyAndWithinTheBudget(t *testing.T) {
	bomb := strings.Repeat(gzipped(strings.Repeat(" ", 4*MiB)), 100)
	for budget, want := range map[int64]error{4 * MiB: poolio.ErrTooLarge, MiB / 2: poolio.ErrBudget} {
		for _, wait := range []poolio.Option{{}, poolio.WithWait(t.Context())} {
			pool, sent := poolio.NewPool(poolio.PoolConfig{Budget: budget, Checked: true}), strings.NewReader(bomb)
			r := httptest.NewRequest(http.MethodPost, "/", sent)
			r.Header.Set("Content-Encoding", "gzip")
			err := httpbuf.Decode(r, MiB, new(any), poolio.WithPool(pool), wait)
			if read := len(bomb) - sent.Len(); !errors.Is(err, want) || read > 8<<10 || pool.Check() != nil {
				t.Errorf("%v after %d bytes, want %v; %v", err, read, want, pool.Check())
			}
		}
	}
}

func TestDecompressorCarriesNothingToTheNextBody(t *testing.T) {
	decode := func(body io.Reader) error {
		r := httptest.NewRequest(http.MethodPost, "/", body)
		r.Header.Set("Content-Encoding", "gzip")
		return httpbuf.Decode(r, MiB, new(string))
	}
	secret := gzipped(`"` + strings.Repeat("secret", 1000) + `"`)
	for _, earlier := range []string{secret, secret[:len(secret)/2], secret + "x"} {
		_ = decode(strings.NewReader(earlier))
		// This stream begins with a copy of the three bytes before it.
		thief := strings.NewReader(secret[:10] + "\x03\x02\x00")
		err := decode(testio.ReaderFunc(func(p []byte) (int, error) {
			if bytes.Contains(p, []byte(secret[10:20])) {
				t.Error("the source is shown an earlier body")
			}
			return thief.Read(p)
		}))
		if err == nil || !strings.Contains(err.Error(), "corrupt") {
			t.Errorf("got %v", err)
		}
	}
}

func TestResponseIsDecodedAndClosed(t *testing.T) {
	overBoth(t, func(_ site, w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = io.WriteString(w, gzipped(`["é"]`))
	}, func(s site) {
		for _, asked := range []string{"", "gzip"} { // so that the transport undoes it, or does not
			for method, want := range map[string]string{http.MethodGet: "[é] false", http.MethodHead: "[] true"} {
				r := s.request(method, "/", nil)
				r.Header.Set("Accept-Encoding", asked)
				resp, err := s.Client().Do(r)
				if err != nil {
					s.t.Fatal(err)
				}
				body := &closeCounter{ReadCloser: resp.Body}
				resp.Body = body
				var got []string
				var syntax *json.SyntaxError
				if err := httpbuf.DecodeResponse(resp, 100, &got, s.opt); fmt.Sprint(got, errors.As(err, &syntax)) != want || body.closes != 1 {
					s.t.Errorf("%s: %v, %v, after %d closes", method, got, err, body.closes)
				}
			}
		}
	})
}

type closeCounter struct {
	io.ReadCloser
	closes int
}

func (c *closeCounter) Close() error {
	c.closes++
	return c.ReadCloser.Close()
}

func TestUploadsThatWaitForTheBudgetAllFinish(t *testing.T) {
	const uploads, size = 18, 900_000
	text := fmt.Sprintf(`"%x"`, testio.Bytes(size/2))
	packed := gzipped(text)
	pool := poolio.NewPool(poolio.PoolConfig{Budget: 2 * MiB, Checked: true})
	overBoth(t, func(_ site, w http.ResponseWriter, r *http.Request) {
		var got string
		if err := httpbuf.Decode(r, MiB, &got, poolio.WithPool(pool), poolio.WithWait(r.Context())); err != nil {
			httpbuf.Refuse(w, err)
			return
		}
		fmt.Fprint(w, got == text[1:size+1])
	}, func(s site) {
		s.answer(s.request(http.MethodGet, "/", nil)) // so that the others share a connection, if they can
		var all sync.WaitGroup
		for i := range uploads {
			all.Go(func() {
				body := []io.Reader{strings.NewReader(text), &testio.Stream{Data: []byte(text)}, strings.NewReader(packed)}[i%3]
				r := s.request(http.MethodPost, "/", body)
				r.Header.Set("Content-Encoding", []string{"", "", "gzip"}[i%3])
				if got := s.answer(r); got != "200 true" {
					s.t.Errorf("upload %d: %s", i, got)
				}
			})
		}
		all.Wait()
	})
	if err := pool.Check(); err != nil {
		t.Error(err)
	}
}

func TestWaitingStreamFailsWithoutWaiting(t *testing.T) {
	for _, c := range []struct {
		limit     int64
		size      int
		end, want error
	}{{5000, 5001, nil, poolio.ErrTooLarge}, {MiB, 10_001, nil, poolio.ErrBudget}, {MiB, 6000, testio.ErrBroken, testio.ErrBroken}} {
		pool := poolio.NewPool(poolio.PoolConfig{Budget: 10_000})
		all, _ := pool.Checkout(10_000)
		r := &http.Request{ProtoMajor: 2, ContentLength: -1, Body: io.NopCloser(&testio.Stream{Data: make([]byte, c.size), Err: c.end})}
		if _, err := httpbuf.ReadRequestBody(r, c.limit, poolio.WithPool(pool), poolio.WithWait(t.Context())); !errors.Is(err, c.want) {
			t.Errorf("%+v: %v", c, err)
		}
		all.Release()
	}
}

func TestSlowUploadOfUnknownLengthKeepsNobodyWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := poolio.NewPool(poolio.PoolConfig{Budget: MiB})
		read := func(body io.Reader) error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			v, err := httpbuf.ReadRequestBody(&http.Request{ContentLength: -1, Body: io.NopCloser(body)}, MiB, poolio.WithPool(pool), poolio.WithWait(ctx))
			v.Release()
			return err
		}
		slow, sender := io.Pipe()
		defer func() { _ = sender.Close() }()
		go func() { _ = read(slow) }()
		_, _ = sender.Write(make([]byte, 5000))
		if err := read(bytes.NewReader(make([]byte, 100_000))); err != nil || pool.Stats().Refused > 0 {
			t.Errorf("%v, and %+v", err, pool.Stats())
		}
	})
}

func TestContextEndsTheSpoolingOfAStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := poolio.NewPool(poolio.PoolConfig{Budget: MiB})
		all, _ := pool.Checkout(MiB)
		defer all.Release()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		silent, _ := io.Pipe()
		r := &http.Request{ProtoMajor: 2, ContentLength: 100_000, Body: silent}
		if _, err := httpbuf.ReadRequestBody(r, MiB, poolio.WithPool(pool), poolio.WithWait(ctx)); !errors.Is(err, context.DeadlineExceeded) {
			t.Error(err)
		}
	})
}
