package conformance

import (
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
	"github.com/poolio/poolio/internal/testio"
)

// The hub gives up its history a message at a time, and none of those tries is a refusal.
func TestRefusedWriteToAHubCountsOnce(t *testing.T) {
	for _, size := range []int{200 * KiB, MiB} {
		p := checkedPool(t, poolio.PoolConfig{Budget: 256 * KiB})
		other := checkout(t, p, 128*KiB)
		hub := fanout.New(fanout.Config{Pool: p, History: MiB})
		for range 300 {
			wantErr(t, errOf(hub.Write([]byte("short"))), nil)
		}
		wantErr(t, errOf(hub.Write(make([]byte, size))), poolio.ErrBudget)
		wantEqual(t, "Refused", p.Stats().Refused, 1)
		other.Release()
		wantErr(t, hub.Close(), nil)
	}
}

// Moving to a smaller block would save nothing, since the reserve's is there anyway.
func TestReadViewStaysInItsBlockOfAReserveWithPlenty(t *testing.T) {
	for _, n := range []int{1, 600, 5000, 40 * KiB} {
		p := poolio.NewPool(poolio.PoolConfig{Reserve: 64})
		for range 3 {
			before := p.Stats()
			v, err := poolio.ReadView(&testio.Stream{Data: testio.Bytes(n)}, poolio.WithPool(p))
			wantErr(t, err, nil)
			wantEqual(t, "checkouts", p.Stats().Checkouts-before.Checkouts, 1)
			wantEqual(t, "ReserveFree", p.Stats().ReserveFree, 63)
			wantBytes(t, v.Bytes(), testio.Bytes(n))
			v.Release()
		}
	}
}
