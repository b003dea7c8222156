package main

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"sync"

	"github.com/poolio/poolio/internal/testio"
)

var noise = sync.OnceValue(func() []byte { return testio.Bytes(1_000_003) })

// A body is random bytes that repeat, so that one of any size takes no memory.
type body struct {
	size   int64
	digest string
}

func newBody(size int64) body {
	b := body{size: size}
	b.digest = digestOf(b.open())
	return b
}

func (b body) open() io.Reader { return io.NewSectionReader(b, 0, b.size) }

func (body) ReadAt(p []byte, offset int64) (n int, _ error) {
	for noise := noise(); n < len(p); {
		n += copy(p[n:], noise[(offset+int64(n))%int64(len(noise)):])
	}
	return n, nil
}

func digestOf(r io.Reader) string {
	sum := crc32.NewIEEE()
	n, err := io.Copy(sum, r)
	return fmt.Sprint(n, sum.Sum32(), err)
}

// upstream reads every byte, and answers with their count and checksum.
func upstream(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, digestOf(r.Body)) }

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}

// load has each client send b so many times, and checks that it arrived whole.
func load(address string, b body, clients, requests int) error {
	errs := make([]error, clients)
	var all sync.WaitGroup
	for i := range errs {
		all.Go(func() {
			for n := 0; n < requests && errs[i] == nil; n++ {
				errs[i] = post(address, b)
			}
		})
	}
	all.Wait()
	return errors.Join(errs...)
}

func post(address string, b body) error {
	req, err := http.NewRequest(http.MethodPost, "http://"+address, b.open())
	if err != nil {
		return err
	}
	req.ContentLength = b.size
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	reply, err := io.ReadAll(resp.Body)
	if err == nil && string(reply) != b.digest {
		err = fmt.Errorf("the reply is %s, %q, and not %q", resp.Status, reply, b.digest)
	}
	return err
}
