package jsontext

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"
)

// wantMarshal checks that write writes what encoding/json does.
func wantMarshal[T int64 | uint64 | float64 | time.Time](t *testing.T, v T, write func(*Room, T) int) {
	want, _ := json.Marshal(v) // nothing, if it refuses v
	var room Room
	if got := room[:write(&room, v)]; !bytes.Equal(got, want) {
		t.Fatalf("%v gave %s, want %s", v, got, want)
	}
}

func TestEveryGroupOfDigits(t *testing.T) {
	var room, want Room
	for v := uint64(0); v < Octave; v += 1 + v/20_000 {
		for _, v := range []uint64{v, v / 10_000 * 10_000, v/10_000*10_000 + 9999} {
			if got := room[:Uint(&room, v)]; !bytes.Equal(got, strconv.AppendUint(want[:0], v, 10)) {
				t.Fatalf("%d gave %s", v, got)
			}
		}
	}
}

func TestIntegersOfEveryLength(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	edges := []uint64{math.MaxUint64, math.MaxInt64, 1 << 63}
	for power, i := uint64(1), 0; i < 20; power, i = power*10, i+1 {
		edges = append(edges, power-1, power, power+1)
	}
	for range 20_000 {
		edges = append(edges, random.Uint64()>>random.IntN(64))
	}
	for _, v := range edges {
		wantMarshal(t, v, Uint)
		wantMarshal(t, int64(v), Int)
		wantMarshal(t, -int64(v), Int)
	}
}

func TestFloats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	check := func(v float64) {
		for _, v := range []float64{v, -v, math.Nextafter(v, 0), math.Nextafter(v, math.MaxFloat64)} {
			if !math.IsNaN(v) && !math.IsInf(v, 0) {
				wantMarshal(t, v, Float)
			}
		}
	}
	for exponent := -325; exponent <= 308; exponent++ {
		check(math.Pow10(exponent))
	}
	for exponent := -24; exponent <= 72; exponent++ {
		check(math.Ldexp(1, exponent))
		for range 200 { // few bits make short decimals, and ties between two
			check(math.Ldexp(1+random.Float64(), exponent))
			check(math.Ldexp(1+float64(random.Uint64()>>random.IntN(64))/(1<<64), exponent))
			check(math.Ldexp(1+float64(random.Uint64()<<random.IntN(64))/(1<<64), exponent))
		}
	}
	for range 30_000 {
		check(math.Float64frombits(random.Uint64()))
		check(float64(random.Int64N(1<<random.IntN(60))) / math.Pow10(random.IntN(24)))
	}
}

func TestTimes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for second := int64(firstSecond - 3*day); second < endSecond+3*day; second += day {
		if year := time.Unix(second, 0).UTC().Year(); year%100 <= 1 || year == 9999 {
			wantMarshal(t, time.Unix(second, 0).UTC(), Time)
		}
	}
	offsets := []int{0, 1, -1, 59, -59, 60, -60, 19_800, -12_600, day - 1, 1 - day, day, -day, 200 * 3600}
	for range 50_000 {
		second := []int64{firstSecond + random.Int64N(endSecond-firstSecond), firstSecond, endSecond - 1, int64(random.Uint64())}[random.IntN(8)%5%4]
		unit := int64(math.Pow10(random.IntN(10)))
		zone := time.FixedZone("", offsets[random.IntN(len(offsets))])
		wantMarshal(t, time.Unix(second, random.Int64N(1e9)/unit*unit).In(zone), Time)
	}
	wantMarshal(t, time.Time{}, Time)
}

func TestCopyPlainAndItsPortableTwinStopAtTheFirstSpecialByte(t *testing.T) {
	// A string's neighbours are special, and some strings straddle or end at a page's end.
	memory := bytes.Repeat([]byte{'"'}, 3*4096)
	random := rand.New(rand.NewPCG(1, 2))
	for range 40_000 {
		start, size := random.IntN(len(memory)-100), random.IntN(100)
		text := memory[start : start+size]
		want := size
		for i := range text {
			text[i] = "plain text, with [more] ~\x7f!#%'=?;"[random.IntN(33)]
		}
		if size > 0 {
			at := random.IntN(size)
			text[at] = byte(random.Uint32())
			if special[text[at]] != 0 {
				want = at
			}
		}
		s := string(memory)[start : start+size]
		for _, copyPlain := range []func([]byte, string) int{CopyPlain, copyPortable} {
			dst := make([]byte, size+Slack+1)
			if n := copyPlain(dst[:size+Slack], s); n != want || string(dst[:n]) != s[:n] || dst[size+Slack] != 0 {
				t.Fatalf("%q gave %q, want %d bytes", s, dst[:n], want)
			}
		}
		var name [MaxName]byte
		if size <= MaxName && (CopyName(&name, s) != (want == size) || string(name[:size]) != s) {
			t.Fatalf("the name %q gave %q", s, name[:size])
		}
		copy(text, bytes.Repeat([]byte{'"'}, size))
	}
}

func TestEveryCharacterAndEveryPairOfBytes(t *testing.T) {
	var text []byte
	for r := range rune(0x11000) {
		text = append(text, string(r)...)
	}
	for pair := range 1 << 16 {
		text = append(text, byte(pair>>8), byte(pair), 0x80, 0xa8)
	}
	want, _ := json.Marshal(string(text))
	got, room := []byte{'"'}, make([]byte, 99)
	for s := string(text); s != ""; {
		var n int
		n, s = Escape(room, s, true)
		got = append(got, room[:n]...)
	}
	if !bytes.Equal(append(got, '"'), want) {
		t.Error("the text differs")
	}
}
