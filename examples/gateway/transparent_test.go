package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

func dialRaw(t *testing.T, address, request string) (*net.TCPConn, *bufio.Reader) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
	_, _ = io.WriteString(conn, request)
	return conn.(*net.TCPConn), bufio.NewReader(conn)
}

// outcomeOf describes all the replies to a request, but for their framing.
func outcomeOf(t *testing.T, address, request string) (all string) {
	_, in := dialRaw(t, address, request)
	for {
		reply, err := http.ReadResponse(in, &http.Request{Method: strings.Fields(request)[0]}) //nolint:bodyclose // textOf closes it
		if err != nil {
			return all + err.Error()
		}
		text := textOf(reply)
		reply.Header.Del("Trailer")
		if all += fmt.Sprintln(reply.Header, text, reply.Trailer); reply.StatusCode >= 200 {
			return all
		}
	}
}

// mirror answers with what it was sent, in the way that the header Answer asks for.
func mirror(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	for _, name := range []string{"X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "Content-Length"} {
		r.Header.Del(name)
	}
	header := w.Header()
	header["Content-Type"], header["Date"] = nil, nil
	header["Set-Cookie"] = []string{"a=1", "b=2"}
	switch r.Header.Get("Answer") {
	case "early hints":
		header.Set("Link", "</a.css>")
		w.WriteHeader(http.StatusEarlyHints)
	case "trailers":
		header.Set("Trailer", "Sum")
		defer header.Set("Sum", "1")
		defer header.Set(http.TrailerPrefix+"Unannounced", "2")
	case "redirect":
		header.Set("Location", "/elsewhere")
		w.WriteHeader(http.StatusFound)
	case "gzip":
		header.Set("Content-Encoding", "gzip")
	}
	fmt.Fprintf(w, "<html>%s %s %s %v %q %v", r.Method, r.Host, r.RequestURI, r.Header, body, r.Trailer)
}

func TestClientAndUpstreamSeeWhatTheyWouldWithNoGateway(t *testing.T) {
	g := newRig(t, protocol{major: 1}, mirror)
	var requests []string
	for _, target := range []string{
		"/", "/?", "/?ids=1;2&b=1&a=2", "/?discount=50%&x=%zz", "/a%2Fb/%7e", "/a|b{c}^", "/é?é", "//a//b", "/a/../b/./", "/a;b=c",
		"/?" + strings.Repeat("b&a&", 6000),
	} {
		requests = append(requests, "GET "+target+" HTTP/1.1\r\nHost: shop.example\r\n\r\n")
	}
	for _, rest := range []string{
		"Answer: early hints\r\n\r\n", "Answer: trailers\r\nTE: trailers\r\n\r\n", "Answer: redirect\r\n\r\n", "Answer: gzip\r\n\r\n",
		"User-Agent: é\r\nAccept-Encoding: br\r\nCookie: a=1\r\nCookie: b=2\r\nEmpty:\r\n\r\n", "Content-Length: 2\r\n\r\nab",
		"Transfer-Encoding: chunked\r\nTrailer: Sum\r\n\r\n0\r\nSum: 0\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\nSum: 1\r\n\r\n",
	} {
		for _, method := range []string{"GET", "HEAD", "POST", "PURGE"} {
			requests = append(requests, method+" / HTTP/1.1\r\nHost: shop.example\r\n"+rest)
		}
	}
	for _, request := range requests {
		if got, want := outcomeOf(t, g.address, request), outcomeOf(t, g.behind, request); got != want {
			t.Errorf("%.100q:\n got %.400s\nwant %.400s", request, got, want)
		}
	}
}

func TestEscapedSlashStaysEscaped(t *testing.T) {
	g := newRig(t, protocol{major: 1}, mirror)
	for target, want := range map[string]string{"//a%2Fb|c": " //a%2Fb%7Cc ", "http://shop.example/a%2Fb|c?d": " /a%2Fb|c?d "} {
		if got := outcomeOf(t, g.address, "GET "+target+" HTTP/1.1\r\nHost: shop.example\r\n\r\n"); !strings.Contains(got, want) {
			t.Errorf("%s: %s", target, got)
		}
	}
}

func TestUpstreamIsToldWhoTheClientIs(t *testing.T) {
	g := newRig(t, protocol{major: 1}, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "to ", r.Host, " from ", r.Header["X-Forwarded-For"], r.Header["X-Forwarded-Host"], r.Header["Forwarded"])
	}, "-host", "inner.example")
	got := outcomeOf(t, g.address, "GET / HTTP/1.1\r\nHost: shop.example\r\nX-Forwarded-For: a lie\r\nForwarded: for=a-lie\r\n\r\n")
	if !strings.Contains(got, "to inner.example from [127.0.0.1] [shop.example] []") {
		t.Error(got)
	}
}

func TestRefusalDoesNotWaitForTheRestOfTheBody(t *testing.T) {
	g := newRig(t, protocol{major: 1}, digest, "-max-body", "1000")
	expect(t, g.postByHand(t, "Content-Length: 100000\r\n\r\nsome", false), "413")
}

func TestUpstreamMaySpeakOnlyCleartextHTTP2(t *testing.T) {
	eachProtocol(t, func(t *testing.T, p protocol) {
		g := newRigBefore(t, p, 2, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Trailer", "Sum")
			defer w.Header().Set("Sum", "1")
			digest(w, r)
		})
		for range 2 {
			req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, g.url(), strings.NewReader(string(noise)))
			reply, err := g.client.Do(req) //nolint:bodyclose // textOf closes it
			if err != nil {
				t.Fatal(err)
			}
			expect(t, textOf(reply)+reply.Trailer.Get("Sum"), digestOf(noise)+"1")
		}
		if n := g.seen.Load(); n != 2 {
			t.Errorf("the upstream saw %d requests", n)
		}
	})
}

const shortTimeout = 500 * time.Millisecond

func TestReplyFlowsAsItComesAndEndsOnlyWhenIdle(t *testing.T) {
	t.Parallel()
	next := make(chan bool)
	g := newRig(t, protocol{major: 1}, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "1000")
		for {
			_, _ = io.WriteString(w, "x")
			_ = http.NewResponseController(w).Flush()
			select {
			case <-next:
			case <-r.Context().Done():
				return
			}
		}
	}, "-timeout", shortTimeout.String())
	_, in := dialRaw(t, g.address, "GET / HTTP/1.1\r\nHost: a\r\n\r\n")
	reply, err := http.ReadResponse(in, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reply.Body.Close() }()
	for start := time.Now(); time.Since(start) < 2*shortTimeout; next <- true {
		time.Sleep(10 * time.Millisecond)
		if _, err := reply.Body.Read(make([]byte, 1)); err != nil {
			t.Fatal(time.Since(start), err)
		}
	}
	if _, err := io.ReadAll(reply.Body); err != io.ErrUnexpectedEOF {
		t.Errorf("an idle reply ended with %v", err)
	}
}

func TestTunnelLosesNothingAndEndsOnlyWhenIdle(t *testing.T) {
	t.Parallel()
	g := newRig(t, protocol{major: 1}, func(w http.ResponseWriter, _ *http.Request) {
		conn, in, _ := http.NewResponseController(w).Hijack()
		defer func() { _ = conn.Close() }()
		_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\n")
		_, _ = io.Copy(conn, in.Reader)
		_, _ = io.WriteString(conn, "goodbye")
	}, "-timeout", shortTimeout.String())
	open := func() (*net.TCPConn, *bufio.Reader) {
		conn, in := dialRaw(t, g.address, "GET / HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\nearly\n")
		if reply, err := http.ReadResponse(in, nil); err != nil || reply.StatusCode != http.StatusSwitchingProtocols { //nolint:bodyclose // it has none
			t.Fatal(reply, err)
		}
		line, _ := in.ReadString('\n')
		expect(t, line, "early\n")
		return conn, in
	}
	_, idle := open()
	busy, in := open()
	for start := time.Now(); time.Since(start) < 2*shortTimeout; time.Sleep(10 * time.Millisecond) {
		_, _ = io.WriteString(busy, "ping\n")
		if _, err := in.ReadString('\n'); err != nil {
			t.Fatal(time.Since(start), err)
		}
	}
	_ = busy.CloseWrite()
	last, _ := io.ReadAll(in)
	expect(t, string(last), "goodbye")
	if _, err := io.ReadAll(idle); err != nil {
		t.Errorf("an idle tunnel ended with %v", err)
	}
}
