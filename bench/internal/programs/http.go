package programs

import (
	"bufio"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/internal/testio"
)

func jsonAPIs() []Program {
	sides := []Side{side("poolio", "examples/jsonapi"), side("`encoding/json`", "bench/twins/api")}
	return []Program{
		{"A2", "JSON API", "16 clients over TLS send 20 KB of JSON, and get 100 records back", true, sides, func(s *stage) job { return jsonAPI(s, sides[0], true) }},
		{"A2", "JSON API", "The same without TLS", false, sides, func(s *stage) job { return jsonAPI(s, sides[0], false) }},
	}
}

func jsonAPI(s *stage, example Side, withTLS bool) (j job) {
	var secure *tls.Config
	if withTLS {
		j.flags, secure = s.certificate()
	}
	// poster's client costs little. It gives each reply to use.
	poster := func(address string, body []byte) func(use func(io.Reader)) {
		request := fmt.Appendf(nil, "POST /records HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
		conn := s.dial(address, secure)
		in := bufio.NewReader(conn)
		return func(use func(io.Reader)) {
			must(conn.Write(request))
			resp := must(http.ReadResponse(in, nil)) //nolint:bodyclose // it is, below
			use(resp.Body)
			must(0, resp.Body.Close())
		}
	}
	var page struct{ Records []json.RawMessage }
	var body, want []byte
	j.connect = func(address string) func(int) measure.Samples {
		var posts [16]func(func(io.Reader))
		var replies [16]bufio.Reader
		for i := range posts {
			posts[i] = poster(address, body)
		}
		return func(int) measure.Samples {
			return requests(len(posts), s.scaled(150), func(i int) {
				posts[i](func(reply io.Reader) {
					replies[i].Reset(reply)
					expect(&replies[i], want)
				})
			})
		}
	}
	first := s.start(s.command(example, j, false)).address
	poster(first, []byte("[]"))(func(reply io.Reader) { must(0, json.NewDecoder(reply).Decode(&page)) })
	body = must(json.Marshal(page.Records[:56]))
	poster(first, body)(func(reply io.Reader) { want = must(io.ReadAll(reply)) })
	j.rivalFlags = []string{"-page", s.write("page.json", want)}
	return j
}

func gateways() []Program {
	sides := []Side{side("poolio", "examples/gateway"), side("`make`, or a file", "bench/twins/gateway"), side("`io.ReadAll`", "bench/twins/gateway", "-readall")}
	return []Program{
		{"A3", "Gateway", "16 clients upload 1 KB to 8 MB over TLS and HTTP/1.1", true, sides, func(s *stage) job { return gateway(s, false) }},
		{"A3", "Gateway", "The same over HTTP/2", false, sides[:2], func(s *stage) job { return gateway(s, true) }},
	}
}

func gateway(s *stage, http2 bool) job {
	flags, secure := s.certificate()
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, digest(r.Body)) }))
	context.AfterFunc(s.ctx, upstream.Close)
	const clients = 16
	sizes := mixedSizes(clients*s.scaled(13), 1000, s.scaled(8e6))
	digests := make([]string, len(sizes))
	for i, size := range sizes {
		digests[i] = digest(body(size))
	}
	return job{flags: append(flags, "-upstream", upstream.URL), connect: func(address string) func(int) measure.Samples {
		var each [clients]*http.Client
		for i := range each {
			each[i] = s.client(secure, http2)
		}
		var taken atomic.Int64
		return func(int) measure.Samples {
			return requests(clients, len(sizes)/clients, func(client int) {
				i := int(taken.Add(1)) % len(sizes)
				req := must(http.NewRequestWithContext(s.ctx, http.MethodPost, "https://"+address, body(sizes[i])))
				req.ContentLength = int64(sizes[i])
				mustEqual(reply(each[client].Do(req)), digests[i])
			})
		}
	}}
}

func downloaders() []Program {
	const twin = "bench/twins/download"
	sides := []Side{
		side("poolio", "examples/download"), side("`make`", twin), side("`io.ReadAll`", twin, "-way", "readall"), side("No body held", twin, "-way", "stream"),
	}
	return []Program{
		{"A4", "Downloader", "50 files of 10 KB to 30 MB over TLS, on a budget of 50 MB", true, sides, func(s *stage) job { return download(s, false) }},
		{"A4", "Downloader", "The same over HTTP/2", false, sides[:2], func(s *stage) job { return download(s, true) }},
	}
}

func download(s *stage, http2 bool) job {
	flags, secure := s.certificate()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", r.URL.Path[1:])
		_, _ = io.Copy(w, body(must(strconv.Atoi(r.URL.Path[1:])))) // the checksum shows a failure
	}))
	server.TLS, server.EnableHTTP2 = secure, http2
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // a command may end during a spare connection's handshake
	server.StartTLS()
	context.AfterFunc(s.ctx, server.Close)
	var urls, want strings.Builder
	for _, size := range mixedSizes(50, 10_000, s.scaled(30e6)) {
		hash := sha256.New()
		must(io.Copy(hash, body(size)))
		fmt.Fprintf(&urls, "%s/%d\n", server.URL, size)
		fmt.Fprintf(&want, "%x  %d  %s/%[2]d\n", hash.Sum(nil), size, server.URL)
	}
	return job{
		flags: []string{"-budget", "50000000", s.write("urls", []byte(urls.String()))},
		env:   []string{"SSL_CERT_FILE=" + flags[1], "SSL_CERT_DIR=" + flags[1] + ".none"}, want: want.String(),
	}
}

func (s *stage) client(secure *tls.Config, http2 bool) *http.Client {
	t := &http.Transport{TLSClientConfig: secure.Clone(), Protocols: new(http.Protocols)}
	t.Protocols.SetHTTP1(!http2)
	t.Protocols.SetHTTP2(http2)
	context.AfterFunc(s.ctx, t.CloseIdleConnections)
	return &http.Client{Transport: t}
}

func reply(resp *http.Response, err error) string {
	must(0, err)
	text := must(io.ReadAll(resp.Body))
	return must(string(text), resp.Body.Close())
}

// mixedSizes are spread evenly on a logarithmic scale, in a fixed, shuffled order.
func mixedSizes(n, least, most int) (sizes []int) {
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
		sizes = append(sizes, int(float64(least)*math.Pow(float64(most)/float64(least), float64(i)/float64(n-1))))
	}
	return sizes
}

var noise = sync.OnceValue(func() []byte { return testio.Bytes(1_000_003) })

type endless struct{}

func (endless) ReadAt(p []byte, offset int64) (n int, _ error) {
	for noise := noise(); n < len(p); {
		n += copy(p[n:], noise[(offset+int64(n))%int64(len(noise)):])
	}
	return n, nil
}

// body returns random bytes that repeat, so that any number take no memory.
func body(size int) io.Reader { return io.NewSectionReader(endless{}, 0, int64(size)) }

func digest(r io.Reader) string {
	sum := crc32.NewIEEE()
	n, err := io.Copy(sum, r)
	return fmt.Sprint(n, sum.Sum32(), err)
}
