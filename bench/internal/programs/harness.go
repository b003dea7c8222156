// Package programs measures whole programs beside their twins, each in a process of its own. It needs Linux.
//
// Every load checks every byte that it gets, and any failure is a panic.
package programs

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/poolio/poolio/internal/measure"
)

// A Program is a load, and the rival programs that get it.
type Program struct {
	ID, Name, Load string
	Featured       bool   // in the manual, beside its first rival
	Sides          []Side // poolio's first

	prepare func(*stage) job
}

// All returns every program and load.
func All() []Program {
	return slices.Concat(jsonAPIs(), moved(), lineCounters(), gateways(), downloaders(), relays(), redisServers(), eventServers(), hubs(), echoServers())
}

// A Side is a main package of the project's, and its flags.
type Side struct {
	Name  string
	pkg   string
	flags []string
	fixed bool // by pooliofix
}

func side(name, pkg string, flags ...string) Side { return Side{Name: name, pkg: pkg, flags: flags} }

// A job is what each side is given to do.
type job struct {
	flags, rivalFlags, env []string

	// A server gets a load. Each turn returns the delays of its requests.
	connect func(address string) (turn func(round int) measure.Samples)
	idle    func(address string) // opens one of the connections that then stay idle; or nil
	bare    *Side                // whose heap for such a connection is not counted

	// A command must print this.
	want string

	startUp bool
	nothing []string // flags that give a command no work
}

// A Cost is a side's, with a sample for each round.
type Cost struct {
	CPU, Peak, Delay, StartUp measure.Samples // nanoseconds, or bytes; Delay is the 99th percentile
	IdleHeap                  float64         // for each connection
}

// Measure gives each side a turn to warm up, and then one in each round. Files go in dir. A small run is for tests.
func (p Program) Measure(ctx context.Context, dir string, rounds int, small bool) []Cost {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(5+rounds)*time.Minute)
	s := &stage{ctx: ctx, dir: dir, small: small}
	defer s.running.Wait()
	defer cancel()
	j, costs := p.prepare(s), make([]Cost, len(p.Sides))
	turns, starts := make([]func(int) (cpu, peak float64, delays measure.Samples), len(costs)), make([]func(), len(costs))
	for i, side := range p.Sides {
		command := s.command(side, j, i > 0)
		if j.connect == nil {
			turns[i] = func(int) (cpu, peak float64, _ measure.Samples) {
				cpu, peak = s.run(slices.Concat(command, j.flags), j.env, j.want)
				return cpu, peak, nil
			}
			starts[i] = func() { must(0, s.process(slices.Concat(command, j.nothing), j.env).Run()) }
			continue
		}
		server := s.start(command)
		if j.idle != nil {
			costs[i].IdleHeap = s.idleHeap(server, j)
		}
		turn := j.connect(server.address)
		turns[i] = func(round int) (cpu, peak float64, delays measure.Samples) {
			cpu, delays = server.cpu(), turn(round)
			return server.cpu() - cpu, peakOf(server.Process.Pid), delays
		}
		starts[i] = func() { _ = s.start(command).Process.Kill() }
	}
	inTurns(1+rounds, len(costs), func(round, i int) {
		if cpu, peak, delays := turns[i](round); round > 0 {
			c := &costs[i]
			if c.CPU, c.Peak = append(c.CPU, cpu), append(c.Peak, peak); delays != nil {
				c.Delay = append(c.Delay, delays.Quantile(0.99))
			}
		}
	})
	if j.startUp {
		inTurns(10*rounds, len(costs), func(_, i int) {
			time.Sleep(5 * time.Millisecond) // for the last to be gone
			began := time.Now()
			starts[i]()
			costs[i].StartUp = append(costs[i].StartUp, float64(time.Since(began)))
		})
	}
	if j.bare != nil {
		own := s.idleHeap(s.start(s.command(*j.bare, j, true)), j)
		for i := range costs {
			costs[i].IdleHeap -= own
		}
	}
	return costs
}

// inTurns has a different side begin each round.
func inTurns(rounds, sides int, turn func(round, side int)) {
	for round := range rounds {
		for i := range sides {
			turn(round, (round+i)%sides)
		}
	}
}

// command returns the program and its flags. Those of a command's job come later.
func (s *stage) command(side Side, j job, isRival bool) []string {
	command := append([]string{s.build(side, j.idle != nil)}, side.flags...)
	if isRival {
		command = append(command, j.rivalFlags...)
	}
	if j.connect != nil {
		command = append(append(command, j.flags...), "-addr", "127.0.0.1:0")
	}
	return command
}

// idleConnections is how many a job with any has.
const idleConnections = 2000

func (s *stage) idleHeap(server *server, j job) float64 {
	before, n := server.heap(), s.scaled(idleConnections)
	for range n {
		j.idle(server.address)
	}
	return (server.heap() - before) / float64(n)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func mustEqual(got, want string) {
	if got != want {
		panic(fmt.Sprintf("got %.200q, and not %.200q", got, want))
	}
}
