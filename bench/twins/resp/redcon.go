package main

import (
	"net"

	"github.com/tidwall/redcon"
)

// serveRedcon is the server on redcon, with the twin's store. Redcon gives each command bytes of its own, so
// a value is kept without a copy.
func serveRedcon(l net.Listener) error {
	s := newStore()
	return redcon.Serve(l, func(conn redcon.Conn, cmd redcon.Command) {
		switch words := cmd.Args; {
		case is(words[0], "get") && len(words) == 2:
			if value, ok := s.get(words[1]); ok {
				conn.WriteBulk(value)
			} else {
				conn.WriteNull()
			}
		case is(words[0], "set") && len(words) == 3:
			s.set(words[1], words[2])
			conn.WriteString("OK")
		case is(words[0], "ping") && len(words) == 1:
			conn.WriteString("PONG")
		default:
			conn.WriteError("ERR unknown command")
		}
	}, nil, nil)
}
