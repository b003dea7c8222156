package sse_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/poolio/poolio/sse"
)

func ExampleServer() {
	events := sse.New(sse.Config{})
	mux := http.NewServeMux()
	mux.HandleFunc("GET /rooms/{room}", func(w http.ResponseWriter, r *http.Request) {
		_ = events.Serve(w, r, r.PathValue("room"), "everyone")
	})
	server := &http.Server{Handler: mux, HTTP2: &http.HTTP2Config{WriteByteTimeout: 30 * time.Second}}
	server.RegisterOnShutdown(func() { _ = events.Close() })

	site := httptest.NewUnstartedServer(nil)
	site.Config = server
	site.Start()
	defer site.Close()
	resp, err := http.Get(site.URL + "/rooms/lobby")
	if err != nil {
		log.Print(err)
		return
	}
	defer func() { _ = resp.Body.Close() }()

	if _, err := events.PublishJSON("lobby", "joined", map[string]string{"name": "Zoë"}); err != nil {
		log.Print(err)
	}
	_ = events.Close()
	for event, err := range sse.Read(resp.Body) {
		if err != nil {
			log.Print(err)
			break
		}
		fmt.Printf("%s: %s\n", event.Type, event.Data)
	}
	// Output: joined: {"name":"Zoë"}
}

func ExampleRead() {
	for event, err := range sse.Read(strings.NewReader("id: 7\ndata: two\ndata: lines\n\n")) {
		fmt.Printf("%s %s %q %v\n", event.Type, event.ID, event.Data, err)
	}
	// Output: message 7 "two\nlines" <nil>
}
