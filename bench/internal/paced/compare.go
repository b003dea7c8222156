package paced

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/internal/measure"
)

// Head is the head of the table whose rows Compare prints.
const Head = `| Load | Server | Deliveries per CPU second | poolio's gain | Peak resident memory | poolio's gain | 99th-percentile delay | poolio's gain |
|---|---|---|---|---|---|---|---|`

// A Server is a name for the table, and the command that starts it.
type Server struct {
	Name    string
	Command []string
}

// A Load is the work that each server gets.
type Load struct {
	Name     string
	Messages int // of each stream in a turn
	Gap      time.Duration
	Connect  func(ctx context.Context, address string) ([]Stream, error) // the connections end with ctx
}

type side struct {
	*child.Server
	streams          []Stream
	cpu, peak, delay measure.Samples
}

// Compare has the servers take turns, and prints a row for each. The first is poolio's.
func (l Load) Compare(rounds int, servers ...Server) error {
	if rounds < 1 {
		return errors.New("there must be at least one round")
	}
	// A message that never comes is an error once this has passed.
	patience := time.Minute + 2*time.Duration((1+rounds)*len(servers)*l.Messages)*l.Gap
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	sides := make([]side, len(servers))
	for i, s := range servers {
		process, err := child.Start(s.Command[0], s.Command[1:]...)
		if err != nil {
			return err
		}
		defer process.Stop()
		streams, err := l.Connect(ctx, process.Address)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		sides[i] = side{Server: process, streams: streams}
	}
	for round := range 1 + rounds {
		for turn := range sides {
			i := (round + turn) % len(sides)
			if err := l.turn(&sides[i], round); err != nil {
				return fmt.Errorf("%s: %w", servers[i].Name, err)
			}
		}
	}
	for i, s := range sides {
		var gains [3]string
		if ours := sides[0]; i > 0 {
			gains = [3]string{gain(s.cpu, ours.cpu), gain(s.peak, ours.peak), gain(s.delay, ours.delay)}
		}
		fmt.Printf("| %s | %s | %s | %s | %s | %s | %s | %s |\n", l.Name, servers[i].Name, measure.Number(1e9/s.cpu.Median()), gains[0],
			measure.Size(s.peak.Median()), gains[1], measure.Duration(s.delay.Median()), gains[2])
	}
	return nil
}

// turn plays one round to a server. Round 0 only warms it up.
func (l Load) turn(s *side, round int) error {
	before := s.CPU()
	delays, err := Play(s.streams, round*l.Messages, l.Messages, l.Gap)
	if err != nil || round == 0 {
		return err
	}
	s.cpu = append(s.cpu, (s.CPU()-before)/float64(len(delays)))
	s.delay = append(s.delay, delays.Quantile(0.99))
	_, peak := s.Resident()
	s.peak = measure.Samples{peak}
	return nil
}

// gain returns the median and the quartiles of the rounds' own ratios.
func gain(theirs, ours measure.Samples) string {
	r := theirs.Over(ours)
	if len(r) == 1 {
		return fmt.Sprintf("%.2f×", r[0])
	}
	return fmt.Sprintf("%.2f× (%.2f–%.2f)", r.Median(), r.Quantile(0.25), r.Quantile(0.75))
}
