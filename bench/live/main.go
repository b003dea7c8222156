// Live measures what paced fan-out costs a server, beside channels.
//
//	go run ./live [-only regexp] [-rounds 5] [-video-rounds 3]
//
// It needs Linux, takes about three minutes, and prints two tables for bench/README.md. The ways take
// turns. Each turn has a new process as its server, and this one is the subscribers.
package main

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"regexp"
	"strconv"
	"time"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/internal/measure"
)

func main() {
	way := flag.String("serve", "", "be the server, in this `way`")
	index := flag.Int("load", 0, "the server's load")
	only := flag.String("only", "", "run the loads whose first column matches this `regexp`")
	rounds := flag.Int("rounds", 5, "rounds of the paced loads")
	videoRounds := flag.Int("video-rounds", 3, "rounds of the video loads")
	flag.Parse()
	var err error
	if *way != "" {
		err = beServer(*way, loads()[*index])
	} else {
		err = compare(*only, *rounds, *videoRounds)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "live:", err)
		os.Exit(1)
	}
}

func beServer(way string, l load) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())
	if err := serve(listener, way, l); err != nil {
		return err
	}
	time.Sleep(patience) // for the connections to close; it is stopped sooner
	return nil
}

const (
	pacedHead = `| Subscribers | Channels and bufio | poolio | Ratio | Channels, batched | poolio, MaxDelay | Ratio to channels and bufio | Ratio to batched | Unbatched delay, of the gap |
|---|---|---|---|---|---|---|---|---|`
	videoHead = `| Streams × subscribers | Way | CPU for each packet delivered | Ratio to channels and bufio | Peak memory | 99th-percentile delay |
|---|---|---|---|---|---|`
)

func compare(only string, pacedRounds, videoRounds int) error {
	wanted, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if pacedRounds < 1 || videoRounds < 1 {
		return errors.New("there must be at least one round")
	}
	printed := ""
	for i, l := range loads() {
		if !wanted.MatchString(l.String()) {
			continue
		}
		head, rounds, report := pacedHead, pacedRounds, l.reportPaced
		if l.video {
			head, rounds, report = videoHead, videoRounds, l.reportVideo
		}
		if head != printed {
			fmt.Printf("\n%s\n", head)
			printed = head
		}
		ways, all := l.ways(), results{}
		for round := range rounds {
			for turn := range ways {
				way := ways[(round+turn)%len(ways)]
				if err := l.turn(i, way, all); err != nil {
					return fmt.Errorf("%s by %s: %w", l, way, err)
				}
			}
		}
		report(all)
	}
	return nil
}

func (l load) ways() []string {
	ways := []string{viaHub, viaChannels, viaDelay, viaTimer}
	if l.video {
		ways = append(ways, viaCopies)
	}
	return ways
}

// results has each way's figures, one for each round.
type results map[string]struct{ cpu, peak, delay measure.Samples }

// turn runs one way once, and adds its figures. The load is loads()[index].
func (l load) turn(index int, way string, all results) error {
	s, err := child.Start(os.Args[0], "-serve", way, "-load", strconv.Itoa(index))
	if err != nil {
		return err
	}
	defer s.Stop()
	var before, after, peak float64
	delays, err := l.watch(s.Address, func() {
		before, after = after, s.CPU()
		_, peak = s.Resident()
	})
	if err != nil {
		return err
	}
	r := all[way]
	r.cpu = append(r.cpu, (after-before)/float64(len(delays)))
	r.peak, r.delay = append(r.peak, peak), append(r.delay, delays.Quantile(0.99))
	all[way] = r
	return nil
}

func (r results) cpu(way string) string { return measure.Duration(r[way].cpu.Median()) }

// ratio says how many times as much CPU the rival takes: the median of the rounds, and their range.
func (r results) ratio(way, rival string) string {
	ratios := r[rival].cpu.Over(r[way].cpu)
	return fmt.Sprintf("%.2f× (%.2f–%.2f)", ratios.Median(), ratios.Quantile(0), ratios.Quantile(1))
}

func (l load) reportPaced(r results) {
	delay := max(r[viaHub].delay.Median(), r[viaChannels].delay.Median())
	fmt.Printf("| %s | %s | %s | %s | %s | %s | %s | %s | %.0f%% |\n", l,
		r.cpu(viaChannels), r.cpu(viaHub), r.ratio(viaHub, viaChannels),
		r.cpu(viaTimer), r.cpu(viaDelay), r.ratio(viaDelay, viaChannels), r.ratio(viaDelay, viaTimer), 100*delay/float64(l.gap))
}

func (l load) reportVideo(r results) {
	for _, way := range l.ways() {
		ratio := ""
		if way != viaChannels {
			ratio = r.ratio(way, viaChannels)
		}
		fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", l, way, r.cpu(way), ratio,
			measure.Size(r[way].peak.Median()), measure.Duration(r[way].delay.Median()))
	}
}
