package main

import (
	"bytes"
	"errors"
	"net"
	"slices"
	"sync"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/measure"
)

const (
	subscribers = 10

	// maxFanout keeps a pass short, since each byte is sent ten times.
	maxFanout = 2_000_000
)

// A broadcast sends data to each connection, as messages of frameSize.
type broadcast func(conns []net.Conn, data []byte) error

// toSubscribers has send write to connections on this machine. When c verifies, it gets the digest of
// what each received.
func toSubscribers(send broadcast) func(*input, *measure.Consumer) error {
	return func(in *input, c *measure.Consumer) error {
		var near, far []net.Conn
		for range subscribers {
			a, b, err := loopback()
			if err != nil {
				return errors.Join(err, closeAll(near), closeAll(far))
			}
			near, far = append(near, a), append(far, b)
		}
		got := make([]measure.Consumer, subscribers)
		received := each(func(i int) error {
			got[i].Verify = c.Verify
			_, err := poolio.Copy(&got[i], far[i])
			return err
		})
		err := errors.Join(send(near, in.data[:min(len(in.data), maxFanout)]), closeAll(near), received(), closeAll(far))
		for i := 0; i < subscribers && c.Verify; i++ {
			c.Use([]byte(got[i].Digest.String()))
		}
		return err
	}
}

func closeAll(conns []net.Conn) (err error) {
	for _, conn := range conns {
		err = errors.Join(err, conn.Close())
	}
	return err
}

// each runs work for each subscriber at once, and returns a function that waits for them all.
func each(work func(i int) error) (wait func() error) {
	var running sync.WaitGroup
	errs := make([]error, subscribers)
	for i := range errs {
		running.Go(func() { errs[i] = work(i) })
	}
	return func() error {
		running.Wait()
		return errors.Join(errs...)
	}
}

func fanOutUsual(conns []net.Conn, data []byte) error {
	queues := make([]chan []byte, subscribers)
	for i := range queues {
		queues[i] = make(chan []byte, 256)
	}
	sent := each(func(i int) (err error) {
		for msg := range queues[i] {
			if err == nil {
				_, err = conns[i].Write(msg)
			}
		}
		return err
	})
	for msg := range slices.Chunk(data, frameSize) {
		for _, queue := range queues {
			queue <- bytes.Clone(msg)
		}
	}
	for _, queue := range queues {
		close(queue)
	}
	return sent()
}

func fanOut(conns []net.Conn, data []byte) (err error) {
	hub := fanout.New(fanout.Config{})
	subs := make([]*fanout.Subscription, subscribers)
	for i := range subs {
		subs[i] = hub.Subscribe(fanout.Wait)
	}
	sent := each(func(i int) error {
		_, err := subs[i].WriteTo(conns[i])
		return err
	})
	for msg := range slices.Chunk(data, frameSize) {
		_, err = hub.Write(msg)
		if err != nil {
			break
		}
	}
	return errors.Join(err, hub.Close(), sent())
}
