// Firstuse measures what a JSON encoder spends on a type that it has not met.
//
//	go run ./firstuse [-rounds 21]
//
// It prints a table for bench/README.md. Each measurement is a process of its own, and the libraries
// take turns. What a library does before main is left out.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/bytedance/sonic/encoder"
	goccy "github.com/goccy/go-json"
	segmentio "github.com/segmentio/encoding/json"

	"github.com/poolio/poolio/bench/internal/shop"
	"github.com/poolio/poolio/internal/measure"
	"github.com/poolio/poolio/jsonbuf"
)

type library struct {
	name    string
	marshal func(any) ([]byte, error)
}

var libraries = []library{
	{"poolio", jsonbuf.Marshal},
	{"encoding/json", json.Marshal},
	{"goccy", goccy.Marshal},
	{"sonic", func(v any) ([]byte, error) {
		return encoder.Encode(v, encoder.SortMapKeys|encoder.EscapeHTML|encoder.ValidateString|encoder.NoValidateJSONMarshaler)
	}},
	{"segmentio", segmentio.Marshal},
}

// A cost is that of one call.
type cost struct{ Nanos, Bytes float64 }

// A report has a child's calls in order: a flat struct, which also pays for what the library sets up
// once; an order; and that order again.
type report [3]cost

func main() {
	name := flag.String("use", "", "be a child, and use this `library`")
	rounds := flag.Int("rounds", 21, "processes for each library")
	flag.Parse()
	var err error
	if *name != "" {
		err = beChild(*name)
	} else {
		err = compare(*rounds)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "firstuse:", err)
		os.Exit(1)
	}
}

func beChild(name string) error {
	at := slices.IndexFunc(libraries, func(l library) bool { return l.name == name })
	if at < 0 {
		return fmt.Errorf("there is no library %q", name)
	}
	flat := &struct {
		OK   bool   `json:"ok"`
		Text string `json:"text"`
	}{true, "ready"}
	order := &shop.Orders(1)[0]
	values := [...]any{flat, order, order}
	var r report
	var texts [len(r)][]byte
	for i, v := range values {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		start := time.Now()
		text, err := libraries[at].marshal(v)
		took := time.Since(start)
		runtime.ReadMemStats(&after)
		if err != nil {
			return err
		}
		r[i], texts[i] = cost{float64(took), float64(after.TotalAlloc - before.TotalAlloc)}, text
	}
	for i, v := range values { // only now may encoding/json meet the types
		if want, err := json.Marshal(v); err != nil || !bytes.Equal(texts[i], want) {
			return fmt.Errorf("%s gave %s, not %s", name, texts[i], want)
		}
	}
	return json.NewEncoder(os.Stdout).Encode(r)
}

func compare(rounds int) error {
	if rounds < 1 {
		return fmt.Errorf("-rounds is %d; it must be 1 or more", rounds)
	}
	tallies := make([][len(report{})]struct{ nanos, bytes measure.Samples }, len(libraries))
	for round := range rounds {
		for turn := range libraries {
			i := (round + turn) % len(libraries)
			r, err := runChild(libraries[i].name)
			if err != nil {
				return fmt.Errorf("%s: %w", libraries[i].name, err)
			}
			for call, c := range r {
				t := &tallies[i][call]
				t.nanos, t.bytes = append(t.nanos, c.Nanos), append(t.bytes, c.Bytes)
			}
		}
	}
	fmt.Print("| Library | The first call of all, on a flat struct | Then the first nested order | That order again |\n|---|---|---|---|\n")
	for i, calls := range tallies {
		fmt.Printf("| %s |", libraries[i].name)
		for _, t := range calls {
			fmt.Printf(" %s, %s |", measure.Duration(t.nanos.Median()), measure.Size(t.bytes.Median()))
		}
		fmt.Println()
	}
	return nil
}

func runChild(name string) (r report, err error) {
	cmd := exec.Command(os.Args[0], "-use", name)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &r)
	}
	return r, err
}
