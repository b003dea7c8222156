// Live measures fan-out at the pace of live video, beside a copy for each subscriber.
//
//	go run ./live [-time 1m]
//
// It needs Linux, and prints a table for docs/performance.md. The server is a process of its own,
// and this one is its subscribers.
package main

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/internal/measure"
)

// warmUp is left out of the figures. It is two groups of pictures.
const warmUp = 4 * time.Second

// A load is some streams with the same number of subscribers each.
type load struct {
	streams, subscribers int
	length               time.Duration // after the warm-up
}

func main() {
	var l load
	way := flag.String("serve", "", "be the server, in this `way`")
	flag.IntVar(&l.streams, "streams", 100, "streams")
	flag.IntVar(&l.subscribers, "subscribers", 10, "subscribers to each stream")
	flag.DurationVar(&l.length, "time", time.Minute, "how long to measure; the runs on one stream take a sixth of it")
	flag.Parse()
	var err error
	if *way != "" {
		err = serve(*way, l)
	} else {
		err = compare(l)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "live:", err)
		os.Exit(1)
	}
}

func compare(first load) error {
	loads := []load{first}
	for _, subscribers := range []int{10, 100, 1000, 5000} {
		loads = append(loads, load{1, subscribers, first.length / 6})
	}
	fmt.Print("| Streams × subscribers | Way | CPU for each packet delivered | Collections | Peak memory | 99th-percentile delay |\n|---|---|---|---|---|---|\n")
	for _, l := range loads {
		for _, way := range []string{"poolio", "copies"} {
			if err := l.run(way); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l load) run(way string) error {
	s, err := child.Start(os.Args[0], "-serve", way, "-streams", strconv.Itoa(l.streams),
		"-subscribers", strconv.Itoa(l.subscribers), "-time", l.length.String())
	if err != nil {
		return err
	}
	defer s.Stop()
	count := l.streams * l.subscribers
	delays, errs := make([]measure.Samples, count), make([]error, count)
	var subscribers sync.WaitGroup
	for i := range count {
		conn, err := net.Dial("tcp", s.Address)
		if err != nil {
			return err
		}
		subscribers.Go(func() { delays[i], errs[i] = watch(conn) })
	}
	var collections int
	if _, err := fmt.Fscanln(s.Output, new(string)); err != nil { // it is warm
		return err
	}
	before := s.CPU()
	if _, err := fmt.Fscanln(s.Output, &collections); err != nil {
		return err
	}
	cpu := s.CPU() - before
	_, peak := s.Resident()
	subscribers.Wait()
	all := slices.Concat(delays...)
	if want := count * packetsIn(l.length); len(all) != want {
		errs = append(errs, fmt.Errorf("%d packets arrived, not %d", len(all), want))
	}
	fmt.Printf("| %d × %d | %s | %s | %d | %s | %s |\n", l.streams, l.subscribers, way,
		measure.Duration(cpu/float64(len(all))), collections, measure.Size(peak), measure.Duration(all.Quantile(0.99)))
	return errors.Join(errs...)
}

// watch reads a stream to its end, and returns the delay of each packet after the warm-up.
func watch(conn net.Conn) (delays measure.Samples, err error) {
	defer func() { _ = conn.Close() }()
	r := poolio.NewReader(conn)
	defer r.Release()
	for i := 0; ; i++ {
		head, err := r.Next(headSize)
		if err == io.EOF {
			return delays, nil
		} else if err != nil {
			return nil, err
		}
		due, size := binary.BigEndian.Uint64(head), binary.BigEndian.Uint32(head[8:])
		if err := r.Skip(int(size)); err != nil {
			return nil, err
		}
		if i >= packetsIn(warmUp) {
			delays = append(delays, float64(time.Now().UnixNano()-int64(due)))
		}
	}
}
