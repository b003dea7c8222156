package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
)

// patience is how long a turn may take before its missing messages are an error.
const patience = time.Minute

// watch is all the subscribers of one turn, and returns the delay of each measured message. It calls mark
// when they all have the warm-up, and again when they all have the rest.
func (l load) watch(address string, mark func()) (measure.Samples, error) {
	control, err := dial(address)
	if err != nil {
		return nil, err
	}
	defer func() { _ = control.Close() }()
	count := l.streams * l.subscribers
	delays, errs := make([]measure.Samples, count), make([]error, count)
	var warm, done, ended sync.WaitGroup
	for i := range count {
		source, err := l.subscribe(address)
		if err != nil {
			return nil, err
		}
		warm.Add(1)
		done.Add(1)
		ended.Go(func() {
			defer func() { _ = source.Close() }()
			r := poolio.NewReader(source)
			defer r.Release()
			_, errs[i] = l.read(r, i/l.subscribers, 0, l.warmUp)
			warm.Done()
			if errs[i] == nil {
				delays[i], errs[i] = l.read(r, i/l.subscribers, l.warmUp, l.measured)
			}
			done.Done()
			if _, err := r.ReadByte(); errs[i] == nil && err != io.EOF {
				errs[i] = errors.Join(errors.New("the stream did not end after its last message"), err)
			}
		})
	}
	for _, step := range []*sync.WaitGroup{&warm, &done, &ended} {
		if _, err := control.Write([]byte{0}); err != nil {
			return nil, err
		}
		step.Wait()
		if step != &ended {
			mark()
		}
	}
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return slices.Concat(delays...), nil
}

// read checks every byte of count messages, and returns their delays.
func (l load) read(r *poolio.Reader, stream, first, count int) (measure.Samples, error) {
	delays := make(measure.Samples, count)
	for i := range delays {
		msg, err := r.Next(l.size(stream, first+i))
		if err != nil {
			return nil, fmt.Errorf("message %d of stream %d: %w", first+i, stream, err)
		}
		due, err := l.check(msg, stream, first+i)
		if err != nil {
			return nil, err
		}
		delays[i] = float64(time.Since(due))
	}
	return delays, nil
}

func (l load) subscribe(address string) (io.ReadCloser, error) {
	if !l.sse {
		return dial(address)
	}
	resp, err := client().Get("https://" + address)
	if err != nil {
		return nil, err
	}
	return resp.Body, nil
}

func dial(address string) (net.Conn, error) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	return conn, conn.SetDeadline(time.Now().Add(patience))
}

// client trusts the certificate that all of httptest's servers have. It resumes sessions, to connect sooner.
var client = sync.OnceValue(func() *http.Client {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	config := server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	config.ClientSessionCache, config.CurvePreferences = tls.NewLRUClientSessionCache(1), []tls.CurveID{tls.X25519}
	return &http.Client{Timeout: patience, Transport: &http.Transport{TLSClientConfig: config, ReadBufferSize: 16 << 10}}
})
