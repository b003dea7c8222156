package poolio_test

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"sync"

	"github.com/poolio/poolio"
)

// This file has the steps of docs/tutorial.md.

// serveBufio answers each frame with the one before it.
func serveBufio(conn net.Conn) error {
	r, w := bufio.NewReader(conn), bufio.NewWriter(conn)
	var last []byte
	for {
		var size uint16
		if err := binary.Read(r, binary.BigEndian, &size); err != nil {
			return err
		}
		frame := make([]byte, size)
		if _, err := io.ReadFull(r, frame); err != nil {
			return err
		}
		_, _ = w.Write(last) // Flush reports any error
		last = frame
		if err := w.Flush(); err != nil {
			return err
		}
	}
}

func serveTake(conn net.Conn) error {
	r, w := poolio.NewReader(conn), poolio.NewWriter(conn)
	defer r.Release()
	defer w.Release()
	r.BeforeRead(w.Flush) // a failed write comes back as the next read's error
	var last poolio.View
	defer func() { last.Release() }()
	for {
		size, err := r.ReadBE(2)
		if err != nil {
			return err
		}
		frame, err := r.Take(int(size))
		if err != nil {
			return err
		}
		_, _ = w.WriteView(last)
		last.Release()
		last = frame
	}
}

func takeOnBudget(conn net.Conn, size uint64) (poolio.View, error) {
	pool := poolio.NewPool(poolio.PoolConfig{Budget: 64 << 20}) // once, in main

	r := poolio.NewReader(conn, poolio.WithPool(pool))
	defer r.Release()
	frame, err := r.Take(int(size))
	if errors.Is(err, poolio.ErrBudget) {
		log.Print("out of memory for frames: ", err) // nothing was consumed
	}
	return frame, err
}

func Example_tutorial() {
	for _, serve := range []func(net.Conn) error{serveBufio, serveTake} {
		client, server := net.Pipe()
		var running sync.WaitGroup
		running.Go(func() { _ = serve(server) })
		_, _ = client.Write([]byte("\x00\x03one\x00\x03two"))
		reply := make([]byte, 3)
		_, _ = io.ReadFull(client, reply)
		fmt.Printf("%s\n", reply)
		_ = client.Close()
		running.Wait()
	}

	client, server := net.Pipe()
	go func() { _, _ = client.Write([]byte("kept")) }()
	frame, err := takeOnBudget(server, 4)
	defer frame.Release()
	fmt.Println(frame, err)
	// Output:
	// one
	// one
	// kept <nil>
}
