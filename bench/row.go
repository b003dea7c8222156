package main

import (
	"context"
	"fmt"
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

	everyByte bool // is read while it is timed

	// checks is how many runs are compared before timing, if one is too little work.
	checks int

	// rivals builds the inputs, and returns the rivals with poolio first. Files go
	// in dir.
	rivals  func(dir string) []rival
	targets []target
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

// A target is how many times poolio's time a rival's should be.
type target struct {
	rival string // a name, or bestPeer
	ratio float64
}

const bestPeer = "best peer"

// An outcome is a measured row.
type outcome struct {
	row
	entries []entry // poolio first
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
	for i, result := range results {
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
	return o.speedup(e).Median()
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
