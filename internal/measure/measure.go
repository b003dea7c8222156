// Package measure times rival ways of doing one job on a noisy machine.
//
// The rivals take turns in many short rounds, so that the machine's drift falls
// on all of them alike, and a ratio is the median of the rounds' own ratios.
package measure

import (
	"context"
	"math"
	"runtime"
	"slices"
	"time"
)

// A Plan says how long to measure.
type Plan struct {
	Rounds int           // the most rounds to run
	Turn   time.Duration // about how long one rival runs in a round
	Budget time.Duration // if positive, stop early rather than pass it, though not before three rounds

	// Cold has each turn run the job once, with empty pools. Otherwise each turn
	// begins with an untimed warm-up.
	Cold bool

	// Progress, if set, is told what fraction of the work is done.
	Progress func(done float64)
}

// A Job does its work n times.
type Job func(n int)

// A Result is the cost of doing a job once.
type Result struct {
	Nanos       Samples // elapsed time
	CPUNanos    Samples // of the whole process, collector included; zeros if unknown
	Bytes       float64 // allocated
	Allocs      float64
	Collections float64
}

// Samples are one figure for each round.
type Samples []float64

// Quantile returns the figure that the fraction q of the samples lie below.
func (s Samples) Quantile(q float64) float64 {
	sorted := slices.Sorted(slices.Values(s))
	at := q * float64(len(s)-1)
	below := int(at)
	above := min(below+1, len(s)-1)
	return sorted[below] + (at-float64(below))*(sorted[above]-sorted[below])
}

// Median returns the middle figure.
func (s Samples) Median() float64 { return s.Quantile(0.5) }

// Over returns the ratio of s to other in each round.
func (s Samples) Over(other Samples) Samples {
	ratios := make(Samples, len(s))
	for i := range s {
		ratios[i] = s[i] / other[i]
	}
	return ratios
}

// LiveHeap returns n bytes for the caller to keep alive. Code that allocates runs
// several times faster or slower with the size of the heap, and a server's is
// not empty. The bytes hold no pointers, which makes collections as cheap as
// they can be.
func LiveHeap(n int) []byte { return make([]byte, max(n, 0)) }

// Run measures the jobs, and returns a result for each. It stops between turns if
// ctx ends.
func Run(ctx context.Context, plan Plan, jobs ...Job) ([]Result, error) {
	const minRounds = 3
	start := time.Now()
	rivals := make([]rival, len(jobs))
	for i, job := range jobs {
		rivals[i] = rival{job: job, repeats: 1}
		if !plan.Cold {
			rivals[i].calibrate(plan.Turn)
		}
	}
	for round := range plan.Rounds {
		roundStart := time.Now()
		for i := range rivals {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			rivals[(round+i)%len(rivals)].turn(plan)
		}
		done := float64(round+1) / float64(plan.Rounds)
		if plan.Budget > 0 {
			done = max(done, float64(time.Since(start)+time.Since(roundStart)/2)/float64(plan.Budget))
		}
		if plan.Progress != nil {
			plan.Progress(min(done, 1))
		}
		if done >= 1 && round+1 >= minRounds {
			break
		}
	}
	results := make([]Result, len(rivals))
	for i, r := range rivals {
		results[i] = r.total
		results[i].Bytes /= float64(r.runs)
		results[i].Allocs /= float64(r.runs)
		results[i].Collections /= float64(r.runs)
	}
	return results, nil
}

type rival struct {
	job     Job
	repeats int // in the next turn
	runs    int // in all the turns so far
	total   Result
}

func (r *rival) calibrate(turn time.Duration) {
	for n := 1; ; n *= 2 {
		start := time.Now()
		r.job(n)
		if took := time.Since(start); took > turn/4 {
			r.pace(turn, float64(took)/float64(n))
			return
		}
	}
}

// pace sets the repeats that fill a turn, given what one took.
func (r *rival) pace(turn time.Duration, nanos float64) {
	const least = 3 // or a long job's turn might never meet its own collections
	r.repeats = max(least, int(float64(turn)/nanos))
}

// warmUp fills the job's pools. A job that allocates also runs until it has caused
// a collection, since a heap's first growth costs more than its steady state, and
// then for a part of the next cycle that differs from round to round.
func (r *rival) warmUp() {
	const maxSteps, little = 16, 1 << 20
	step := r.repeats/8 + 1
	var first, before, after runtime.MemStats
	runtime.ReadMemStats(&first)
	after = first
	for steps := 1; steps <= maxSteps; steps++ {
		before = after
		r.job(step)
		runtime.ReadMemStats(&after)
		if after.NumGC > first.NumGC && steps > 1 {
			_, part := math.Modf(float64(len(r.total.Nanos)) * math.Phi)
			r.job(int(part * float64(steps*step)))
			return
		}
		if after.TotalAlloc-before.TotalAlloc < little && steps > 1 {
			return
		}
	}
}

func (r *rival) turn(plan Plan) {
	// Two collections clear the last rival's garbage and every sync.Pool, so each
	// turn starts from the same heap.
	runtime.GC()
	runtime.GC()
	if !plan.Cold {
		r.warmUp()
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	cpu, start := cpuTime(), time.Now()
	r.job(r.repeats)
	took, cpu := max(time.Since(start), 1), cpuTime()-cpu
	runtime.ReadMemStats(&after)

	t, nanos := &r.total, float64(took)/float64(r.repeats)
	t.Nanos = append(t.Nanos, nanos)
	t.CPUNanos = append(t.CPUNanos, float64(cpu)/float64(r.repeats))
	t.Bytes += float64(after.TotalAlloc - before.TotalAlloc)
	t.Allocs += float64(after.Mallocs - before.Mallocs)
	t.Collections += float64(after.NumGC - before.NumGC)
	r.runs += r.repeats
	if !plan.Cold {
		r.pace(plan.Turn, t.Nanos.Median())
	}
}
