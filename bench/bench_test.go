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
			if testing.Short() && regexp.MustCompile(`7\d(\.0)? MB|128 MB|golang_source|synthea|citm`).MatchString(r.work) {
				t.Skip("its input is large")
			}
			if strings.Contains(r.work, "all those documents") || r.id == "J6" && testing.Short() { // each is checked in another run
				r.rivals = func(string) []rival {
					return inTurn([]string{"a", "b"}, func(name string) []rival {
						if r.id[0] == 'U' {
							return unmarshalRivals(sampleOf(name))
						}
						return appendRivals(document{value: &name})
					})
				}
			}
			rivals := r.rivals(dir)
			if err := verify(rivals, r.checks); err != nil {
				t.Error(err)
			}
			if rivals[0].role != ours {
				t.Error("poolio must be first")
			}
			for _, target := range r.targets {
				if !slices.ContainsFunc(rivals, func(r rival) bool {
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
	taking := func(role role, name string, nanos float64) entry {
		return entry{role, name, measure.Result{Nanos: measure.Samples{nanos}}}
	}
	o := outcome{
		row{id: "A1", work: "second", targets: []target{{bestPeer, 1}}},
		[]entry{taking(ours, "poolio", 10), taking(peer, "slow", 30), taking(peer, "quick", 5), taking(limit, "least", 4)},
	}
	before, after := "top\n"+rowsHead+"\n|---|\n| A1 | first | kept |\n", "| B1 | last | kept |\n\nend\n"
	start := "| A1 | " + withVersion("second") + " |"
	for _, old := range []string{"", start + " old |\n"} {
		want := before + start + " 10.0 ns |  | 0.500× (0.500–0.500) quick | 4.00 ns | 0 B | **1× best peer: missed, 0.500×** |\n" + after
		if got := withLines(before+old+after, o.lines()); got != want {
			t.Errorf("the page became:\n%s", got)
		}
	}
}

func TestChartAndReadmeAreThoseOfTheManual(t *testing.T) {
	page, drawn := string(must(os.ReadFile(manualPage))), string(must(os.ReadFile(chartFile)))
	table := cellsOf(page, mainProgramsHead)
	if chart(page) != drawn || strings.Count(drawn, "<rect x") != 2+2*len(table)+len(featured) {
		t.Error("the chart is out of date, or lacks a bar")
	}
	if !slices.EqualFunc(table, cellsOf(string(must(os.ReadFile(readme))), mainProgramsHead), slices.Equal) {
		t.Error("the README's table is out of date")
	}
}

func TestEachFeatureIsOneRow(t *testing.T) {
	for work := range featured {
		if rows := slices.DeleteFunc(allRows(), func(r row) bool { return r.work != work }); len(rows) != 1 {
			t.Errorf("%d rows are %q", len(rows), work)
		}
	}
}
