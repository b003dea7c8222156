package conformance

import (
	"io"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

// A large file takes its blocks many at a time from a cold pool. Every rule of the pool must still hold.

func TestLargeFileInAColdPool(t *testing.T) {
	data := testio.Bytes(6 * MiB)
	f := testio.File(t, data)
	for name, config := range map[string]poolio.PoolConfig{
		"plain":        {},
		"checked":      {Checked: true},
		"wiped":        {Zero: true},
		"exact budget": {Budget: 6 * MiB},
		"reserve":      {Reserve: 2},
		"odd blocks":   {BlockSize: 100_000},
		"large blocks": {BlockSize: 2 * MiB},
	} {
		t.Run(name, func(t *testing.T) {
			p := poolio.NewPool(config)
			for _, offset := range []int64{MiB + 1, 0} { // the second read finds some blocks idle
				_, _ = f.Seek(offset, io.SeekStart)
				v, err := poolio.ReadView(f, poolio.WithPool(p))
				wantErr(t, err, nil)
				wantBytes(t, v.AppendTo(nil), data[offset:])
				if inUse := p.Stats().InUse; inUse < int64(v.Len()) || inUse > int64(v.Len()+2*max(config.BlockSize, 64*KiB)) {
					t.Errorf("%d bytes are in use for a view of %d", inUse, v.Len())
				}
				part := v.Slice(3*MiB, 3*MiB+8*KiB)
				v.Release()
				if inUse := p.Stats().InUse; inUse > 16*8*KiB {
					t.Errorf("a slice of 8 KiB keeps %d bytes in use", inUse)
				}
				part.Release()
				wantInUse(t, p, 0)
			}
		})
	}
}

func TestLargeFilePastTheBudgetOfAColdPool(t *testing.T) {
	f := testio.File(t, testio.Bytes(8*MiB))
	p := checkedPool(t, poolio.PoolConfig{Budget: 5 * MiB})
	_, err := poolio.ReadView(f, poolio.WithPool(p))
	wantErr(t, err, poolio.ErrBudget)
	wantInUse(t, p, 0)
	if at, _ := f.Seek(0, io.SeekCurrent); at > 5*MiB+KiB {
		t.Errorf("%d bytes were read under a budget of %d", at, 5*MiB)
	}
}

//pooliovet:ignore it breaks the rules on purpose
func TestLeakOfALargeFileIsRecovered(t *testing.T) {
	p := poolio.NewPool(poolio.PoolConfig{Budget: 8 * MiB})
	_, err := poolio.ReadView(testio.File(t, make([]byte, 6*MiB)), poolio.WithPool(p))
	wantErr(t, err, nil)
	collectUntil(t, "the leak is found", func() bool { return p.Stats().InUse == 0 })
	if leaked := p.Stats().Leaked; leaked < 6*MiB/(64*KiB) {
		t.Errorf("only %d blocks were found", leaked)
	}
}
