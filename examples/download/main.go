// Download fetches a list of URLs, ten at a time, into pooled memory, and prints the SHA-256 and the
// size of each, in the list's order.
//
//	go run ./examples/download [flags] [LIST]
//
// LIST has a URL on each line; with none, or with "-", the standard input does. A download that fails
// is reported and the others go on. The exit status is 1 if any failed, and 2 if the list cannot be
// read.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/httpbuf"
)

const atOnce = 10

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	flags := flag.NewFlagSet("download [flags] [LIST]", flag.ContinueOnError)
	flags.SetOutput(stderr)
	limit := flags.Int64("limit", 256<<20, "the largest download, in `bytes`")
	budget := flags.Int64("budget", 0, "the memory for all downloads, in `bytes`, for which they wait; 0 lets ten be in memory at once")
	timeout := flags.Duration("timeout", 10*time.Minute, "the longest that one download may take, with its wait for the budget")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	if *limit < 0 || *budget < 0 || *timeout <= 0 {
		fmt.Fprintln(stderr, "download: -limit and -budget cannot be negative, and -timeout must be more than zero")
		return 2
	}
	urls, err := readList(flags.Args(), stdin)
	if err != nil {
		fmt.Fprintln(stderr, "download:", err)
		return 2
	}

	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = atOnce
	defer transport.CloseIdleConnections()
	pool := poolio.NewPool(poolio.PoolConfig{Budget: *budget})
	f := fetcher{&http.Client{Transport: transport}, pool, *limit, *timeout}
	for i, done := range f.fetchAll(urls) {
		r := <-done
		if r.err == nil {
			_, r.err = fmt.Fprintf(stdout, "%x  %d  %s\n", r.sum, r.size, urls[i])
		}
		if r.err != nil {
			fmt.Fprintf(stderr, "download: %q: %v\n", urls[i], r.err)
			status = 1
		}
	}
	return status
}

type fetcher struct {
	client  *http.Client
	pool    *poolio.Pool
	limit   int64
	timeout time.Duration
}

// A result has no pooled memory. If it did, one that waits to be printed could hold the budget that an
// earlier download waits for.
type result struct {
	sum  []byte
	size int
	err  error
}

// fetchAll starts the downloads, and returns where the result of each will come.
func (f fetcher) fetchAll(urls []string) []chan result {
	results, queue := make([]chan result, len(urls)), make(chan int, len(urls))
	for i := range urls {
		results[i] = make(chan result, 1)
		queue <- i
	}
	close(queue)
	for range atOnce {
		go func() {
			for i := range queue {
				results[i] <- f.fetch(urls[i])
			}
		}()
	}
	return results
}

func (f fetcher) fetch(address string) result {
	ctx, cancel := context.WithTimeout(context.Background(), f.timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	var resp *http.Response
	if err == nil {
		resp, err = f.client.Do(req)
	}
	if wrapped := new(url.Error); errors.As(err, &wrapped) {
		return result{err: wrapped.Err} // without the URL, which the report has
	} else if err != nil {
		return result{err: err}
	}
	if resp.StatusCode/100 != 2 || resp.StatusCode == http.StatusPartialContent {
		_ = resp.Body.Close()
		return result{err: fmt.Errorf("the server answered %q", resp.Status)}
	}
	body, err := httpbuf.ReadResponseBody(resp, f.limit, poolio.WithPool(f.pool), poolio.WithWait(ctx))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return result{err: fmt.Errorf("the download was cut short: %w", err)}
	} else if err != nil {
		return result{err: err}
	}
	defer body.Release() // the next download reuses the blocks
	hash := sha256.New()
	_, _ = body.WriteTo(hash) // a hash never fails
	return result{sum: hash.Sum(nil), size: body.Len()}
}
