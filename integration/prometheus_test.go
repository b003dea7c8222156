package integration_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
)

func TestAScrapeHasTheFiguresOfThatMoment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The collector never takes a reserve, so Idle is exact.
		pool := poolio.NewPool(poolio.PoolConfig{BlockSize: 4096, Reserve: 3, Budget: 4096})
		hub := fanout.New(fanout.Config{MaxLag: 2500})
		defer func() { _ = hub.Close() }()
		reg := prometheus.NewPedanticRegistry()
		exportStats(prometheus.WrapRegistererWith(prometheus.Labels{"name": "a"}, reg), pool, hub)
		exportStats(prometheus.WrapRegistererWith(prometheus.Labels{"name": "b"}, reg), nil, hub)
		scrape := func(want map[string]int64) {
			t.Helper()
			synctest.Wait()
			families, err := reg.Gather()
			if err != nil {
				t.Fatal(err)
			}
			got := map[string]int64{}
			for _, family := range families {
				m := family.Metric[0]
				got[family.GetName()] = int64(m.GetGauge().GetValue() + m.GetCounter().GetValue())
			}
			for name, n := range want {
				if value, ok := got["poolio_"+name]; !ok || value != n {
					t.Errorf("want %s %d, got %v", name, n, got)
				}
			}
		}

		block, err := pool.Checkout(4096)
		if err != nil {
			t.Fatal(err)
		}
		for range 2 {
			if _, err := pool.Checkout(4096); !errors.Is(err, poolio.ErrBudget) {
				t.Errorf("past the budget: %v", err)
			}
		}
		go func() {
			next, err := pool.CheckoutContext(context.Background(), 4096)
			if err != nil {
				t.Error(err)
				return
			}
			next.Release()
		}()
		scrape(map[string]int64{"pool_in_use_bytes": 4096, "pool_idle_bytes": 8192, "pool_waiting": 1, "pool_refused_total": 2})
		block.Release()
		scrape(map[string]int64{"pool_in_use_bytes": 0, "pool_idle_bytes": 12288, "pool_waiting": 0, "pool_leaked_total": 0})

		slow, skipping := hub.Subscribe(fanout.Disconnect), hub.Subscribe(fanout.Skip)
		defer func() { _, _ = slow.Close(), skipping.Close() }()
		publish := func(n int) {
			for range n {
				if _, err := hub.Write(make([]byte, 1000)); err != nil {
					t.Fatal(err)
				}
			}
		}
		publish(1)
		scrape(map[string]int64{"hub_subscribers": 2, "hub_retained_bytes": 1000, "hub_published_total": 1})
		publish(9)
		var batch [1]poolio.View
		if _, err := skipping.NextBatch(t.Context(), batch[:]); err != nil {
			t.Fatal(err)
		}
		batch[0].Release()
		skipped := hub.Stats().Skipped
		if skipped == 0 {
			t.Error("nothing was skipped")
		}
		scrape(map[string]int64{"hub_subscribers": 1, "hub_published_total": 10, "hub_disconnected_total": 1, "hub_skipped_total": skipped})
	})
}
