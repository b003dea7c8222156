package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strconv"

	"github.com/poolio/poolio/internal/measure"
)

// compareResident shows whether asking for huge pages leaves a process larger than it would have been.
func compareResident(ctx context.Context, tr trial) error {
	fmt.Print("| Way | Resident at the end | Without huge pages | Peak | Without huge pages |\n|---|---|---|---|---|\n")
	flags := []string{"-long", "-rounds", strconv.Itoa(tr.rounds)}
	for _, w := range ways {
		with, err := tr.run(ctx, w.name, nil, flags...)
		if err != nil {
			return err
		}
		without, err := tr.run(ctx, w.name, []string{"GODEBUG=disablethp=1"}, flags...)
		if err != nil {
			return err
		}
		fmt.Printf("| `%s` | %s | %s | %s | %s |\n", w.name, measure.Size(with.Resident), measure.Size(without.Resident),
			measure.Size(with.Peak), measure.Size(without.Peak))
	}
	return nil
}

// keepReading does what would make lasting advice costly. After each read the memory goes back to the
// kernel, and is then reused for buffers of which only the first byte is written.
func (w way) keepReading(file string, rounds int) (r report, err error) {
	sparse := make([][]byte, 64)
	for range rounds {
		clear(sparse)
		runtime.GC()
		if r, err = w.readOnce(file); err != nil {
			return r, err
		}
		runtime.GC() // a sync.Pool keeps its contents through one collection
		debug.FreeOSMemory()
		for i := range sparse {
			sparse[i] = make([]byte, 1<<20)
			sparse[i][0] = 1
		}
	}
	err = r.noteMemory()
	runtime.KeepAlive(sparse)
	return r, err
}
