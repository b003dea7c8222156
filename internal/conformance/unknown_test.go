package conformance

import (
	"bufio"
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/testio"
)

// A twinCall is a use of an unknown source or sink by the standard library, if std is set, or else by poolio.
// Both draw the same random numbers.
type twinCall[T any] func(std bool, end T, random *rand.Rand, in poolio.Option)

func eachTwinCall[T any](t *testing.T, calls map[string]twinCall[T], test func(t *testing.T, seed uint64, run func(std bool, end T))) {
	pools := []*poolio.Pool{
		poolio.NewPool(poolio.PoolConfig{}),
		poolio.NewPool(poolio.PoolConfig{BlockSize: 1000, Reserve: 2}),
		poolio.NewPool(poolio.PoolConfig{BlockSize: 200 * KiB}),
	}
	for name, call := range calls {
		t.Run(name, func(t *testing.T) {
			for seed := range testio.Rounds(uint64(45)) {
				test(t, seed, func(std bool, end T) {
					call(std, end, rand.New(rand.NewPCG(seed, 2)), poolio.WithPool(pools[seed%3]))
				})
			}
		})
	}
}

// linesOfAnyLength has lines of up to 20 KiB, most of them short.
var linesOfAnyLength = func() (text []byte) {
	for random := rand.New(rand.NewPCG(1, 3)); len(text) < 150*KiB; {
		text = append(text, bytes.Repeat([]byte("aé"), random.IntN([]int{10, 10, 100, 100, 1000, 7000}[random.IntN(6)]))...)
		text = append(text, '\n')
	}
	return text
}()

func anyLength(random *rand.Rand) int { return 1 + random.IntN(32*KiB>>(3*random.IntN(4))) }

// anySize returns the size of a reader or a writer, or 0 for the default.
func anySize(random *rand.Rand) int { return []int{0, 0, 0, 300, 5000, 50_000}[random.IntN(6)] }

func twinReader(std bool, src io.Reader, size int, in poolio.Option) (_ bufioReader, release func()) {
	if !std {
		r := sized(size, src, poolio.NewReader, poolio.NewReaderSize, in)
		return r, r.Release
	}
	if size == 0 {
		return bufio.NewReader(src), func() {}
	}
	return bufio.NewReaderSize(src, size), func() {}
}

func twinWriter(std bool, dst io.Writer, size int, in poolio.Option) bufioWriter {
	if std {
		return bufio.NewWriterSize(dst, size)
	}
	return sized(size, dst, poolio.NewWriter, poolio.NewWriterSize, in)
}

func twinCopy(std bool, dst io.Writer, src io.Reader, in poolio.Option) {
	if std {
		_, _ = io.Copy(dst, src)
	} else {
		_, _ = poolio.Copy(dst, src, in)
	}
}

// The standard library reads first, and many messages are made as long as its room. poolio then gets the same ones.
func TestSourceOfWholeMessagesGetsTheRoomThatTheStandardLibraryGives(t *testing.T) {
	reading := func(steps ...func(r bufioReader, n int) error) twinCall[io.Reader] {
		return func(std bool, src io.Reader, random *rand.Rand, in poolio.Option) {
			r, release := twinReader(std, src, anySize(random), in)
			defer release()
			for err := error(nil); err == nil; {
				err = steps[random.IntN(len(steps))](r, anyLength(random))
			}
		}
	}
	line := func(r bufioReader, _ int) error { return errOf(r.ReadString('\n')) }
	full := func(r bufioReader, n int) error { return errOf(io.ReadFull(r, make([]byte, n))) }
	discard := func(r bufioReader, n int) error { return errOf(r.Discard(n)) }
	peek := func(r bufioReader, n int) error { return errOf(r.Peek(n % 300)) }
	oneByte := func(r bufioReader, _ int) error { return errOf(r.ReadByte()) }
	next := func(r bufioReader, n int) error {
		if r, ok := r.(*poolio.Reader); ok {
			return errOf(r.Next(n))
		}
		return full(r, n)
	}
	take := func(r bufioReader, n int) error {
		if r, ok := r.(*poolio.Reader); ok {
			v, err := r.Take(n)
			v.Release()
			return err
		}
		return full(r, n)
	}
	eachTwinCall(t, map[string]twinCall[io.Reader]{
		"ReadString": reading(line),
		"ReadFull":   reading(full),
		"Discard":    reading(discard, peek),
		"Next":       reading(next),
		"Take":       reading(take),
		"mixed":      reading(line, full, discard, peek, oneByte, next, take),
		"Reader.WriteTo": reading(oneByte, func(r bufioReader, _ int) error {
			_, _ = r.WriteTo(nowhere)
			return io.EOF
		}),
		"Scanner": func(std bool, src io.Reader, random *rand.Rand, in poolio.Option) {
			var s scanner = poolio.NewScanner(src, in)
			if std {
				s = bufio.NewScanner(src)
			}
			if size := anySize(random); size > 0 {
				s.Buffer(make([]byte, max(2*size, 4*KiB)), MiB)
			}
			for s.Scan() {
				_ = s.Bytes()
			}
		},
		"Copy": func(std bool, src io.Reader, _ *rand.Rand, in poolio.Option) { twinCopy(std, nowhere, src, in) },
		"Copy to a pipe": func(std bool, src io.Reader, _ *rand.Rand, in poolio.Option) {
			r, w := poolio.Pipe(MiB, in)
			defer func() { _ = r.Close() }()
			twinCopy(std, map[bool]io.Writer{true: nowhere, false: w}[std], src, in)
		},
		"Writer.ReadFrom": func(std bool, src io.Reader, random *rand.Rand, in poolio.Option) {
			w := twinWriter(std, nowhere, anySize(random), in)
			_, _ = w.Write(linesOfAnyLength[:anyLength(random)])
			_, _ = w.ReadFrom(src)
			_ = w.Flush()
		},
	}, func(t *testing.T, seed uint64, run func(bool, io.Reader)) {
		var messages [][]byte
		random, rest := rand.New(rand.NewPCG(seed, 4)), linesOfAnyLength
		run(true, testio.ReaderFunc(func(p []byte) (int, error) {
			if len(rest) == 0 {
				return 0, io.EOF
			}
			if random.IntN(2) == 0 {
				p = p[:min(len(p), anyLength(random))]
			}
			n := copy(p, rest)
			messages, rest = append(messages, rest[:n]), rest[n:]
			return n, nil
		}))
		run(false, testio.ReaderFunc(func(p []byte) (int, error) {
			if len(messages) == 0 {
				return 0, io.EOF
			}
			if len(p) < len(messages[0]) {
				t.Fatalf("seed %d: room of %d bytes for a message of %d", seed, len(p), len(messages[0]))
			}
			n := copy(p, messages[0])
			messages = messages[1:]
			return n, nil
		}))
		wantEqual(t, "messages left", len(messages), 0)
	})
}

func TestUnknownSinkGetsNoLongerWriteThanFromTheStandardLibrary(t *testing.T) {
	data := linesOfAnyLength
	file := testio.File(t, data)
	source := func(random *rand.Rand) io.Reader {
		if random.IntN(2) == 0 {
			return &testio.Stream{Data: data}
		}
		_, _ = file.Seek(0, io.SeekStart)
		return file
	}
	eachTwinCall(t, map[string]twinCall[io.Writer]{
		"Copy": func(std bool, dst io.Writer, random *rand.Rand, in poolio.Option) {
			twinCopy(std, dst, source(random), in)
		},
		"Writer": func(std bool, dst io.Writer, random *rand.Rand, in poolio.Option) {
			w := twinWriter(std, dst, anySize(random), in)
			for range 30 {
				switch p := data[:anyLength(random)/8]; random.IntN(5) {
				case 0:
					_, _ = w.Write(p)
				case 1:
					_, _ = w.WriteString(string(p))
				case 2:
					_, _ = w.Write(append(w.AvailableBuffer(), p...))
				case 3:
					_, _ = w.WriteRune('é')
				case 4:
					_, _ = w.ReadFrom(&testio.Stream{Data: p})
				}
			}
			_, _ = w.ReadFrom(source(random))
			_ = w.Flush()
		},
		"Reader.WriteTo": func(std bool, dst io.Writer, random *rand.Rand, in poolio.Option) {
			r, release := twinReader(std, source(random), anySize(random), in)
			defer release()
			_, _ = r.Peek(1)
			_, _ = r.WriteTo(dst)
		},
		"Reader.CopyN": func(std bool, dst io.Writer, random *rand.Rand, in poolio.Option) {
			r, release := twinReader(std, source(random), anySize(random), in)
			defer release()
			if std {
				_, _ = io.CopyN(dst, r, 140*KiB)
			} else {
				_, _ = r.(*poolio.Reader).CopyN(dst, 140*KiB)
			}
		},
		"Pipe": func(std bool, dst io.Writer, _ *rand.Rand, in poolio.Option) {
			r, w := poolio.Pipe(MiB, in)
			defer func() { _ = r.Close() }()
			_, _ = w.Write(data)
			_ = w.Close()
			twinCopy(std, dst, map[bool]io.Reader{true: struct{ io.Reader }{r}, false: r}[std], in)
		},
	}, func(t *testing.T, seed uint64, run func(bool, io.Writer)) {
		writes := func(std bool) (longest, total int) {
			run(std, testio.WriterFunc(func(p []byte) (int, error) {
				longest, total = max(longest, len(p)), total+len(p)
				return len(p), nil
			}))
			return longest, total
		}
		most, all := writes(true)
		if longest, total := writes(false); longest > most || total != all {
			t.Fatalf("seed %d: %d bytes in writes of up to %d, want %d in writes of up to %d", seed, total, longest, all, most)
		}
	})
}

func TestBufferAndViewOfManyPiecesAreOneMessage(t *testing.T) {
	for _, size := range []int{KiB, 20 * KiB} {
		p := checkedPool(t, poolio.PoolConfig{})
		v := piecesIn(p, 50, size)
		defer v.Release()
		wantEqual(t, "pieces", len(chunksOf(v)), 50)

		var sink testio.Sink
		b := poolio.NewBuffer(poolio.WithPool(p))
		_, _ = b.WriteView(v)
		wantErr(t, errOf(b.WriteTo(&sink)), nil)

		batches := poolio.NewBatchWriter(&sink, 0, 0, poolio.WithPool(p))
		wantErr(t, errOf(v.WriteTo(batches)), nil)
		wantErr(t, batches.Close(), nil)
		if want := []int{v.Len(), v.Len()}; !slices.Equal(sink.Writes, want) {
			t.Errorf("writes of %v from a Buffer and a BatchWriter, want %v", sink.Writes, want)
		}

		hub := fanout.New(fanout.Config{Pool: p})
		wantErr(t, errOf(v.WriteTo(hub)), nil)
		wantEqual(t, "Published", hub.Stats().Published, 1)
		wantErr(t, hub.Close(), nil)
	}
}
