package main

import (
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

var file = testio.Bytes(300_000)

func serve(t *testing.T) (site string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/known":
			w.Header().Set("Content-Length", strconv.Itoa(len(file)))
		case "/cut":
			w.Header().Set("Content-Length", strconv.Itoa(len(file)+1))
		case "/cut-chunked":
			defer panic(http.ErrAbortHandler)
		case "/large":
			_, _ = w.Write(file)
		case "/gzip":
			w.Header().Set("Content-Encoding", "gzip")
			z := gzip.NewWriter(w)
			_, _ = z.Write(file)
			_ = z.Close()
			return
		case "/part":
			w.WriteHeader(http.StatusPartialContent)
		case "/missing":
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = w.Write(file)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func download(list string, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(args, strings.NewReader(list), &out, &errs)
	return status, out.String(), errs.String()
}

func linesFor(urls ...string) (lines string) {
	for _, url := range urls {
		lines += fmt.Sprintf("%x  %d  %s\n", sha256.Sum256(file), len(file), url)
	}
	return lines
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	site := serve(t)
	urls := []string{site + "/known", site + "/chunked", site + "/gzip"}
	plain := strings.Join(urls, "\n")
	for name, list := range map[string]string{
		"plain":   plain + "\n",
		"Windows": "\ufeff" + strings.Join(urls, " \r\n\r\n# a comment\r\n\t"),
		"old Mac": strings.Join(urls, "\r"),
		"UTF-16":  "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
	} {
		if status, stdout, stderr := download("", testio.Path(t, []byte(list))); status != 0 || stdout != linesFor(urls...) {
			t.Errorf("%s: status %d\n%s%s", name, status, stdout, stderr)
		}
	}
	if status, stdout, stderr := download(""); status != 0 || stdout+stderr != "" {
		t.Errorf("an empty list: status %d\n%s%s", status, stdout, stderr)
	}
	for _, args := range [][]string{{t.TempDir()}, {testio.Path(t, []byte("h\x00t\x00"))}, {"a", "b"}, {"-fast"}, {"-limit", "-1"}, {"-budget", "-1"}} {
		if status, _, stderr := download("", args...); status != 2 || stderr == "" {
			t.Errorf("%q: status %d, %s", args, status, stderr)
		}
	}
}

func TestFailureIsReportedAndTheOthersGoOn(t *testing.T) {
	site := serve(t)
	for url, cause := range map[string]string{
		site + "/cut": "cut short", site + "/cut-chunked": "cut short", site + "/large": "limit of 400000",
		site + "/missing": "404", site + "/part": "206", "no-scheme": "unsupported protocol", site + "/%zz": "invalid URL escape",
	} {
		status, stdout, stderr := download(site+"/a\n"+url+"\n"+site+"/b", "-limit", "400000")
		if status != 1 || stdout != linesFor(site+"/a", site+"/b") || !strings.Contains(stderr, url) || !strings.Contains(stderr, cause) {
			t.Errorf("%s: status %d\n%s%s", url, status, stdout, stderr)
		}
	}
}

func TestTenAtATime(t *testing.T) {
	var active, seen atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		defer active.Add(-1)
		if active.Add(1) > atOnce {
			t.Error("more than ten at once")
		}
		// The first ten wait for each other.
		for seen.Add(1); seen.Load() < atOnce && t.Context().Err() == nil; {
			time.Sleep(time.Millisecond)
		}
	}))
	t.Cleanup(server.Close)
	if status, stdout, stderr := download(strings.Repeat(server.URL+"\n", 40), "-timeout", "10s"); status != 0 || strings.Count(stdout, "  0  ") != 40 {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
}

func TestDownloadsWaitForTheBudget(t *testing.T) {
	site := serve(t)
	var urls []string
	for range 4 {
		urls = append(urls, site+"/known", site+"/chunked", site+"/gzip")
	}
	status, stdout, stderr := download(site+"/large\n"+strings.Join(urls, "\n"), "-budget", "400000", "-timeout", "1m")
	if status != 1 || stdout != linesFor(urls...) || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, "budget") {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
}

func TestFirstInTheListMayGetTheBudgetLast(t *testing.T) {
	pool := poolio.NewPool(poolio.PoolConfig{Budget: 400_000, Checked: true})
	othersDone := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/first" {
			<-othersDone
		}
		_, _ = w.Write(file)
	}))
	t.Cleanup(server.Close)
	f := fetcher{server.Client(), pool, 1 << 20, time.Minute}
	results := f.fetchAll([]string{server.URL + "/first", server.URL, server.URL, server.URL})
	for _, i := range []int{1, 2, 3, 0} {
		if i == 0 {
			close(othersDone)
		}
		if r := <-results[i]; r.err != nil || r.size != len(file) {
			t.Errorf("download %d: %d bytes, %v", i, r.size, r.err)
		}
	}
	if err := pool.Check(); err != nil {
		t.Error(err)
	}
}
