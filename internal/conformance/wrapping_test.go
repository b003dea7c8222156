package conformance

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

// The tests in this file are of the places where wrapping meets the other features.

func TestEndOfTheInputOverBufio(t *testing.T) {
	over := func() *poolio.Reader {
		return poolio.NewReader(bufio.NewReader(strings.NewReader("one\ntwo")), poolio.WithPool(pooliotest.NewPool(t)))
	}
	var lines []string
	for line := range over().Lines() {
		lines = append(lines, string(line))
	}
	wantEqual(t, "lines", strings.Join(lines, " "), "one two")
	for _, call := range gathering {
		wantErr(t, call(over(), 100), io.ErrUnexpectedEOF)
	}
}

func TestCheckedPoolLeavesBufiosBytesAlone(t *testing.T) {
	inner := bufio.NewReader(&script{messages: [][]byte{lineOf(5000), []byte("HELLO\n"), []byte("first\n")}})
	r := poolio.NewReader(inner, poolio.WithPool(pooliotest.NewPool(t)))
	wantErr(t, errOf(r.ReadUntil("\n")), nil)
	wantErr(t, errOf(r.ReadSlice('\n')), nil)
	_, _ = inner.Peek(1)
	r.Release()
	rest, _ := inner.ReadString('\n')
	wantEqual(t, "the rest", rest, "first\n")
}

func TestResetOverBufioForgetsTheOldSource(t *testing.T) {
	inner := bufio.NewReader(strings.NewReader(strings.Repeat("old", 2000)))
	r := poolio.NewReader(inner, poolio.WithPool(pooliotest.NewPool(t)))
	wantErr(t, errOf(r.Next(10_000)), io.ErrUnexpectedEOF)
	inner.Reset(strings.NewReader("new"))
	r.Reset(inner)
	got, _ := r.ReadString('\n')
	wantEqual(t, "read", got, "new")
}

func TestSearchOverBufioStartsAgainAfterATimeout(t *testing.T) {
	source := &testio.Stream{Data: []byte("0123456789"), Err: os.ErrDeadlineExceeded}
	inner := bufio.NewReader(source)
	r := poolio.NewReader(inner)
	wantErr(t, errOf(r.ReadUntil("\n")), os.ErrDeadlineExceeded)
	_, _ = inner.Discard(10)
	source.Data = []byte("ab\ncdefghijkl\n")
	line, _ := r.ReadUntil("\n")
	wantEqual(t, "line", string(line), "ab\n")
}

//pooliovet:ignore a wrapper's end leaves it usable
func TestWrappingForEachRecordCopiesLittle(t *testing.T) {
	p := pooliotest.NewPool(t)
	v := viewIn(t, p, make([]byte, MiB))
	defer v.Release()
	sink := new(testio.Sink)
	w := poolio.NewWriter(sink, poolio.WithPool(p))
	for _, r := range []*poolio.Reader{v.NewReader(), poolio.NewReader(bytes.NewReader(v.Bytes()))} {
		allocated := allocatedBy(func() {
			for range KiB {
				wrapper := poolio.NewReaderSize(r, 4*KiB)
				wantErr(t, wrapper.Skip(KiB), nil)
				wrapper.Release()
			}
		})
		wantAtMost(t, "bytes allocated", allocated, 8*MiB)
	}
	for range 100 {
		wrapper := poolio.NewWriterSize(w, 64*KiB)
		_, _ = wrapper.Write(make([]byte, KiB))
		wrapper.Release()
		wantAtMost(t, "Buffered", w.Buffered(), 4*KiB)
	}
	wantErr(t, w.Close(), nil)
	wantEqual(t, "sizes", [2]int{len(sink.Data), slices.Max(sink.Writes)}, [2]int{100 * KiB, 4 * KiB})
}

func TestCopyThroughAWriterKeepsToCopysSize(t *testing.T) {
	sink := new(testio.Sink)
	r, w := poolio.NewReader(bytes.NewReader(make([]byte, MiB))), poolio.NewWriter(sink)
	wantErr(t, errors.Join(errOf(r.CopyN(w, MiB)), w.Close()), nil)
	wantAtMost(t, "the longest write", slices.Max(sink.Writes), 32*KiB)
}

func TestPipeStaysBoundedBehindASlowSink(t *testing.T) {
	p := pooliotest.NewPool(t)
	r, w := poolio.Pipe(64*KiB, poolio.WithPool(p))
	go func() { _ = w.CloseWithError(errOf(w.Write(make([]byte, 4*MiB)))) }()
	var most int64
	n, err := r.WriteTo(testio.WriterFunc(func(data []byte) (int, error) {
		time.Sleep(50 * time.Microsecond) // so that the writer gets ahead
		most = max(most, p.Stats().InUse)
		return len(data), nil
	}))
	wantErr(t, err, nil)
	wantEqual(t, "written", n, 4*MiB)
	wantAtMost(t, "InUse", most, 256*KiB)
}

func TestScannerLeavesAloneTheTokensThatItsFunctionMade(t *testing.T) {
	s := poolio.NewScanner(&testio.Stream{Data: []byte("one\ntwo\nsix\n"), Step: 4})
	s.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, token, err := bufio.ScanLines(data, atEOF)
		return advance, bytes.Clone(token), err
	})
	var tokens [][]byte
	for s.Scan() {
		tokens = append(tokens, pastItsLoan(s.Bytes()))
	}
	wantEqual(t, "tokens", string(bytes.Join(tokens, []byte(" "))), "one two six")
}

func TestLastTokenOutlastsAFailureAndWiping(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{Zero: true})
	s := poolio.NewScanner(strings.NewReader("secret\nlast\n"+strings.Repeat("x", MiB)), poolio.WithPool(p))
	var tokens [][]byte
	for s.Scan() {
		tokens = append(tokens, pastItsLoan(s.Bytes()))
	}
	wantErr(t, s.Err(), bufio.ErrTooLong)
	wantEqual(t, "tokens", string(bytes.Join(tokens, nil)), "\x00\x00\x00\x00\x00\x00last")
	wantInUse(t, p, 0)
}

func TestGatheredWriteTellsOfAReset(t *testing.T) {
	near, far := testio.Conns(t, "tcp")
	_ = far.(*net.TCPConn).SetLinger(0)
	go func() {
		_, _ = far.Read(make([]byte, 1))
		_ = far.Close()
	}()
	v := poolio.ViewOf(make([]byte, 16*MiB), make([]byte, 16*MiB))
	defer v.Release()
	wantErr(t, errOf(v.WriteTo(near)), syscall.ECONNRESET)
}

func TestHintedReadFitsBesideASmallHolder(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{Budget: 128 * KiB})
	defer checkout(t, p, 4*KiB).Release()
	v, err := poolio.ReadView(&testio.Stream{Data: make([]byte, 100_000)}, poolio.WithPool(p), poolio.WithSizeHint(100_000), poolio.WithWait(t.Context()))
	defer v.Release()
	wantErr(t, err, nil)
}
