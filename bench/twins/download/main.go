// Download is examples/download on the standard library, for replies that declare their length.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"
)

const atOnce, limit = 10, 256 << 20

func main() {
	size := flag.Int64("budget", atOnce*limit, "the bytes for all downloads")
	way := flag.String("way", "make", "how to hold a body: make, readall, or stream to hold none")
	flag.Parse()
	list, err := os.ReadFile(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	urls := strings.Fields(string(list))
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = atOnce
	f := fetcher{&http.Client{Transport: transport}, newBudget(*size), min(*size, limit), *way}
	lines, queue := make([]chan string, len(urls)), make(chan int, len(urls))
	for i := range urls {
		lines[i] = make(chan string, 1)
		queue <- i
	}
	close(queue)
	for range atOnce {
		go func() {
			for i := range queue {
				sum, n, err := f.fetch(urls[i])
				if err != nil {
					log.Fatal(err)
				}
				lines[i] <- fmt.Sprintf("%x  %d  %s\n", sum, n, urls[i])
			}
		}()
	}
	for _, line := range lines {
		fmt.Print(<-line)
	}
}

type fetcher struct {
	client *http.Client
	budget *budget
	limit  int64
	way    string
}

func (f fetcher) fetch(url string) (sum []byte, size int64, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Minute)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, 0, err
	}
	resp, err := f.client.Do(req)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = resp.Body.Close() }()
	size = resp.ContentLength
	if resp.StatusCode != http.StatusOK || size < 0 || size > f.limit {
		return nil, 0, fmt.Errorf("%s answered %s with a length of %d", url, resp.Status, size)
	}
	hash := sha256.New()
	if f.way == "stream" {
		_, err = io.Copy(hash, resp.Body)
		return hash.Sum(nil), size, err
	}
	f.budget.take(size)
	defer f.budget.give(size)
	var body []byte
	if f.way == "readall" {
		body, err = io.ReadAll(resp.Body)
	} else {
		body = make([]byte, size)
		_, err = io.ReadFull(resp.Body, body)
	}
	hash.Write(body)
	return hash.Sum(nil), size, err
}

// A budget is a semaphore of bytes. Only the caller at the head of the line waits for room, so a large one is
// not starved.
type budget struct {
	line sync.Mutex
	room *sync.Cond
	free int64
}

func newBudget(size int64) *budget { return &budget{room: sync.NewCond(new(sync.Mutex)), free: size} }

func (b *budget) take(n int64) {
	b.line.Lock()
	defer b.line.Unlock()
	b.room.L.Lock()
	defer b.room.L.Unlock()
	for b.free < n {
		b.room.Wait()
	}
	b.free -= n
}

func (b *budget) give(n int64) {
	b.room.L.Lock()
	defer b.room.L.Unlock()
	b.free += n
	b.room.Signal()
}
