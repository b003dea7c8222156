package conformance

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

type scanner interface {
	Buffer([]byte, int)
	Split(bufio.SplitFunc)
	Scan() bool
	Bytes() []byte
	Err() error
}

// oddSplit ends a token at each ',' and does something strange at some other bytes.
func oddSplit(data []byte, atEOF bool) (int, []byte, error) {
	i := bytes.IndexAny(data, ",$!-+~")
	if i < 0 {
		if atEOF && len(data) > 0 {
			return len(data), bytes.ToUpper(data), nil
		}
		return 0, nil, nil
	}
	switch data[i] {
	case '$':
		return 0, data[:i], bufio.ErrFinalToken
	case '~':
		return 0, nil, bufio.ErrFinalToken
	case '-':
		return -1, nil, nil
	case '+':
		return len(data) + 1, nil, nil
	case '!':
		if !atEOF {
			return 0, nil, testio.ErrBroken
		}
	}
	return i + 1, data[:i], nil
}

// emptyAtEnd never makes progress once the input has ended.
func emptyAtEnd(data []byte, atEOF bool) (int, []byte, error) {
	if atEOF && len(data) == 0 {
		return 0, []byte{}, nil
	}
	return len(data), nil, nil
}

var splits = []bufio.SplitFunc{nil, nil, bufio.ScanLines, bufio.ScanWords, bufio.ScanRunes, bufio.ScanBytes, oddSplit, emptyAtEnd}

// transcript scans on past two refusals, since bufio may then give more.
func transcript(s scanner, split bufio.SplitFunc, most int, refused func()) string {
	var text strings.Builder
	if split != nil {
		s.Split(split)
	}
	if most >= 0 {
		s.Buffer(make([]byte, most%3*most/2), most)
	}
	panicked := panicOf(func() {
		for refusals := 0; refusals < 3; {
			if s.Scan() {
				text.Write(s.Bytes())
				text.WriteByte('|')
			} else {
				refusals++
				refused()
				fmt.Fprintln(&text, s.Err())
			}
		}
	})
	return fmt.Sprint(text.String(), panicked != nil)
}

func compareScanners(t *testing.T, data []byte, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	split, most := splits[random.IntN(len(splits))], -1
	if random.IntN(2) == 0 {
		most = random.IntN(1 << random.IntN(19))
	}
	step, end := random.IntN(1<<random.IntN(14)), []error{nil, nil, io.ErrUnexpectedEOF}[random.IntN(3)]
	// Where a split function fails, what is left depends on how much was read ahead.
	steady := bytes.ContainsAny(data, "!-+")
	if steady {
		step = 1
	}
	withData := random.IntN(3) == 0 && step == 1
	source := func() io.Reader {
		var r io.Reader = &testio.Stream{Data: data, Step: step, Err: end}
		if withData {
			r = iotest.DataErrReader(r)
		}
		return r
	}
	p := poolio.NewPool(poolio.PoolConfig{Checked: seed%4 == 0 && len(data) < 5000})
	s := poolio.NewScanner(source(), poolio.WithPool(p))
	got := transcript(s, split, most, func() { wantInUse(t, p, 0) })
	if want := transcript(bufio.NewScanner(source()), split, most, func() {}); got != want {
		t.Fatalf("seed %d: got %d bytes that end %q, want %d that end %q", seed, len(got), got[max(len(got)-200, 0):], len(want), want[max(len(want)-200, 0):])
	}
	s.Release()
	wantErr(t, p.Check(), nil)
}

// randomText has lines of very different lengths.
func randomText(random *rand.Rand) []byte {
	pieces := []string{"\n", "\n", "\r\n", "\r", " ", ",", "é", "世", "\xff", "word"}
	size, longest := random.IntN(1<<random.IntN(18)), 1<<random.IntN(18)
	if size < 2000 && random.IntN(2) == 0 {
		pieces = append(pieces, strings.Split("$!-+~", "")[random.IntN(5)])
	}
	var text []byte
	for len(text) < size {
		text = append(text, pieces[random.IntN(len(pieces))]...)
		text = append(text, strings.Repeat("x", random.IntN(2)*random.IntN(min(longest, size)))...)
	}
	return text
}

func TestScannerAgreesWithBufio(t *testing.T) {
	for seed := range testio.Rounds[uint64](600) {
		text := randomText(rand.New(rand.NewPCG(seed, 1)))
		if len(text) > 20_000 && seed%8 > 0 { // bufio is quadratic in a long token that comes slowly
			text = text[:2000]
		}
		compareScanners(t, text, seed)
	}
}

func FuzzScanner(f *testing.F) {
	f.Add([]byte("one\r\n\ntwo, three$four\r"), uint64(1))
	f.Fuzz(compareScanners)
}

func TestScannersLongestTokenIsBufios(t *testing.T) {
	for _, size := range []int{64*KiB - 2, 64*KiB - 1, 64 * KiB, 64*KiB + 1} {
		for _, end := range []string{"", "\n", "\r\n"} {
			text := "a\n" + strings.Repeat("x", size) + end
			wantEqual(t, "the same", transcript(poolio.NewScanner(strings.NewReader(text)), nil, -1, func() {}) ==
				transcript(bufio.NewScanner(strings.NewReader(text)), nil, -1, func() {}), true)
		}
	}
	s := poolio.NewScanner(bytes.NewReader(lineOf(3*MiB)), poolio.WithLimit(3*MiB))
	defer s.Release()
	wantEqual(t, "a long token", s.Scan() && len(s.Bytes()) == 3*MiB-1, true)
}

func TestScannerFailures(t *testing.T) {
	counting := func(n int) io.Reader { return testio.ReaderFunc(func([]byte) (int, error) { return n, nil }) }
	for want, s := range map[error]*poolio.Scanner{
		bufio.ErrBadReadCount: poolio.NewScanner(counting(-1)),
		io.ErrNoProgress:      poolio.NewScanner(counting(0)),
		poolio.ErrBudget:      poolio.NewScanner(endless('x'), poolio.WithLimit(64*MiB), poolio.WithPool(checkedPool(t, poolio.PoolConfig{Budget: MiB}))),
	} {
		for range 2 {
			wantEqual(t, "Scan", s.Scan(), false)
		}
		wantErr(t, s.Err(), want)
		wantPanic(t, "after Scan", func() { s.Split(bufio.ScanWords) })
	}

	var s *poolio.Scanner
	s = poolio.NewScanner(testio.ReaderFunc(func(p []byte) (int, error) {
		s.Release()
		return copy(p, "line\n"), nil
	}), poolio.WithPool(checkedPool(t, poolio.PoolConfig{})))
	wantEqual(t, "Scan", s.Scan(), false)
	wantErr(t, s.Err(), poolio.ErrReleased)
}

func TestCheckedPoolSpoilsAKeptToken(t *testing.T) {
	s := poolio.NewScanner(strings.NewReader("one\ntwo\n"), poolio.WithPool(checkedPool(t, poolio.PoolConfig{})))
	defer s.Release()
	s.Scan()
	kept := map[int][]byte{}
	keep := func(token []byte) { kept[0] = token }
	keep(s.Bytes())
	s.Scan()
	wantEqual(t, "it is spoiled", string(kept[0]) != "one", true)
}

func TestLinesAreThoseOfTheInputWhateverInterruptsThem(t *testing.T) {
	for seed := range testio.Rounds[uint64](200) {
		random := rand.New(rand.NewPCG(seed, 2))
		text := randomText(random)
		source := &testio.Stream{Data: text, Step: 100 + random.IntN(1<<random.IntN(16))}
		p := poolio.NewPool(poolio.PoolConfig{Checked: seed%4 == 0})
		r := poolio.NewReader(testio.ReaderFunc(func(p []byte) (int, error) {
			if random.IntN(4) == 0 {
				return 0, os.ErrDeadlineExceeded
			}
			return source.Read(p)
		}), poolio.WithPool(p))
		for rest, ended := text, false; !ended; {
			ended = true
			for line, err := range r.Lines() {
				if errors.Is(err, os.ErrDeadlineExceeded) && line == nil {
					ended = false
					continue
				}
				want, after, whole := bytes.Cut(rest, []byte("\n"))
				if whole {
					want = bytes.TrimSuffix(want, []byte("\r"))
				}
				wantEqual(t, "a line was left", len(rest) > 0, true)
				wantBytes(t, line, want)
				rest = after
				if random.IntN(30) == 0 {
					ended = false
					break
				}
			}
			wantEqual(t, "Offset", int(r.Offset()), len(text)-len(rest))
			wantEqual(t, "it ended early", ended && len(rest) > 0, false)
		}
		wantInUse(t, p, 0)
	}
}

func TestLinesTellACutInputFromAnEnd(t *testing.T) {
	for want, source := range map[error]io.Reader{
		io.ErrUnexpectedEOF: &testio.Stream{Data: []byte(strings.Repeat("a\n", 99) + "cut"), Err: io.ErrUnexpectedEOF},
		poolio.ErrTooLarge:  strings.NewReader(strings.Repeat("a\n", 99) + "too long\n" + strings.Repeat("a\n", 99)),
	} {
		r := poolio.NewReader(source, poolio.WithLimit(5))
		var errs []error
		for _, err := range r.Lines() {
			errs = append(errs, err)
		}
		r.Release()
		wantEqual(t, "turns", len(errs), 100)
		wantErr(t, errs[99], want)
	}
}

func TestDetachLeavesNothingPooled(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{})
	b := poolio.NewBuffer(poolio.WithPool(p))
	wantEqual(t, "an empty result is nil", b.Detach() == nil, true)
	text := strings.Repeat("aé世\U0001F600", 20_000)
	for _, c := range text {
		_, _ = b.WriteRune(c)
	}
	_, _ = b.WriteRune(-1)
	wantBytes(t, b.Detach(), []byte(text+"\uFFFD"))
	wantInUse(t, p, 0)
}

func TestSplitFunctionThatSkipsLosesNothing(t *testing.T) {
	skipComments := func(data []byte, atEOF bool) (int, []byte, error) {
		n, line, err := bufio.ScanLines(data, atEOF)
		if bytes.HasPrefix(line, []byte("#")) {
			line = nil
		}
		return n, line, err
	}
	for _, lines := range []int{1, 100, 10_000} {
		text := strings.Repeat("# a\n# b\n# c\ndata\n", lines) + "# end"
		for i, r := range []io.Reader{strings.NewReader(text), iotest.DataErrReader(strings.NewReader(text)), iotest.OneByteReader(strings.NewReader(text))} {
			p := poolio.NewPool(poolio.PoolConfig{Checked: lines == 100})
			s, got := poolio.NewScanner(r, poolio.WithPool(p)), 0
			for s.Split(skipComments); s.Scan() && s.Text() == "data"; {
				got++
			}
			if got != lines || s.Err() != nil {
				t.Errorf("source %d: %d of %d lines, error %v", i, got, lines, s.Err())
			}
			wantInUse(t, p, 0)
		}
	}
}
