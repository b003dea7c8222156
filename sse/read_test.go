package sse_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
	"github.com/poolio/poolio/sse"
)

func show(e sse.Event) string {
	return fmt.Sprintf("%s|%s|%s|%d;", e.Type, e.ID, e.Data, e.Retry.Milliseconds())
}

func readAll(t *testing.T, r io.Reader, opts ...poolio.Option) (all string, err error) {
	for e, failed := range sse.Read(r, append(opts, poolio.WithPool(pooliotest.NewPool(t)))...) {
		if err != nil {
			t.Error("the loop goes on after", err)
		}
		if err = failed; err == nil {
			all += show(e)
		}
	}
	return all, err
}

func wantAtEveryCut(t *testing.T, text, want string) {
	t.Helper()
	sources := []io.Reader{iotest.OneByteReader(strings.NewReader(text)), iotest.DataErrReader(strings.NewReader(text))}
	for cut := range min(len(text), 200) {
		sources = append(sources, io.MultiReader(strings.NewReader(text[:cut]), strings.NewReader(text[cut:])))
	}
	for i, r := range sources {
		if got, err := readAll(t, r); got != want || err != nil {
			t.Fatalf("%q from source %d gave %q and %v, want %q", text, i, got, err, want)
		}
	}
}

// Each case is a rule of the HTML standard's "Interpreting an event stream", or has the shape of one of its examples.
func TestRulesOfTheStandard(t *testing.T) {
	for text, want := range map[string]string{
		"data: ACME\ndata: +2\ndata: 10\n\n":                                    "message||ACME\n+2\n10|0;",
		": note\n\ndata: a\nid: 1\n\ndata:b\nid\n\ndata:  c\n\ndata: unended\n": "message|1|a|0;message||b|0;message|| c|0;",
		"data\n\ndata\ndata\n\ndata:":                                           "message|||0;message||\n|0;",
		"event: add\ndata: 1\n\ndata: 2\n\nevent: lost\n\ndata: 3\n\n":          "add||1|0;message||2|0;message||3|0;",
		"event: a\nevent\ndata: 1\n\n":                                          "message||1|0;",
		"id: 1\n\nid: 2\x00\ndata: a:b\n\n":                                     "message|1|a:b|0;",
		"retry: 70\n\nretry: 1x\nretry: -1\nretry\nretry:  2\ndata:\n\n":        "message|||70;",
		"retry: 99999999999999999999\ndata\n\n":                                 "message|||9223372036854;",
		"Data: a\ndata : b\n data: c\nother\n\n":                                "",
		"\ufeffdata: é\xff\n\n\ufeffdata: no\n\n":                               "message||é\xff|0;",
		"\ufeff\ufeffdata: no\n\n":                                              "",
		"":                                                                      "",
	} {
		for _, end := range []string{"\n", "\r", "\r\n"} {
			wantAtEveryCut(t, strings.ReplaceAll(text, "\n", end), want)
		}
	}
}

// byTheBook follows the standard's steps, with no care for speed.
func byTheBook(text string) (all string) {
	lines := regexp.MustCompile("\r\n|\r|\n").Split(strings.TrimPrefix(text, "\ufeff"), -1)
	var e sse.Event
	for _, line := range lines[:len(lines)-1] {
		name, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimPrefix(value, " "); {
		case line == "":
			if e.Type == "" {
				e.Type = "message"
			}
			if len(e.Data) > 0 {
				e.Data = e.Data[:len(e.Data)-1]
				all += show(e)
			}
			e.Type, e.Data = "", nil
		case name == "data":
			e.Data = append(e.Data, value+"\n"...)
		case name == "event":
			e.Type = value
		case name == "id" && !strings.Contains(value, "\x00"):
			e.ID = value
		case name == "retry" && regexp.MustCompile(`^[0-9]+$`).MatchString(value):
			var err error
			if e.Retry, err = time.ParseDuration(value + "ms"); err != nil {
				e.Retry = 1<<63 - 1
			}
		}
	}
	return all
}

func FuzzRead(f *testing.F) {
	r := rand.New(rand.NewPCG(1, 1))
	parts := []string{"data: ", "data:", "data", "event: ", "id:", "retry:", ":", "7", "é", " ", "\x00", "\ufeff", "\n", "\n", "\n\n", "\r", "\r\n"}
	for range testio.Rounds(200) {
		text := ""
		for range r.IntN(30) {
			text += parts[r.IntN(len(parts))]
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { wantAtEveryCut(t, text, byTheBook(text)) })
}

func TestEventComesWithItsEmptyLineAndABreakHoldsNothing(t *testing.T) {
	for _, text := range []string{"data: 1\r\r", "data: 1\n\ndata: unread"} {
		noMore := testio.ReaderFunc(func([]byte) (int, error) { panic("it reads on") })
		for e, err := range sse.Read(io.MultiReader(strings.NewReader(text), noMore), poolio.WithPool(pooliotest.NewPool(t))) {
			if string(e.Data) != "1" || err != nil {
				t.Errorf("%q, %v", e.Data, err)
			}
			break
		}
	}
}

func TestErrorsEndTheLoop(t *testing.T) {
	const first = "data: 1\n\n"
	for _, c := range []struct {
		rest io.Reader
		want error
	}{
		{iotest.ErrReader(io.ErrUnexpectedEOF), io.ErrUnexpectedEOF},
		{strings.NewReader(":" + strings.Repeat("x", 99) + "\r\n"), nil},
		{strings.NewReader(":" + strings.Repeat("x", 100) + "\n"), poolio.ErrTooLarge},
		{strings.NewReader(strings.Repeat("x", 1<<20)), poolio.ErrTooLarge},
		{strings.NewReader(strings.Repeat("data\n", 102)), poolio.ErrTooLarge},
	} {
		if got, err := readAll(t, io.MultiReader(strings.NewReader(first), c.rest), poolio.WithLimit(100)); got != "message||1|0;" || !errors.Is(err, c.want) {
			t.Errorf("%q and %v, want %v", got, err, c.want)
		}
	}
}

func TestLongEventThatTricklesIn(t *testing.T) {
	line := strings.Repeat("é", 250_000)
	got, err := readAll(t, iotest.OneByteReader(strings.NewReader("data:"+line+"\n"+strings.Repeat("data:x\n", 50_000)+"\n")))
	if got != "message||"+line+strings.Repeat("\nx", 50_000)+"|0;" || err != nil {
		t.Errorf("%d bytes, and %v", len(got), err)
	}
}

func TestPlainEventsAllocateNothing(t *testing.T) {
	count := func(events int) float64 {
		text := strings.Repeat("event: a\ndata: 1\n\ndata: 1\ndata: 2\n\n", events)
		return testing.AllocsPerRun(5, func() {
			for range sse.Read(strings.NewReader(text)) { //nolint:revive // reading is the work
			}
		})
	}
	if few, many := count(10), count(10_000); many > few+50 {
		t.Errorf("%v allocations, and for a few events %v", many, few)
	}
}

func TestErrorComesWithTheIDToReconnectWith(t *testing.T) {
	for text, want := range map[string]string{
		"id: 1\n\n": "1", "id: 1\n\nid: 2\ndata: cut": "1", "id: 1\ndata: a\n\n:\nid: 7\n\n": "7", "id: 3\ndata: a\n\ndata: b\n\n": "3",
	} {
		got := "no error"
		for event, err := range sse.Read(io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF))) {
			if err != nil {
				got = event.ID
			}
		}
		if got != want {
			t.Errorf("after %q: %q", text, got)
		}
	}
}
