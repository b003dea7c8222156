package hub

import (
	"bufio"
	"net"
)

type (
	Leaked  struct{ Lines *bufio.Scanner }
	Tagged  struct{ Scanner *bufio.Scanner }
	Handler struct{ rw *bufio.ReadWriter }
)

func (h Handler) Hijack() (net.Conn, *bufio.ReadWriter, error) { return nil, h.rw, nil }

func New(c net.Conn) (Leaked, Tagged, Handler) {
	return Leaked{bufio.NewScanner(c)}, // left: is exported
		Tagged{bufio.NewScanner(c)}, // left: other build tags
		Handler{bufio.NewReadWriter(nil, nil)} // left: an interface may need
}
