package main

import (
	"bytes"
	"fmt"
	"net"
	"os"

	"github.com/panjf2000/gnet/v2"
	"github.com/panjf2000/gnet/v2/pkg/logging"
)

// A gnetEcho answers each line with itself, on the event loop and from the loop's own buffer.
type gnetEcho struct {
	gnet.BuiltinEventEngine
	err error
}

func serveGnet(multicore bool) error {
	var e gnetEcho
	err := gnet.Run(&e, "tcp://127.0.0.1:0", gnet.WithMulticore(multicore),
		gnet.WithTCPNoDelay(gnet.TCPNoDelay), gnet.WithLogger(silent{logging.GetDefaultLogger()}))
	if err != nil {
		return err
	}
	return e.err
}

// silent keeps gnet's greeting out of the output, whose first line must be the address.
type silent struct{ logging.Logger }

func (silent) Infof(string, ...any) {}

func (e *gnetEcho) OnBoot(engine gnet.Engine) gnet.Action {
	e.err = announce(engine)
	if e.err != nil {
		return gnet.Shutdown
	}
	return gnet.None
}

// announce prints the engine's address, which gnet tells only through its socket.
func announce(engine gnet.Engine) error {
	fd, err := engine.Dup()
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), "listener")
	defer file.Close()
	l, err := net.FileListener(file)
	if err != nil {
		return err
	}
	defer l.Close()
	fmt.Println("listening on", l.Addr())
	return nil
}

func (*gnetEcho) OnTraffic(c gnet.Conn) gnet.Action {
	input, _ := c.Peek(-1) // all that there is, which cannot fail
	end := bytes.LastIndexByte(input, '\n') + 1
	if end == 0 {
		return gnet.None
	}
	if _, err := c.Write(input[:end]); err != nil {
		return gnet.Close
	}
	_, _ = c.Discard(end)
	return gnet.None
}
