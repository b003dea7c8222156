package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/measure"
)

// A row is one piece of work, and the rival ways to do it.
type row struct {
	id   string // shared by the sizes of one kind of work
	work string
	cold bool // see measure.Plan
	cpu  bool // its times are the processor's, not the clock's

	everyByte bool // is read while it is timed

	// checks is how many runs are compared before timing, if one is too little work.
	checks int

	// rivals builds the inputs, and returns the rivals with poolio first. Files go
	// in dir.
	rivals  func(dir string) []rival
	targets []target

	// idle, if set, measures the heap that poolio and common code keep for an idle connection.
	idle func() (ours, common float64)
}

type role int

const (
	ours   role = iota
	common      // what a competent programmer writes with the standard library
	peer        // another library, as its experts would use it
	limit       // the least work that could do the job

	dirty // poolio on a pool that does not clear what it shows

	// A way that no competent user would choose. It is there because a target or a published technique names it.
	reference
)

// A rival does a row's work n times, and gives every result to c.
type rival struct {
	role role
	name string
	run  func(c *measure.Consumer, n int)
}

// A target is how many times poolio's cost a rival's should be.
type target struct {
	rival  string // a name, or bestPeer
	metric metric
	ratio  float64
}

const bestPeer = "best peer"

type metric string

const (
	wallTime    metric = "time"
	cpuTime     metric = "CPU"
	allocated   metric = "bytes"
	collections metric = "collections"
	idleHeap    metric = "idle heap" // its ratio is the most bytes, and has no rival
)

// An outcome is a measured row.
type outcome struct {
	row
	entries []entry // poolio first

	idleOurs, idleCommon float64
}

type entry struct {
	role role
	name string
	measure.Result
}

// verify checks that all the rivals give the same bytes.
func verify(rivals []rival, runs int) error {
	var want measure.Digest
	for i, r := range rivals {
		c := measure.Consumer{Verify: true}
		r.run(&c, max(runs, 1))
		if i == 0 {
			want = c.Digest
		}
		if c.Digest != want || want.Len == 0 {
			return fmt.Errorf("%s gave %v, and %s gave %v", rivals[0].name, want, r.name, c.Digest)
		}
	}
	return nil
}

func (r row) measure(ctx context.Context, dir string, plan measure.Plan) (outcome, error) {
	rivals := r.rivals(dir)
	if err := verify(rivals, r.checks); err != nil {
		return outcome{}, fmt.Errorf("%s, %s: %w", r.id, r.work, err)
	}
	jobs := make([]measure.Job, len(rivals))
	for i, rival := range rivals {
		c := &measure.Consumer{Verify: r.everyByte}
		jobs[i] = func(n int) { rival.run(c, n) }
	}
	if r.cold {
		plan.Cold, plan.Budget = true, 40*time.Second // a round may take seconds
	}
	results, err := measure.Run(ctx, plan, jobs...)
	o := outcome{row: r}
	if r.idle != nil && err == nil {
		o.idleOurs, o.idleCommon = r.idle()
	}
	for i, result := range results {
		if r.cpu {
			result.Nanos = result.CPUNanos
		}
		o.entries = append(o.entries, entry{rivals[i].role, rivals[i].name, result})
	}
	return o, err
}

// speedup returns how many times longer e took than poolio, in each round.
func (o outcome) speedup(e entry) measure.Samples { return e.Nanos.Over(o.entries[0].Nanos) }

// fastest returns the fastest entry in a role, if there is one.
func (o outcome) fastest(r role) (best entry, ok bool) {
	for _, e := range o.entries {
		if e.role == r && (!ok || o.speedup(e).Median() < o.speedup(best).Median()) {
			best, ok = e, true
		}
	}
	return best, ok
}

// reached returns the ratio that t is about.
func (o outcome) reached(t target) float64 {
	e, _ := o.fastest(peer)
	if t.rival != bestPeer {
		e = o.entries[slices.IndexFunc(o.entries, func(e entry) bool { return e.name == t.rival })]
	}
	switch t.metric {
	case cpuTime:
		return e.CPUNanos.Over(o.entries[0].CPUNanos).Median()
	case collections:
		return e.Collections / o.entries[0].Collections
	case allocated:
		return e.Bytes / o.entries[0].Bytes
	default:
		return o.speedup(e).Median()
	}
}

// missed returns what was reached, and whether that falls short of t.
func (o outcome) missed(t target) (reached string, missed bool) {
	if t.metric == idleHeap {
		return measure.Size(o.idleOurs), o.idleOurs > t.ratio
	}
	ratio := o.reached(t)
	if math.IsInf(ratio, 1) {
		return "none of its own", false
	}
	return measure.Number(ratio) + "×", !(ratio >= t.ratio)
}

// dirtyPool is for the rows in which clearing is a good part of the time.
var dirtyPool = poolio.NewPool(poolio.PoolConfig{Dirty: true})

const onDirtyPool = "poolio, Dirty"

// must stops the run at an error, which no row's inputs should cause.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
