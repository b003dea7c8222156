// Package contest has whole programs take turns at one job, and prints what it costs them as a Markdown table.
package contest

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/internal/measure"
)

// A Cost is that of one turn.
type Cost struct {
	CPU   float64 // nanoseconds for each unit of work
	Delay float64 // the 99th percentile, in nanoseconds, or 0 if the job has none
	Peak  float64 // resident bytes
}

// A Side is one program. Its Turn does the job once, and fails if the result is wrong.
type Side struct {
	Name string
	Turn func() (Cost, error)
}

// Server returns the side of a running server. Each call of load does so many units of work, and returns their delays.
func Server(name string, s *child.Server, units float64, load func(address string) (measure.Samples, error)) Side {
	return Side{name, func() (Cost, error) {
		before := s.CPU()
		delays, err := load(s.Address)
		if err != nil {
			return Cost{}, err
		}
		cpu := s.CPU() - before
		_, peak := s.Resident()
		return Cost{cpu / units, delays.Quantile(0.99), peak}, nil
	}}
}

// Tool returns the side of a command that is started for each turn, does so many units of work, and must print want.
func Tool(name string, units float64, want string, env []string, program string, args ...string) Side {
	return Side{name, func() (Cost, error) {
		cmd := exec.Command(program, args...)
		cmd.Env = append(cmd.Environ(), env...)
		got, cpu, peak, err := child.Run(cmd)
		if err == nil && got != want {
			err = fmt.Errorf("it printed %.200q, and not %.200q", got, want)
		}
		return Cost{CPU: cpu / units, Peak: peak}, err
	}}
}

// Table gives each side a turn to warm up and then one in each round. The first side is poolio's. Each other's
// column has the median and quartiles of the rounds' own ratios, which above 1 are in poolio's favour.
func Table(title, units string, rounds int, sides ...Side) (string, error) {
	cpu, delay, peak := make([]measure.Samples, len(sides)), make([]measure.Samples, len(sides)), make([]measure.Samples, len(sides))
	for round := range 1 + rounds {
		for turn := range sides {
			i := (round + turn) % len(sides)
			cost, err := sides[i].Turn()
			if err != nil {
				return "", fmt.Errorf("%s: %w", sides[i].Name, err)
			}
			if round > 0 {
				cpu[i], delay[i], peak[i] = append(cpu[i], cost.CPU), append(delay[i], cost.Delay), append(peak[i], cost.Peak)
			}
		}
	}
	table := "| " + title + " |"
	for _, s := range sides {
		table += " " + s.Name + " |"
	}
	table += "\n|---|" + strings.Repeat("---|", len(sides)) + "\n"
	table += row(units+" per CPU second", cpu, func(nanos float64) string { return measure.Number(1e9 / nanos) })
	if delay[0].Median() > 0 {
		table += row("99th-percentile delay", delay, measure.Duration)
	}
	return table + row("Peak resident memory", peak, measure.Size), nil
}

func row(figure string, costs []measure.Samples, format func(float64) string) string {
	text := fmt.Sprintf("| %s | %s |", figure, format(costs[0].Median()))
	for _, theirs := range costs[1:] {
		r := theirs.Over(costs[0])
		text += fmt.Sprintf(" %s, %s× (%s–%s) |", format(theirs.Median()),
			measure.Number(r.Median()), measure.Number(r.Quantile(0.25)), measure.Number(r.Quantile(0.75)))
	}
	return text + "\n"
}
