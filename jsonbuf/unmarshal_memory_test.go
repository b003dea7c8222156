//go:build !purego

package jsonbuf_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
)

func allocatedBy(f func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestDecodingTakesMemoryInProportionToItsInput(t *testing.T) {
	for name, document := range map[string]func(n int) string{
		"a long number":  func(n int) string { return `{"Any":0.` + strings.Repeat("1", n) + "}" },
		"escapes":        func(n int) string { return `{"Any":"` + strings.Repeat(`\n`, n/2) + `"}` },
		"duplicate keys": func(n int) string { return `{` + strings.Repeat(`"any":[1],`, n/10) + `"x":1}` },
		"long, short lists": func(n int) string {
			return `{"Links":[` + strings.Repeat(`{"Links":[{},{},{},{}]},{"Links":[{}]},`, n/40) + `{}]}`
		},
		"lists in lists": func(n int) string {
			return `{"Links":[{"Links":[` + strings.Repeat("{},", 300) + "{}]}," + strings.Repeat(`{"Links":[`, 2000) + strings.Repeat("]}", 2000) + "]}" + strings.Repeat(" ", n)
		},
		"white space": func(n int) string { return strings.Repeat(" ", n/2) + "{" + strings.Repeat("\n", n/2) + "}" },
	} {
		for call, decode := range map[string]func(string) error{
			"Unmarshal": func(text string) error { return jsonbuf.Unmarshal([]byte(text), new(chain)) },
			"a byte at a time": func(text string) error {
				return jsonbuf.NewDecoder(iotest.OneByteReader(strings.NewReader(text))).Decode(new(chain))
			},
		} {
			for _, n := range []int{30_000, 300_000} {
				text := document(n)
				var err error
				if got := allocatedBy(func() { err = decode(text) }); err != nil || got > 60*n+1<<20 {
					t.Errorf("%s, %s: %d bytes for %d, and %v", name, call, got, n, err)
				}
			}
		}
	}
}

func TestShortDocumentAllocatesLittleAfterALongOne(t *testing.T) {
	type wide struct {
		Name string
		Rest [100]string
	}
	long := []byte("[" + strings.Repeat("{},", 5000) + "{}]")
	_ = jsonbuf.Unmarshal(long, new([]wide))
	if got := allocatedBy(func() { _ = jsonbuf.Unmarshal([]byte("[{}]"), new([]wide)) }); got > 10_000 {
		t.Errorf("%d bytes", got)
	}
}

func TestKeptStringKeepsLittleAlive(t *testing.T) {
	const kept, slack = 200, 100_000
	words := `"word",` + strings.Repeat(`"`+strings.Repeat("x", 400)+`",`, 30) + `"` + strings.Repeat("y", 10_000) + `"`
	text := []byte("[" + strings.Repeat(words+",", kept-1) + words + "]")
	for name, keep := range map[string]func() []any{
		"typed": func() (some []any) {
			var all []string
			_ = jsonbuf.Unmarshal(text, &all)
			for i := 0; i < len(all); i += 32 {
				some = append(some, all[i])
			}
			return some
		},
		"in an interface": func() (some []any) {
			var all []any
			_ = jsonbuf.Unmarshal(text, &all)
			for i := 0; i < len(all); i += 32 {
				some = append(some, all[i])
			}
			return some
		},
	} {
		before := testio.LiveHeap()
		some := keep()
		if held := testio.LiveHeap() - before; len(some) != kept || held > kept*4096+slack {
			t.Errorf("%s: %d strings keep %d bytes alive", name, len(some), held)
		}
		runtime.KeepAlive(some)
	}
	runtime.KeepAlive(text)
}

// A pointer that the collector did not see would be freed, and its memory given to another document.
func TestDecodedValuesSurviveCollections(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	r := &inventor{Rand: rand.New(rand.NewPCG(7, 7)), text: "text", toDecode: true}
	var got, want []any
	for i := range testio.Rounds(600) {
		typ := r.decodedType(3)
		text := []byte(r.documentFor(typ))
		ours, std := r.targetsOf(oneOf(r, typ, typ, reflect.TypeFor[any]()))
		_, _ = jsonbuf.Unmarshal(text, ours), json.Unmarshal(text, std)
		if got, want = append(got, ours), append(want, std); i%50 == 0 {
			runtime.GC()
		}
	}
	for i := range got {
		same := func(any) error { return nil }
		if a, b := decoded(got[i], same), decoded(want[i], same); a != b {
			t.Fatalf("%s\nwant %s", fmt.Sprintf("%.500s", a), fmt.Sprintf("%.500s", b))
		}
	}
}
