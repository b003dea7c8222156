package main

import (
	"strings"
	"testing"
)

func TestTablesFromBenchmarkOutput(t *testing.T) {
	two := result{pkg: "two", changed: []string{"a.go"}}
	two.add(before, "pkg: two\nBenchmarkRead/size-10-2 \t 5\t 800.0 ns/op\t 1.5 MB/s\t 4096 B/op\t 1 allocs/op\nBenchmarkWrite \t 5\t 100 ns/op\t 0 B/op\nPASS\n")
	two.add(after, "BenchmarkRead/size-10-2 \t 5\t 100.0 ns/op\t 12 MB/s\t 16 B/op\t 1 allocs/op\nBenchmarkWrite \t 5\t 200 ns/op\t 0 B/op\n")
	one := result{pkg: "one", changed: []string{"b.go"}}
	one.add(before, "BenchmarkRead-2 \t 5\t 80 ns/op\t 0 B/op\n")
	one.add(after, "BenchmarkRead-2 \t 5\t 10 ns/op\t 0 B/op\n")

	var out strings.Builder
	printPackage(&out, two)
	printSummary(&out, []result{two, one, {pkg: "none", changed: []string{"c.go"}}, {pkg: "same"}})
	for _, want := range []string{
		"| `Read/size-10` | 800 ns | 100 ns | 8.00× |",
		"| `two` | a.go | 2 | 0.50× | 8.00× | 2.00× |",
		"| `none` | c.go | 0 |",
		"have benchmarks: 4.00×",
		"Not changed: same.",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("want %q in:\n%s", want, &out)
		}
	}
}
