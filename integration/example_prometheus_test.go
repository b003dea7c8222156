package integration_test

import (
	"fmt"
	"log"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/fanout"
)

// exportStats has each scrape read the figures of a pool and a hub. For several, give each call a label with
// prometheus.WrapRegistererWith.
func exportStats(reg prometheus.Registerer, pool *poolio.Pool, hub *fanout.Hub) {
	gauge := func(name, help string, read func() int64) {
		opts := prometheus.GaugeOpts{Namespace: "poolio", Name: name, Help: help}
		reg.MustRegister(prometheus.NewGaugeFunc(opts, func() float64 { return float64(read()) }))
	}
	counter := func(name, help string, read func() int64) {
		opts := prometheus.CounterOpts{Namespace: "poolio", Name: name, Help: help}
		reg.MustRegister(prometheus.NewCounterFunc(opts, func() float64 { return float64(read()) }))
	}
	gauge("pool_in_use_bytes", "Checked out.", func() int64 { return pool.Stats().InUse })
	gauge("pool_idle_bytes", "Kept for reuse.", func() int64 { return pool.Stats().Idle })
	gauge("pool_waiting", "Callers that wait for the budget.", func() int64 { return int64(pool.Stats().Waiting) })
	counter("pool_refused_total", "Checkouts past the budget.", func() int64 { return pool.Stats().Refused })
	counter("pool_leaked_total", "Blocks never released.", func() int64 { return pool.Stats().Leaked })
	gauge("hub_subscribers", "Subscribers now.", func() int64 { return int64(hub.Stats().Subscribers) })
	gauge("hub_retained_bytes", "Messages held.", func() int64 { return hub.Stats().Retained })
	counter("hub_published_total", "Messages published.", func() int64 { return hub.Stats().Published })
	counter("hub_skipped_total", "Messages that subscribers missed.", func() int64 { return hub.Stats().Skipped })
	counter("hub_disconnected_total", "Subscribers cut off as slow.", func() int64 { return hub.Stats().Disconnected })
}

func Example_prometheus() {
	pool := poolio.NewPool(poolio.PoolConfig{Budget: 64 << 20})
	hub := fanout.New(fanout.Config{Pool: pool})
	defer func() { _ = hub.Close() }()
	reg := prometheus.NewRegistry()
	exportStats(reg, pool, hub)

	fmt.Fprint(hub, "one")
	families, err := reg.Gather()
	if err != nil {
		log.Print(err)
	}
	for _, family := range families {
		if counter := family.Metric[0].Counter; counter != nil {
			fmt.Println(family.GetName(), counter.GetValue())
		}
	}
	// Output:
	// poolio_hub_disconnected_total 0
	// poolio_hub_published_total 1
	// poolio_hub_skipped_total 0
	// poolio_pool_leaked_total 0
	// poolio_pool_refused_total 0
}
