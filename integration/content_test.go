package integration_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

// pipeClient returns a client of handler. Pipes join them, so a client that hangs up always breaks off a write.
func pipeClient(t *testing.T, handler http.Handler) *http.Client {
	conns, server := make(testio.ConnQueue), &http.Server{Handler: handler}
	go func() { _ = server.Serve(conns) }()
	t.Cleanup(func() {
		synctest.Wait()
		_ = server.Close()
		synctest.Wait()
	})
	dial := func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		conns <- far
		return near, nil
	}
	return &http.Client{Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
}

func TestRangesAreOfOneVersionWhileTheFileIsReplaced(t *testing.T) {
	const size, clients, rounds = 200_000, 4, 12
	ranges := [][2]int{{0, 99}, {60_000, 140_000}, {150_000, size - 1}}
	data := testio.Bytes(size + clients*rounds) // version v begins at byte v
	synctest.Test(t, func(t *testing.T) {
		pool := pooliotest.NewPool(t)
		var file cachedFile
		defer file.set(poolio.View{}, "")
		replace := func(version int) {
			body, err := poolio.ReadView(struct{ io.Reader }{bytes.NewReader(data[version:][:size])}, poolio.WithPool(pool))
			if err != nil {
				t.Error(err)
				return
			}
			defer body.Release()
			file.set(body, fmt.Sprintf(`"%d"`, version))
		}
		replace(0)
		client := pipeClient(t, &file)

		// fetch replaces the file once the reply has begun, and hangs up after some of its parts.
		fetch := func(next, parts int) error {
			request, _ := http.NewRequest("GET", "http://localhost/file", nil)
			request.Header.Set("Range", "bytes=0-99,60000-140000,150000-")
			reply, err := client.Do(request)
			if err != nil {
				return err
			}
			defer func() { _ = reply.Body.Close() }()
			replace(next)
			version, err := strconv.Atoi(strings.Trim(reply.Header.Get("ETag"), `"`))
			if err != nil || reply.StatusCode != http.StatusPartialContent {
				return fmt.Errorf("%s with %v", reply.Status, reply.Header)
			}
			_, params, _ := mime.ParseMediaType(reply.Header.Get("Content-Type"))
			body := multipart.NewReader(reply.Body, params["boundary"])
			for _, r := range ranges[:parts] {
				part, err := body.NextPart()
				if err != nil {
					return err
				}
				got, err := io.ReadAll(part)
				if err != nil {
					return err
				}
				if !bytes.Equal(got, data[version:][r[0]:r[1]+1]) {
					return fmt.Errorf("range %v is not that of version %d", r, version)
				}
			}
			return nil
		}
		var group sync.WaitGroup
		for c := range clients {
			group.Go(func() {
				for i := range rounds {
					if err := fetch(c*rounds+i+1, i%(len(ranges)+1)); err != nil {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()
	})
}
