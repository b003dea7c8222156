package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/poolio/poolio/internal/testio"
)

// A hundred bodies of this size are ten times a budget of 1 MB.
const uploads, uploadSize = 100, 100_000

var noise = testio.Bytes(uploadSize + uploads)

func upload(i int) []byte { return noise[i : i+uploadSize] }

// crowded returns a rig whose upstream reads nothing until the gateway holds all the uploads at once.
func crowded(t *testing.T, p protocol) *rig {
	var g atomic.Pointer[rig]
	var arrived atomic.Int64
	all := make(chan struct{})
	g.Store(newRig(t, p, func(w http.ResponseWriter, r *http.Request) {
		if arrived.Add(1) == uploads {
			if used := g.Load().spool.Pool.Stats().InUse; used > 1_000_000 {
				t.Errorf("%d bytes are in use", used)
			}
			close(all)
		}
		select {
		case <-all:
			digest(w, r)
		case <-t.Context().Done():
		}
	}, "-budget", "1000000"))
	return g.Load()
}

func TestHundredUploadsWithTenTimesTheBudget(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		if testing.Short() && p == (protocol{1, true}) {
			t.Skip("a hundred handshakes are slow")
		}
		g := crowded(t, p)
		var all sync.WaitGroup
		for i := range uploads {
			all.Go(func() {
				size := []int{uploadSize, -1}[i%2]
				expect(t, g.post(t, bytes.NewReader(upload(i)), size), digestOf(upload(i)))
			})
		}
		all.Wait()
	})
}

func TestHundredUploadsFromCurl(t *testing.T) {
	for _, p := range []protocol{{1, false}, {2, true}} {
		t.Run(fmt.Sprint("HTTP", p.major), func(t *testing.T) {
			g, dir := crowded(t, p), t.TempDir()
			for i := range uploads {
				if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), upload(i), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			args := []string{"-q", "--parallel", "--parallel-max", "100"}
			if p.major == 1 {
				args = append(args, "--parallel-immediate")
			}
			for i := range uploads {
				args = append(args, "-sS", "--noproxy", "*", "--insecure", []string{1: "--http1.1", 2: "--http2"}[p.major],
					"-T", fmt.Sprint(i), "-o", fmt.Sprint(i, ".reply"), "-w", "%{http_code},%{http_version} ", g.url(), "--next")
			}
			curl := testio.Command(t, "curl", "curl", args[:len(args)-1]...)
			curl.Dir = dir
			out, err := curl.CombinedOutput()
			if err != nil || strings.Count(string(out), fmt.Sprint("200,", p.major)) != uploads {
				t.Fatalf("%v: %s", err, out)
			}
			for i := range uploads {
				reply, _ := os.ReadFile(filepath.Join(dir, fmt.Sprint(i, ".reply")))
				expect(t, "200 "+string(reply), digestOf(upload(i)))
			}
		})
	}
}

func TestBadUploadNeverReachesTheUpstream(t *testing.T) {
	const tooLarge, cut = "413 the body is past the limit of 1000 bytes", "400 the upload was cut short"
	const chunked = "Transfer-Encoding: chunked\r\n\r\n"
	eachProtocol(t, func(t *testing.T, p protocol) {
		g := newRig(t, p, digest, "-max-body", "1000", "-memory", "100")
		part := strings.Repeat("x", 0x200)
		if p.major == 1 {
			expect(t, g.postByHand(t, "Content-Length: 1001\r\nExpect: 100-continue\r\n\r\n", false), tooLarge)
			expect(t, g.postByHand(t, chunked+"400\r\n"+part+part+"\r\n0\r\n\r\n", false), tooLarge)
			expect(t, g.postByHand(t, "Content-Length: 1000\r\n\r\n"+part, true), cut)
			expect(t, g.postByHand(t, chunked+"200\r\n"+part+"\r\n", true), cut)
		} else {
			expect(t, g.post(t, bytes.NewReader(noise[:1001]), 1001), tooLarge)
			expect(t, g.post(t, bytes.NewReader(noise[:1001]), -1), tooLarge)
		}
		await(t, "the refusals to end", func() bool { return g.active.Load() == 0 })
		reached := testio.ReaderFunc(func([]byte) (int, error) {
			await(t, "the upload to begin", func() bool { return g.active.Load() > 0 })
			return 0, io.EOF
		})
		g.post(t, io.MultiReader(strings.NewReader(part), reached, iotest.ErrReader(testio.ErrBroken)), -1)
		await(t, "the cut upload to end", func() bool { return g.active.Load() == 0 })
		for _, size := range []int{0, 100, 1000} {
			expect(t, g.post(t, bytes.NewReader(noise[:size]), size), digestOf(noise[:size]))
		}
		if n := g.seen.Load(); n != 3 {
			t.Errorf("the upstream saw %d requests, and 3 were sound", n)
		}
	})
}

func TestSilentClientIsTimedOut(t *testing.T) {
	// Without TLS, whose handshake the timeout bounds too.
	const want = "408 the upload took more than 50ms"
	g := newRig(t, protocol{major: 1}, digest, "-read-timeout", "50ms")
	expect(t, g.postByHand(t, "Content-Length: 2\r\n\r\nx", false), want)
}

func TestSilentUpstreamIsTimedOut(t *testing.T) {
	upstream := func(_ http.ResponseWriter, r *http.Request) {
		if r.ContentLength > 0 {
			<-t.Context().Done()
		}
	}
	g := newRig(t, protocol{major: 1}, upstream, "-timeout", "200ms")
	// With a connection at hand, the time cannot be up before the upstream has been reached.
	await(t, "a connection", func() bool { return g.post(t, nil, 0) == "200 " })
	expect(t, g.post(t, strings.NewReader("x"), 1), "504 the upstream did not answer in time")
}

// failDials makes the gateway's dials fail where fails says so, counting from 1.
func (g *rig) failDials(fails func(dial int64) bool) *atomic.Int64 {
	var dials atomic.Int64
	g.transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if fails(dials.Add(1)) {
			return nil, &net.OpError{Op: "dial", Net: network, Err: syscall.ECONNREFUSED}
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return &dials
}

func TestUnreachedUpstreamIsTriedAgain(t *testing.T) {
	for _, body := range [][]byte{nil, noise} {
		for failures, want := range map[int64]string{2: digestOf(body), 3: "502 the upstream could not be reached"} {
			g := newRig(t, protocol{major: 1}, digest, "-tries", "3", "-memory", "5000")
			dials := g.failDials(func(dial int64) bool { return dial <= failures })
			expect(t, g.post(t, bytes.NewReader(body), len(body)), want)
			if dials.Load() != 3 {
				t.Errorf("%d dials after %d failures", dials.Load(), failures)
			}
		}
	}
}

func TestReachedUpstreamIsNotTriedAgain(t *testing.T) {
	for want, upstream := range map[string]http.HandlerFunc{
		"502 the upstream gave no valid answer": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"503 busy":                              func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "busy", http.StatusServiceUnavailable) },
	} {
		g := newRig(t, protocol{major: 1}, upstream)
		expect(t, g.post(t, strings.NewReader("x"), 1), want)
		if n := g.seen.Load(); n != 1 {
			t.Errorf("%s: the upstream saw it %d times", want, n)
		}
	}
}

func TestTrailersPass(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		g := newRig(t, p, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, "%s %s", body, r.Trailer.Get("Sum"))
		})
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, g.url(), strings.NewReader("body"))
		req.ContentLength, req.Trailer = -1, http.Header{"Sum": {"42"}}
		expect(t, g.do(req), "200 body 42")
	})
}

func TestDiskErrorsAreNamedWithoutTheirPaths(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("these are the errors of Unix")
	}
	for errno, status := range map[syscall.Errno]int{syscall.ENOSPC: 507, syscall.EDQUOT: 507, syscall.EFBIG: 507, syscall.EIO: 500} {
		got := uploadRefusal(fmt.Errorf("spool: %w", &fs.PathError{Op: "write", Path: "/private", Err: errno}), config{})
		if got.status != status || strings.Contains(got.cause, "private") {
			t.Errorf("%v: %v", errno, got)
		}
	}
	g := newRig(t, protocol{major: 2}, digest, "-memory", "10")
	if err := os.Remove(g.spool.Dir); err != nil {
		t.Fatal(err)
	}
	expect(t, g.post(t, bytes.NewReader(noise), -1), "500 the gateway cannot store the body: no such file or directory\n")
}

func TestBadFlagsAreNamed(t *testing.T) {
	for _, args := range [][]string{
		{"-upstream", ""}, {"-upstream", "localhost:80"}, {"-budget", "0"}, {"-memory", "-1"}, {"-max-body", "0"}, {"-tries", "0"},
		{"-pause", "-1s"}, {"-timeout", "0"}, {"-read-timeout", "0"}, {"-key", "k"}, {"-dir", filepath.Join(t.TempDir(), "missing")},
	} {
		c := configOf(t, append([]string{"-upstream", "http://upstream.invalid"}, args...)...)
		if _, err := c.check(); err == nil || !strings.Contains(err.Error(), args[0]) {
			t.Errorf("%q: %v", args, err)
		}
	}
}

func TestProgram(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(digest))
	defer upstream.Close()
	address, _ := testio.Serve(t, "-upstream", upstream.URL, "-budget", "10000", "-dir", t.TempDir())
	g := &rig{protocol: protocol{major: 1}, address: address, client: upstream.Client()}
	expect(t, g.post(t, bytes.NewReader(noise), -1), digestOf(noise))
}
