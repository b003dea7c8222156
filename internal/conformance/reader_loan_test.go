package conformance

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

// net/textproto, for one, peeks at the next line while it holds the last.
func TestCallsThatNeitherReadNorConsumeKeepTheLoan(t *testing.T) {
	const input = fourBytes + "the rest of the input"
	calls := map[string]func(*poolio.Reader){
		"Peek":              func(r *poolio.Reader) { _, _ = r.Peek(2) },
		"longer Peeks":      func(r *poolio.Reader) { _, _ = r.Peek(2); _, _ = r.Peek(9); _, _ = r.Peek(r.Buffered()) },
		"Peek of nothing":   func(r *poolio.Reader) { _, _ = r.Peek(0); _, _ = r.Peek(-1) },
		"Peek past the end": func(r *poolio.Reader) { _, _ = r.Peek(100) },
		"Peek at the end":   func(r *poolio.Reader) { _, _ = r.Discard(r.Buffered()); _, _ = r.Peek(1) },
		"Discard and Peek":  func(r *poolio.Reader) { _, _ = r.Discard(8); _, _ = r.Peek(8) },
		"empty calls":       func(r *poolio.Reader) { _, _ = r.Discard(0); _, _ = r.Read(nil) },
		"unreading":         func(r *poolio.Reader) { _, _ = r.UnreadRune(), r.UnreadByte() },
	}
	for name, call := range calls {
		for _, c := range []poolio.PoolConfig{{BlockSize: 8}, {BlockSize: 8, Checked: true}, {Reserve: 1}, {Zero: true}} {
			other := bystander{pool: poolio.NewPool(c)}
			v := viewIn(t, other.pool, []byte(input))
			// Neither has more to read: the source gives its end with its data.
			readers := []*poolio.Reader{v.NewReader(), poolio.NewReader(iotest.DataErrReader(strings.NewReader(input)), poolio.WithPool(other.pool))}
			v.Release()
			for _, r := range readers {
				line, _ := r.ReadSlice('\n')
				call(r)
				other.arrive()
				block := checkout(t, other.pool, 8)
				clear(block.Bytes())
				wantEqual(t, "the line after "+name, string(line), fourBytes) //pooliovet:ignore these calls keep it
				block.Release()
				other.leave(t)
				r.Release()
			}
			wantErr(t, other.pool.Check(), nil)
			wantInUse(t, other.pool, 0)
		}
	}
}

func TestPeekKeepsALoanThatIsLongerThanTheSize(t *testing.T) {
	r, _ := newReader(t, strings.NewReader(strings.Repeat("x", 100*KiB)+"\nmore"), poolio.PoolConfig{})
	line, _ := r.ReadUntil("\n")
	_, _ = r.Peek(r.Buffered())
	wantEqual(t, "the line", string(line[:3]), "xxx")
}

func TestPeekingThroughManyBlocksLetsThemGo(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{BlockSize: KiB})
	v := viewIn(t, p, make([]byte, MiB))
	ofView := v.NewReader()
	v.Release()
	afterTake := poolio.NewReader(&testio.Stream{Data: make([]byte, MiB), Err: testio.ErrBroken}, poolio.WithPool(p))
	for _, r := range []*poolio.Reader{ofView, afterTake} {
		_ = counted["Take"](r, 2*MiB)
		for r.Buffered() >= 2*KiB {
			wantErr(t, errors.Join(errOf(r.Peek(2*KiB)), r.Skip(100)), nil)
			wantAtMost(t, "InUse", p.Stats().InUse, int64(r.Buffered()+640*KiB))
		}
		r.Release()
	}
}

func TestErrorThatCameWithDataIsReturnedByEveryCallThatDrains(t *testing.T) {
	for name, drain := range map[string]func(*poolio.Reader) error{
		"WriteTo":             func(r *poolio.Reader) error { return errOf(r.WriteTo(nowhere)) },
		"WriteTo, ReaderFrom": func(r *poolio.Reader) error { return errOf(r.WriteTo(io.Discard)) },
		"Copy":                func(r *poolio.Reader) error { return errOf(poolio.Copy(nowhere, r)) },
		"ReadAll":             func(r *poolio.Reader) error { return errOf(poolio.ReadAll(r)) },
		"CopyN":               func(r *poolio.Reader) error { return errOf(r.CopyN(nowhere, 100)) },
		"Discard":             func(r *poolio.Reader) error { return errOf(r.Discard(100)) },
		"Skip":                func(r *poolio.Reader) error { return r.Skip(100) },
		"SkipUntil":           func(r *poolio.Reader) error { return r.SkipUntil("\n") },
		"ReadString":          func(r *poolio.Reader) error { return errOf(r.ReadString('\n')) },
	} {
		for _, before := range []int{0, 1, 4} { // bytes that an earlier call consumed
			failed := false
			r, _ := newReader(t, testio.ReaderFunc(func(p []byte) (int, error) {
				if failed {
					return 0, io.EOF
				}
				failed = true
				return copy(p, "data"), testio.ErrBroken
			}), poolio.PoolConfig{})
			_, _ = r.Next(before)
			wantEqual(t, "the error of "+name, drain(r), testio.ErrBroken)
		}
	}
}
