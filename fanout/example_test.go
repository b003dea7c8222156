package fanout_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
)

// events serves a hub's messages as server-sent events.
func events(hub *fanout.Hub) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		sub := hub.Subscribe(fanout.Disconnect)
		defer context.AfterFunc(r.Context(), func() { _ = sub.Close() })() // the client has gone
		if _, err := sub.WriteTo(w); err != nil {
			panic(http.ErrAbortHandler) // so that the client does not see a clean end
		}
	}
}

func ExampleHub() {
	hub := fanout.New(fanout.Config{MaxLag: 1 << 20})
	server := httptest.NewServer(events(hub))
	defer server.Close()
	resp, err := http.Get(server.URL)
	if err != nil {
		log.Print(err)
		return
	}
	defer func() { _ = resp.Body.Close() }()

	fmt.Fprintf(hub, "data: %d\n\n", 42) // each Write is one message
	_ = hub.Close()
	_, _ = io.Copy(os.Stdout, resp.Body)
	// Output: data: 42
}

func ExampleHub_PublishKey() {
	hub := fanout.New(fanout.Config{})
	header, key := poolio.ViewOf([]byte("header, ")), poolio.ViewOf([]byte("key, "))
	defer header.Release()
	defer key.Release()
	hub.SetHeader(header)
	for _, change := range []string{"old change, ", "new change\n"} {
		_ = hub.PublishKey(key)
		_, _ = io.WriteString(hub, change)
	}

	late := hub.Subscribe(fanout.Skip)
	_ = hub.Close()
	_, _ = late.WriteTo(os.Stdout)
	// Output: header, key, new change
}

func ExampleSubscription_Next() {
	hub := fanout.New(fanout.Config{})
	sub := hub.Subscribe(fanout.Wait)
	go func() {
		_, _ = io.WriteString(hub, "one")
		_, _ = io.WriteString(hub, "two")
		_ = hub.Close()
	}()
	for {
		msg, err := sub.Next(context.Background())
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Println(msg)
		msg.Release()
	}
	// Output:
	// one
	// two
	// EOF
}
