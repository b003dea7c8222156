package httpbuf_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
	"github.com/poolio/poolio/pooliotest"
)

const MiB = 1 << 20

// A site is a real server and its client, with a checked pool for both.
type site struct {
	*httptest.Server
	t    *testing.T
	pool *poolio.Pool
	opt  poolio.Option
}

// overBoth runs test on a server of HTTP/1.1 and on one of HTTP/2.
func overBoth(t *testing.T, handle func(site, http.ResponseWriter, *http.Request), test func(site)) {
	for _, version := range []int{1, 2} {
		t.Run(fmt.Sprint("HTTP", version), func(t *testing.T) {
			s := site{t: t, pool: pooliotest.NewPool(t)}
			s.opt = poolio.WithPool(s.pool)
			s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.ProtoMajor != version {
					t.Error("the request is", r.Proto)
				}
				handle(s, w, r)
			}))
			s.EnableHTTP2, s.Config.ErrorLog = version == 2, log.New(io.Discard, "", 0)
			s.StartTLS()
			s.Client().Timeout = time.Minute
			test(s)
			s.Close()
			// A transport closes a body in its own time.
			for end := time.Now().Add(time.Minute); s.pool.Stats().InUse > 0 && time.Now().Before(end); {
				time.Sleep(time.Millisecond)
			}
		})
	}
}

func (s site) request(method, path string, body io.Reader) *http.Request {
	r, _ := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, body)
	return r
}

// fetch returns the body of the reply to r.
func (s site) fetch(r *http.Request, limit int64) (string, error) {
	resp, err := s.Client().Do(r)
	if err != nil {
		return "", err
	}
	v, err := httpbuf.ReadResponseBody(resp, limit, s.opt)
	defer v.Release()
	return v.String(), err
}

// post sends data from pooled memory, and releases that as early as it may.
func (s site) post(r *http.Request, data []byte) (string, error) {
	v, _ := poolio.ReadView(bytes.NewReader(data), s.opt)
	release := httpbuf.SetBody(r, v)
	v.Release()
	resp, err := s.Client().Do(r)
	release()
	if err != nil {
		return "", err
	}
	v, err = httpbuf.ReadResponseBody(resp, math.MaxInt64, s.opt)
	defer v.Release()
	return v.String(), err
}

func echo(s site, w http.ResponseWriter, r *http.Request) {
	v, err := httpbuf.ReadRequestBody(r, 4*MiB, s.opt)
	defer v.Release()
	if err != nil {
		fmt.Fprint(w, err)
	}
	_, _ = v.WriteTo(w)
}

func TestResponseIsTheRealBodyOrTheRealError(t *testing.T) {
	text := strings.Repeat("some text ", 20_000)
	overBoth(t, func(_ site, w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/chunked":
		case "/gzip":
			w.Header().Set("Content-Encoding", "gzip")
			z := gzip.NewWriter(w)
			_, _ = io.WriteString(z, text)
			_ = z.Close()
			return
		case "/204", "/304":
			status, _ := strconv.Atoi(r.URL.Path[1:])
			w.Header().Set("Content-Length", "999")
			w.WriteHeader(status)
			return
		case "/short":
			w.Header().Set("Content-Length", "1000000000000")
		default:
			w.Header().Set("Content-Length", strconv.Itoa(len(text)))
		}
		_, _ = io.WriteString(w, text)
	}, func(s site) {
		size := int64(len(text))
		for _, c := range []struct {
			method, path string
			limit        int64
			want         string
			err          error
		}{
			{"GET", "/known", size, text, nil}, {"GET", "/known", size - 1, "", poolio.ErrTooLarge},
			{"GET", "/chunked", size, text, nil}, {"GET", "/chunked", size - 1, "", poolio.ErrTooLarge},
			{"GET", "/gzip", size, text, nil}, {"GET", "/gzip", size - 1, "", poolio.ErrTooLarge},
			{"HEAD", "/known", 0, "", nil}, {"GET", "/204", 0, "", nil}, {"GET", "/304", 0, "", nil},
			{"GET", "/short", math.MaxInt64, "", io.ErrUnexpectedEOF},
		} {
			if got, err := s.fetch(s.request(c.method, c.path, nil), c.limit); got != c.want || !errors.Is(err, c.err) {
				s.t.Errorf("%s %s under %d gave %d bytes and %v", c.method, c.path, c.limit, len(got), err)
			}
		}
	})
}

func TestRequestOfKnownOrUnknownLengthIsLimited(t *testing.T) {
	overBoth(t, echo, func(s site) {
		for _, size := range []int{0, 1, 4 * MiB, 4*MiB + 1} {
			data := testio.Bytes(size)
			got, err := s.fetch(s.request("POST", "/", &testio.Stream{Data: data}), math.MaxInt64)
			if want := size <= 4*MiB; err != nil || (got == string(data)) != want || !want && !strings.Contains(got, "limit of") {
				s.t.Errorf("%d bytes gave %.50q and %v", size, got, err)
			}
		}
		r := s.request("POST", "/", nil)
		r.Header.Set("Expect", "100-continue")
		s.Client().Transport.(*http.Transport).ExpectContinueTimeout = time.Minute
		if got, err := s.post(r, make([]byte, 4*MiB+1)); !strings.Contains(got, "declared to have 4194305") {
			s.t.Errorf("got %.50q and %v", got, err)
		}
	})
}

// A spy is a body that tells what was done to it.
type spy struct {
	testio.Stream
	closed bool
}

func (s *spy) Close() error {
	s.closed = true
	return nil
}

func TestSmallerLimitWinsAndAClaimIsRefusedUnread(t *testing.T) {
	for _, c := range []struct{ declared, limit, option, left int64 }{
		{100, 99, 1000, 100}, {100, 1000, 99, 100}, {1, -1, 1000, 100},
		{-1, 10, 50, 89}, {-1, 50, 10, 89}, {5, math.MaxInt64, 10, 89},
	} {
		body := &spy{Stream: testio.Stream{Data: make([]byte, 100)}}
		_, err := httpbuf.ReadResponseBody(&http.Response{Body: body, ContentLength: c.declared}, c.limit, poolio.WithLimit(c.option))
		if !errors.Is(err, poolio.ErrTooLarge) || int64(len(body.Data)) != c.left || !body.closed {
			t.Errorf("%+v: error %v, %d bytes left, closed %v", c, err, len(body.Data), body.closed)
		}
	}
}

func TestDeclaredLengthCommitsNoMemory(t *testing.T) {
	pool := poolio.NewPool(poolio.PoolConfig{Budget: 1 << 41})
	source := &testio.Stream{Data: []byte("ten bytes!")}
	r := &http.Request{ContentLength: 1 << 40, Body: io.NopCloser(testio.ReaderFunc(func(p []byte) (int, error) {
		if inUse := pool.Stats().InUse; inUse > 4096 {
			t.Errorf("%d bytes are in use", inUse)
		}
		return source.Read(p)
	}))}
	v, err := httpbuf.ReadRequestBody(r, math.MaxInt64, poolio.WithPool(pool))
	defer v.Release()
	if err != nil || v.String() != "ten bytes!" {
		t.Errorf("got %q and %v", v, err)
	}
}

func TestBodySurvivesRedirectsAndRetries(t *testing.T) {
	var drop atomic.Bool
	overBoth(t, func(s site, w http.ResponseWriter, r *http.Request) {
		switch hijacker, _ := w.(http.Hijacker); {
		case r.URL.Path == "/moved": // before it has read the body
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
		case hijacker != nil && drop.Swap(false): // as a server does to a connection that it thinks idle
			_, _ = io.Copy(io.Discard, r.Body)
			conn, _, _ := hijacker.Hijack()
			_ = conn.Close()
		default:
			echo(s, w, r)
		}
	}, func(s site) {
		for _, size := range []int{0, 10, 200_000} {
			data := testio.Bytes(size)
			for _, path := range []string{"/moved", "/"} {
				r := s.request("POST", path, nil)
				r.Header.Set("Idempotency-Key", "1")
				drop.Store(path == "/")
				if got, err := s.post(r, data); got != string(data) || err != nil {
					s.t.Errorf("%d bytes to %s came back as %d, with %v", size, path, len(got), err)
				}
			}
		}
	})
}

func TestServerThatAnswersFirstGetsTheWholeBody(t *testing.T) {
	data := testio.Bytes(16 * MiB)
	overBoth(t, func(_ site, w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		_ = control.EnableFullDuplex()
		_ = control.Flush()
		got, err := io.ReadAll(r.Body)
		fmt.Fprint(w, bytes.Equal(got, data[:r.ContentLength]), err)
	}, func(s site) {
		for _, size := range []int{1, 1000, len(data)} {
			if got, err := s.post(s.request("POST", "/", nil), data[:size]); got != "true <nil>" {
				s.t.Errorf("%d bytes: %q, %v", size, got, err)
			}
		}
	})
}

func TestServerThatNeverReadsLeaksNothing(t *testing.T) {
	overBoth(t, func(_ site, w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }, func(s site) {
		for range 3 {
			_, _ = s.post(s.request("POST", "/", nil), make([]byte, 8*MiB)) // the connection may be reset
		}
	})
}

func TestBodyMayBeClosedAtAnyTime(t *testing.T) {
	pool := pooliotest.NewPool(t)
	data := testio.Bytes(200_000)
	set := func() (*http.Request, func()) {
		v, _ := poolio.ReadView(bytes.NewReader(data), poolio.WithPool(pool))
		defer v.Release()
		r := new(http.Request)
		return r, httpbuf.SetBody(r, v)
	}
	for range 200 {
		r, release := set()
		var all sync.WaitGroup
		all.Go(func() {
			got, err := io.ReadAll(r.Body)
			if !bytes.HasPrefix(data, got) || len(got) < len(data) && !errors.Is(err, poolio.ErrReleased) {
				t.Errorf("%d bytes and %v", len(got), err)
			}
		})
		for range 2 {
			all.Go(func() { _ = r.Body.Close() })
			all.Go(release)
		}
		all.Wait()
	}

	r, release := set() // and never sent
	release()
	if _, err := r.GetBody(); !errors.Is(err, poolio.ErrReleased) || pool.Stats().InUse != 0 {
		t.Errorf("error %v, with %d bytes in use", err, pool.Stats().InUse)
	}
	if got, _ := io.ReadAll(r.Body); !bytes.Equal(got, data) {
		t.Error("a body that was open at the release is not whole")
	}
}

func TestWriteJSON(t *testing.T) {
	b := jsonbuf.New(poolio.WithPool(pooliotest.NewPool(t)))
	for before, after := range map[string]string{
		"": "application/json", "text/html": "application/json",
		"a/b+JSON ; v=1": "a/b+JSON ; v=1", "application/json; charset=utf-8": "application/json; charset=utf-8",
	} {
		w := httptest.NewRecorder()
		b.Float(math.NaN())
		if err := httpbuf.WriteJSON(w, http.StatusOK, b); err == nil || len(w.Header()) > 0 || w.Body.Len() > 0 {
			t.Errorf("error %v, and a reply %+v", err, w)
		}
		w.Header().Set("Content-Type", before)
		b.String("<b>")
		err := httpbuf.WriteJSON(w, http.StatusCreated, b)
		if got := fmt.Sprintln(w.Code, w.Header(), w.Body, err); got != `201 map[Content-Length:[15] Content-Type:[`+after+`]] "\u003cb\u003e" <nil>`+"\n" {
			t.Error(got)
		}
	}
}
