package jsontext

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/poolio/poolio/internal/testio"
)

// randomValue is mostly valid. Its tokens have all lengths, so that they meet the ends of vectors in every way.
func randomValue(r *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	space := func() string { return pick("", "", "", " ", "\r\n\t", strings.Repeat(" ", r.IntN(70))) }
	digits := func() string { return "1" + strings.Repeat("0", r.IntN(1+r.IntN(40))) }
	text := func() string {
		return `"` + strings.Repeat("x", r.IntN(40)) + pick("", "", `\n`, `\"\\`, `\u00e9\uD83D`, "é\xff") + strings.Repeat("y", r.IntN(3)) + `"`
	}
	switch n := r.IntN(8); {
	case r.IntN(150) == 0:
		return pick("", "01", "-", "1.", ".1", "1.e1", "1e", "1e+", "1.1.1", "nul", "truE", "fals", `"\x"`, `"\u12g4"`, "\"\n\"", "]", "}", ",", ":", "\x00", "\v", "\xa0", "[}", "{1:1}")
	case n < 2:
		return text()
	case n < 4:
		return pick("", "-") + pick("0", digits()) + pick("", "."+digits(), ".0") + pick("", "", "", "e1", "E-"+digits())
	case n < 5 || depth == 0:
		return pick("null", "true", "false")
	}
	members, isObject := make([]string, r.IntN(5)), r.IntN(2) == 0
	for i := range members {
		if members[i] = space() + randomValue(r, depth-1) + space(); isObject {
			members[i] = space() + text() + space() + ":" + members[i]
		}
	}
	if isObject {
		return "{" + space() + strings.Join(members, ",") + "}"
	}
	return "[" + space() + strings.Join(members, ",") + "]"
}

// scanInSteps is Valid for bytes that come a few at a time. Short steps never reach the vector code.
func scanInSteps(p []byte, step int) bool {
	var s Scanner
	for at, have := 0, 0; ; {
		have = min(have+step, len(p))
		var status Status
		switch at, status = s.Scan(p[:have], at); {
		case status != Cut:
			return status == Complete && SkipSpace(p, at) == len(p)
		case have == len(p):
			return s.EndsHere(p, at)
		}
	}
}

func wantValidAsStandard(t *testing.T, p []byte) {
	t.Helper()
	want := json.Valid(p)
	if Valid(p) != want {
		t.Fatalf("Valid(%q) = %t", p, !want)
	}
	for _, step := range []int{1, 7, 60, 333} {
		if scanInSteps(p, step) != want {
			t.Fatalf("%q in steps of %d: %t", p, step, !want)
		}
	}
}

func FuzzScannerAgreesAtEveryCut(f *testing.F) {
	r := rand.New(rand.NewPCG(1, 1))
	for range testio.Rounds(1500) {
		f.Add([]byte(randomValue(r, 4)))
	}
	f.Fuzz(wantValidAsStandard)
}

func TestScannerSeesEveryWrongByte(t *testing.T) {
	const tail = `"the vector code stops some way before the end of the text"]`
	text := []byte(`[{"key": "te\nx\u00e9t", "n":-10.5,"e" :1e9}, [ true,false ,null,0,[],{ }], ` + tail)
	for i := range len(text) - len(tail) {
		changed := append([]byte(nil), text...)
		for c := range 256 {
			if changed[i] = byte(c); Valid(changed) != json.Valid(changed) {
				t.Fatalf("Valid(%q) = %t", changed, Valid(changed))
			}
		}
	}
}
