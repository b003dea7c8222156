package main

import (
	"errors"
	"net/http"
	"sync"

	"github.com/poolio/poolio/bench/internal/traffic"
)

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}

// load has each client send b so many times, and checks that it arrived whole.
func load(address string, b traffic.Body, clients, requests int) error {
	errs := make([]error, clients)
	var all sync.WaitGroup
	for i := range errs {
		all.Go(func() {
			for n := 0; n < requests && errs[i] == nil; n++ {
				errs[i] = b.Post(client, "http://"+address)
			}
		})
	}
	all.Wait()
	return errors.Join(errs...)
}
