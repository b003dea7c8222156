module github.com/poolio/poolio/bench

go 1.26.0

require (
	github.com/bytedance/gopkg v0.1.4
	github.com/cloudwego/gopkg v0.1.4
	github.com/cloudwego/netpoll v0.7.2
	github.com/libp2p/go-buffer-pool v0.1.0
	github.com/philhofer/fwd v1.2.1
	github.com/poolio/poolio v0.0.0
	github.com/valyala/bytebufferpool v1.0.0
	google.golang.org/grpc v1.85.0
)

require golang.org/x/sys v0.48.0 // indirect

replace github.com/poolio/poolio => ../
