package httpbuf_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
	"github.com/poolio/poolio/spool"
)

func TestBodyGoesWithItsLengthOrItsTrailers(t *testing.T) {
	overBoth(t, func(_ site, w http.ResponseWriter, r *http.Request) {
		got, err := io.ReadAll(r.Body)
		if sum := r.Trailer.Get("Sum"); sum != "" {
			fmt.Fprintln(w, string(got), err, sum)
		} else {
			fmt.Fprintln(w, string(got), err, r.ContentLength, r.TransferEncoding)
		}
	}, func(s site) {
		for want, trailer := range map[string]http.Header{"abc <nil> 3 []\n": nil, "abc <nil> 7\n": {"Sum": {"7"}}} {
			r := s.request(http.MethodPost, "/", nil)
			r.ContentLength, r.TransferEncoding, r.Trailer = -1, []string{"chunked"}, trailer
			r.Header.Set("Content-Length", "99")
			r.Header.Set("Transfer-Encoding", "chunked")
			if got, err := s.post(r, []byte("abc")); got != want || err != nil {
				s.t.Errorf("%q and %v, want %q", got, err, want)
			}
			length := "3"
			if trailer != nil {
				length = ""
			}
			if r.Header.Get("Content-Length") != length || r.Header.Get("Transfer-Encoding") != "" {
				s.t.Error(r.Header, r.TransferEncoding)
			}
		}
	})
}

func TestUnreadBodyIsNeitherCopiedNorReused(t *testing.T) {
	data := testio.Bytes(MiB)
	p := poolio.NewPool(poolio.PoolConfig{Budget: MiB, Reserve: 2, Zero: true, Checked: true})
	v, _ := poolio.ReadView(bytes.NewReader(data), poolio.WithPool(p))
	first := slices.Collect(v.Chunks())[0]
	r := new(http.Request)
	release := httpbuf.SetBody(r, v)
	v.Release()
	release()
	if s := p.Stats(); s.InUse != 0 || s.ReserveFree != 2 || p.Check() != nil {
		t.Errorf("%+v, and %v", s, p.Check())
	}
	other, err := poolio.ReadView(bytes.NewReader(make([]byte, MiB)), poolio.WithPool(p))
	if err != nil {
		t.Fatal(err)
	}
	other.Release()
	first[0]++ // shows in the body only if that is no copy
	data[0]++
	if got, err := io.ReadAll(r.Body); !bytes.Equal(got, data) || err != nil {
		t.Error("the body has been copied or overwritten:", err)
	}
	_ = r.Body.Close()
	for end := time.Now().Add(time.Minute); p.Stats().ReserveFree < 2 && time.Now().Before(end); {
		runtime.GC()
	}
	if s := p.Stats(); s.ReserveFree != 2 || s.Leaked != 0 || s.InUse != 0 {
		t.Errorf("%+v", s)
	}
}

func TestBodyThatCanNeverFitIsRefusedUnread(t *testing.T) {
	pool := poolio.WithPool(poolio.NewPool(poolio.PoolConfig{Budget: 1000}))
	body := io.NopCloser(iotest.ErrReader(testio.ErrBroken))
	_, requestErr := httpbuf.ReadRequestBody(&http.Request{Body: body, ContentLength: 1001}, MiB, pool)
	_, responseErr := httpbuf.ReadResponseBody(&http.Response{Body: body, ContentLength: 1001}, MiB, pool)
	if !errors.Is(requestErr, poolio.ErrBudget) || !errors.Is(responseErr, poolio.ErrBudget) {
		t.Error(requestErr, responseErr)
	}
}

func TestRequestWithNoBodyDoesNotWaitForItsLimit(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{Budget: MiB})
	held, _ := p.Checkout(1)
	defer held.Release()
	overBoth(t, func(s site, _ http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
		defer cancel()
		v, err := httpbuf.ReadRequestBody(r, MiB, poolio.WithPool(p), poolio.WithWait(ctx))
		defer v.Release()
		if err != nil {
			s.t.Error(err)
		}
	}, func(s site) {
		if _, err := s.fetch(s.request(http.MethodGet, "/", nil), MiB); err != nil {
			s.t.Error(err)
		}
	})
}

func TestBufferedBodyCanBeSentManyTimes(t *testing.T) {
	data, dir := testio.Bytes(100_000), t.TempDir()
	overBoth(t, func(s site, w http.ResponseWriter, r *http.Request) {
		release, err := httpbuf.BufferBody(r, spool.Config{Memory: 5000, Dir: dir, Pool: s.pool})
		if err != nil {
			s.t.Error(err)
			return
		}
		defer release()
		for range 3 {
			got, err := io.ReadAll(r.Body)
			fmt.Fprintln(w, bytes.Equal(got, data), err, r.ContentLength, r.TransferEncoding)
			r.Body, _ = r.GetBody()
		}
	}, func(s site) {
		got, err := s.fetch(s.request(http.MethodPost, "/", &testio.Stream{Data: data}), MiB)
		if got != strings.Repeat("true <nil> 100000 []\n", 3) || err != nil {
			s.t.Error(got, err)
		}
	})
}

func TestFailedBufferBodyHoldsNothing(t *testing.T) {
	for _, c := range []struct {
		declared  int64
		size      int
		end, want error
		left      int
	}{
		{1001, 1001, nil, poolio.ErrTooLarge, 1001},
		{-1, 2000, nil, poolio.ErrTooLarge, 999},
		{1000, 500, io.ErrUnexpectedEOF, io.ErrUnexpectedEOF, 0},
	} {
		source := &testio.Stream{Data: testio.Bytes(c.size), Err: c.end}
		r := &http.Request{Body: io.NopCloser(source), ContentLength: c.declared}
		release, err := httpbuf.BufferBody(r, spool.Config{Memory: 100, Limit: 1000, Dir: t.TempDir(), Pool: pooliotest.NewPool(t)})
		if release != nil || !errors.Is(err, c.want) || len(source.Data) != c.left || r.ContentLength != c.declared {
			t.Errorf("%+v: %v, with %d bytes unread", c, err, len(source.Data))
		}
	}
}

func TestBufferedBodyThatHasBegunLastsUntilTheRequestEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := pooliotest.NewPool(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(strings.Repeat("abcd", 2000)))
		release, err := httpbuf.BufferBody(r, spool.Config{Pool: p})
		if err != nil {
			t.Fatal(err)
		}
		unread, _ := r.GetBody()
		b := make([]byte, 1)
		_, _ = r.Body.Read(b)
		release()
		release()
		if _, err := unread.Read(b); !errors.Is(err, poolio.ErrReleased) {
			t.Error(err)
		}
		if _, err := r.Body.Read(b); b[0] != 'b' || err != nil {
			t.Error(b, err)
		}
		cancel()
		synctest.Wait()
		if _, err := r.Body.Read(b); !errors.Is(err, poolio.ErrReleased) || p.Stats().InUse != 0 {
			t.Error(err, p.Stats())
		}
	})
}

func TestProxyPoolCountsButIsNeverRefused(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{Budget: 1, Checked: true})
	buffers := httpbuf.ProxyPool(p)
	a, b := buffers.Get(), buffers.Get()
	for i, step := range []struct {
		put []byte
		out int64
	}{{nil, 2}, {make([]byte, len(a)), 2}, {a[1:], 2}, {a[:0], 1}, {a, 1}, {b, 0}} {
		buffers.Put(step.put)
		if got := p.Stats().InUse; got != step.out*32<<10 {
			t.Errorf("step %d: %d bytes in use", i, got)
		}
	}
	if err := p.Check(); err != nil {
		t.Error(err)
	}
}

func TestReplyHasNoLengthWithAnEncodingOrTrailers(t *testing.T) {
	for key, want := range map[string]string{
		"Other": "3", "Content-Encoding": "", "Transfer-Encoding": "", "Trailer": "", http.TrailerPrefix + "Sum": "",
	} {
		w := httptest.NewRecorder()
		w.Header().Set("Content-Length", "99")
		w.Header().Set(key, "x")
		if err := httpbuf.Reply(w, http.StatusOK, 123); err != nil || w.Header().Get("Content-Length") != want {
			t.Error(key, w.Header(), err)
		}
	}
}

func TestReplyKeepsItsTrailers(t *testing.T) {
	overBoth(t, func(_ site, w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Trailer", "Sum")
		_ = httpbuf.Reply(w, http.StatusOK, 123)
		w.Header().Set("Sum", "6")
	}, func(s site) {
		resp, err := s.Client().Do(s.request(http.MethodGet, "/", nil))
		if err != nil {
			s.t.Fatal(err)
		}
		defer func() { _ = resp.Body.Close() }()
		if got, err := io.ReadAll(resp.Body); string(got) != "123" || err != nil || resp.Trailer.Get("Sum") != "6" {
			s.t.Error(string(got), err, resp.Trailer)
		}
	})
}

func TestEmptyBodyKeepsItsTrailersThroughAProxy(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%q, Sum %q, Expect %q", body, r.Trailer.Get("Sum"), r.Header.Get("Expect"))
	}))
	defer upstream.Close()
	target, _ := url.Parse(upstream.URL)
	overBoth(t, func(s site, w http.ResponseWriter, r *http.Request) {
		release, err := httpbuf.BufferBody(r, spool.Config{Pool: s.pool})
		if err != nil {
			httpbuf.Refuse(w, err)
			return
		}
		defer release()
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}, func(s site) {
		r := s.request(http.MethodPost, "/", nil)
		r.Trailer = http.Header{"Sum": {"0"}}
		defer httpbuf.SetBody(r, poolio.View{})()
		r.Header.Set("Expect", "100-continue")
		if got, err := s.fetch(r, MiB); got != `"", Sum "0", Expect ""` {
			s.t.Error(got, err)
		}
	})
}

func TestShortBodyLeavesInOneWriteWithItsHeader(t *testing.T) {
	r, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://example.test/", nil)
	body := poolio.ViewOf(testio.Bytes(2000))
	defer body.Release()
	defer httpbuf.SetBody(r, body)()
	writes := 0
	conn := bufio.NewWriter(testio.WriterFunc(func(p []byte) (int, error) { writes++; return len(p), nil }))
	if err := errors.Join(r.Write(conn), conn.Flush()); err != nil || writes != 1 {
		t.Errorf("%d writes, and %v", writes, err)
	}
}
