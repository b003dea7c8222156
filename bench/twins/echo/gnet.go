package main

import (
	"bytes"
	"fmt"
	"log"
	"net"
	"os"

	"github.com/panjf2000/gnet/v2"
	"github.com/panjf2000/gnet/v2/pkg/logging"

	"github.com/poolio/poolio/bench/twins/serve"
)

// A gnetEcho works on one event loop, which is quicker than one for each core, and from the loop's own buffer.
type gnetEcho struct{ gnet.BuiltinEventEngine }

func serveGnet() {
	log.Fatal(gnet.Run(new(gnetEcho), "tcp://127.0.0.1:0", gnet.WithTCPNoDelay(gnet.TCPNoDelay), gnet.WithLogger(silent{logging.GetDefaultLogger()})))
}

// silent keeps gnet's greeting out of the output, whose first line must be the address.
type silent struct{ logging.Logger }

func (silent) Infof(string, ...any) {}

func (*gnetEcho) OnBoot(engine gnet.Engine) gnet.Action {
	socket := os.NewFile(uintptr(serve.Must(engine.Dup())), "listener")
	fmt.Println("listening on", serve.Must(net.FileListener(socket)).Addr())
	return gnet.None
}

func (*gnetEcho) OnTraffic(c gnet.Conn) gnet.Action {
	input, _ := c.Peek(-1) // all that there is, which cannot fail
	if end := bytes.LastIndexByte(input, '\n') + 1; end > 0 {
		if _, err := c.Write(input[:end]); err != nil {
			return gnet.Close
		}
		_, _ = c.Discard(end)
	}
	return gnet.None
}
