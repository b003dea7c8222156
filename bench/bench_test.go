package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/poolio/poolio/internal/measure"
)

func TestRivalsAgreeAndTargetsNameThem(t *testing.T) {
	dir := t.TempDir()
	for _, r := range allRows() {
		t.Run(r.id+" "+r.work, func(t *testing.T) {
			if testing.Short() && regexp.MustCompile(`7\d(\.0)? MB|128 MB|200 sizes|that file|golang_source|synthea|citm`).MatchString(r.work) {
				t.Skip("its input is large")
			}
			if strings.Contains(r.work, "all those documents") { // each has a row of its own
				r.rivals = func(string) []rival {
					return inTurn([]string{"a", "b"}, func(name string) []rival {
						if r.id[0] == 'U' {
							return unmarshalRivals(sampleOf(name))
						}
						return appendRivals(document{value: &name})
					})
				}
			}
			if r.id == "W6" { // the whole row takes seconds, and gigabytes
				r.rivals = func(dir string) []rival { return manyReadsRivals(dir, 2, 1) }
			}
			if r.id == "H2" {
				r.rivals = func(string) []rival { return downloadRivals(1_000_000, 1) }
			}
			rivals := r.rivals(dir)
			if err := verify(rivals, r.checks); err != nil {
				t.Error(err)
			}
			if rivals[0].role != ours {
				t.Error("poolio must be first")
			}
			for _, target := range r.targets {
				if target.metric != idleHeap && !slices.ContainsFunc(rivals, func(r rival) bool {
					return r.name == target.rival || target.rival == bestPeer && r.role == peer
				}) {
					t.Errorf("no rival for the target %v", target)
				}
			}
		})
	}
}

// BenchmarkRow runs poolio's side of each row, for a profile.
func BenchmarkRow(b *testing.B) {
	for _, r := range allRows() {
		b.Run(r.id+" "+r.work, func(b *testing.B) {
			run := r.rivals(b.TempDir())[0].run
			b.ResetTimer()
			run(new(measure.Consumer), b.N)
		})
	}
}

func TestRivalWithOtherBytesIsCaught(t *testing.T) {
	giving := func(text string) rival {
		return rival{run: func(c *measure.Consumer, _ int) { c.Use([]byte(text)) }}
	}
	if verify([]rival{giving("data"), giving("date")}, 1) == nil || verify([]rival{giving(""), giving("")}, 1) == nil {
		t.Error("no error")
	}
}

func TestPeerMayOnlyRespellTokens(t *testing.T) {
	const want = `{"a":"\b\u003c\ufffd","b":1e-7}`
	for text, same := range map[string]bool{
		`{"a":"\u0008\u003c\ufffd","b":1e-07}`:    true,
		`{"b":1e-7,"a":"\b\u003c\ufffd"}`:         false,
		`{"a":"\b<\ufffd","b":1e-7}`:              false,
		`{"a":"\b\u003c` + "\xff" + `","b":1e-7}`: false,
		`{"a":"\b\u003c\ufffd","b":1e-6}`:         false,
		`{"a":"\b\u003c\ufffd","b":1e-7`:          false,
	} {
		if respells([]byte(text), []byte(want)) != same {
			t.Errorf("%s: want %t", text, same)
		}
	}
}

func TestTableKeepsOtherRowsAndShowsAMiss(t *testing.T) {
	rows := []row{{id: "A1", work: "first"}, {id: "A2", work: "second", targets: []target{{bestPeer, wallTime, 1}}}}
	taking := func(role role, name string, nanos float64) entry {
		return entry{role, name, measure.Result{Nanos: measure.Samples{nanos}}}
	}
	o := outcome{row: rows[1], entries: []entry{taking(ours, "poolio", 10), taking(peer, "slow", 30), taking(peer, "quick", 5), taking(limit, "least", 4)}}
	got, err := withTable("top\n"+tableHead+"| A1 | first | kept |\n| A2 | second | old |\n\nend\n", rows, []outcome{o})
	want := "top\n" + tableHead + "| A1 | first | kept |\n" +
		"| A2 | second | 10.0 ns |  | 0.500× (0.500–0.500) quick | 4.00 ns | 0 B | **1× best peer (time): missed, 0.500×** |\n\nend\n"
	if err != nil || got != want {
		t.Errorf("error %v, page:\n%s", err, got)
	}
	if _, err := withTable("no table", rows, nil); err == nil || !strings.Contains(err.Error(), "no table") {
		t.Errorf("error %v", err)
	}
}

func TestIdleHeapSeesABuffer(t *testing.T) {
	if got := heapPerIdle(echoBufio, 200); got < 2*4096 || got > 3*4096 {
		t.Errorf("%.0f bytes for two buffers of 4,096", got)
	}
}

func TestChartIsThatOfTheTable(t *testing.T) {
	page, _ := os.ReadFile(manualPage)
	committed, _ := os.ReadFile(chartFile)
	if drawn, err := chart(string(page)); err != nil || drawn != string(committed) || strings.Count(drawn, "<rect x") != 2+2*len(tableRows(string(page), programsHead))+len(features) {
		t.Errorf("the chart is out of date, or lacks a bar: %v", err)
	}
}

func TestEachFeatureIsOneRow(t *testing.T) {
	for _, f := range features {
		if rows := slices.DeleteFunc(allRows(), func(r row) bool { return r.work != f.work }); len(rows) != 1 {
			t.Errorf("%d rows are %q", len(rows), f.work)
		}
	}
}
