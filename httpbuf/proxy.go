package httpbuf

import (
	"net/http/httputil"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/foreign"
	"github.com/poolio/poolio/internal/option"
)

// ProxyPool returns a BufferPool for a [httputil.ReverseProxy], which otherwise allocates 32 KiB for each
// reply. Its slices count in p's budget, but are never refused. It ignores a Put of a slice that is not out.
// Nil means the default pool.
func ProxyPool(p *poolio.Pool) httputil.BufferPool {
	return &foreign.Buffers{Pool: option.Resolve([]poolio.Option{poolio.WithPool(p)}).Pool, Size: 32 << 10}
}
