package conformance

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/poolio/poolio"

	"github.com/poolio/poolio/internal/testio"
)

// nextLine returns the place of the line after its call, as Check prints it.
func nextLine() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d ", file, line+1)
}

func wantReport(t *testing.T, p *poolio.Pool, parts ...string) {
	t.Helper()
	report := fmt.Sprint(p.Check())
	for _, part := range parts {
		if !strings.Contains(report, part) {
			t.Errorf("the report lacks %q:\n%s", part, report)
		}
	}
}

func TestCheckNamesEachUnreleasedHolder(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{})
	blockAt := nextLine()
	block, _ := p.Checkout(100)
	defer block.Release()

	viewAt := nextLine()
	view, _ := poolio.ReadView(strings.NewReader("text"), poolio.WithPool(p))
	defer view.Release()

	var cloneAt string
	for range 3 {
		cloneAt = nextLine()
		defer view.Clone().Release()
	}

	buffer := poolio.NewBuffer(poolio.WithPool(p))
	defer buffer.Release()
	bufferAt := nextLine()
	_ = buffer.WriteByte('x')

	const at = ": call its Release; it got its memory at\n\t"
	wantReport(t, p,
		"Block not released"+at+blockAt,
		"View not released"+at+viewAt,
		"View not released (3 times)"+at+cloneAt,
		"Buffer not released"+at+bufferAt,
		"TestCheckNamesEachUnreleasedHolder")
}

func TestCheckStillReportsALeakThatWasCollected(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{Checked: true})
	leaks["View"](t, p)
	before := fmt.Sprint(p.Check())
	collectUntil(t, "the leak is found", func() bool { return p.Stats().Leaked == 1 })
	wantReport(t, p, before, "View not released")
}

func TestCheckSeesBlocksHeldThroughAnotherPool(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{})
	other := poolio.NewBuffer(poolio.WithPool(poolio.NewPool(poolio.PoolConfig{})))
	defer other.Release()
	v := viewIn(t, p, make([]byte, 4*KiB))
	_, _ = other.WriteView(v)
	v.Release()
	wantReport(t, p, "blocks not released (1)", "another pool")
}

func TestCheckSeesItsBuffersViewOfAnotherPoolsBlocks(t *testing.T) {
	p := checkedPool(t, poolio.PoolConfig{})
	b := poolio.NewBuffer(poolio.WithPool(p))
	v := viewIn(t, poolio.NewPool(poolio.PoolConfig{}), make([]byte, 4*KiB))
	_, _ = b.WriteView(v)
	v.Release()
	defer b.Freeze().Release()
	wantReport(t, p, "View not released")
}

//pooliovet:ignore it breaks the rules on purpose
func TestCheckReportsAWriteAfterRelease(t *testing.T) {
	for _, reused := range []bool{false, true} {
		for _, c := range []poolio.PoolConfig{{Checked: true}, {Checked: true, Reserve: 1, Zero: true}} {
			p := poolio.NewPool(c)
			b := checkout(t, p, 100)
			kept := b.Bytes()
			releaseAt := nextLine()
			b.Release()
			wantErr(t, p.Check(), nil)
			copy(kept[7:], "oops")
			if reused {
				checkout(t, p, 100).Release()
			}
			for range 2 {
				wantReport(t, p, "write after release: 4 bytes changed, from offset 7", releaseAt)
			}
		}
	}
}

//pooliovet:ignore it breaks the rules on purpose
func TestCheckedPoolSpoilsAKeptSlice(t *testing.T) {
	v := viewIn(t, checkedPool(t, poolio.PoolConfig{}), []byte("text"))
	kept := v.Bytes()
	v.Release()
	wantEqual(t, "kept", string(kept), "\xdb\xdb\xdb\xdb")
}

func TestEnvironmentChecksTheDefaultPool(t *testing.T) {
	if os.Getenv("POOLIO_CHECKED") == "1" {
		b := poolio.Checkout(1)
		defer b.Release()
		wantReport(t, poolio.DefaultPool(), "Block not released")
		return
	}
	b := poolio.Checkout(1)
	defer b.Release()
	wantErr(t, poolio.DefaultPool().Check(), nil)

	child := testio.Self(t)
	child.Env = append(os.Environ(), "POOLIO_CHECKED=1")
	if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Fatalf("%v\n%s", err, out)
	}
}
