package programs

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"net"
	"strings"

	"github.com/poolio/poolio/internal/measure"
)

// This file has the servers whose replies are known to the byte.

type conversation struct {
	net.Conn
	in *bufio.Reader
}

func (s *stage) talk(address string, secure *tls.Config) *conversation {
	conn := s.dial(address, secure)
	return &conversation{conn, bufio.NewReader(conn)}
}

// ask takes a request that the server can answer without waiting for the client to read.
func (c *conversation) ask(request, want string) *conversation {
	must(c.Write([]byte(request)))
	expect(c.in, []byte(want))
	return c
}

// exchanges is a load of clients that each repeat one request. open returns a client, its request and the reply.
func exchanges(clients, each int, open func(address string, client int) (c *conversation, request, want string)) func(string) func(int) measure.Samples {
	return func(address string) func(int) measure.Samples {
		asks := make([]func(), clients)
		for i := range asks {
			c, request, want := open(address, i)
			sent, wanted := []byte(request), []byte(want)
			c.in = bufio.NewReaderSize(c, max(len(want), 16))
			asks[i] = func() {
				must(c.Write(sent))
				expect(c.in, wanted)
			}
		}
		return func(int) measure.Samples { return requests(clients, each, func(i int) { asks[i]() }) }
	}
}

func echoServers() []Program {
	const echo, line = "bench/twins/echo", "a request of forty bytes, with its end.\n"
	sides := []Side{side("poolio", echo), side("bufio", echo, "-way", "bufio"), side("gnet", echo, "-way", "gnet")}
	load := func(clients int, over string, idle bool) func(*stage) job {
		return func(s *stage) (j job) {
			var secure *tls.Config
			switch over {
			case "TLS":
				j.flags, secure = s.certificate()
			case "a wrapper":
				j.flags = []string{"-wrap"}
			}
			j.connect = exchanges(clients, s.scaled(25_000/clients), func(address string, _ int) (*conversation, string, string) {
				return s.talk(address, secure), line, line
			})
			if burst := strings.Repeat(strings.ReplaceAll(line, ".", ","), 1000) + line; idle {
				j.idle, j.bare = func(address string) { s.talk(address, secure).ask(burst, burst) }, new(side("", echo, "-way", "none"))
			}
			return j
		}
	}
	all := []Program{
		{"N1", "Echo server", "A line of 40 B, from 1 client", false, sides, load(1, "TCP", false)},
		{"N1", "Echo server", "From 50 clients", false, sides, load(50, "TCP", false)},
	}
	for _, over := range []string{"TCP", "a wrapper", "TLS"} {
		all = append(all, Program{"N3", "Echo server", "That over " + over + ", with 2,000 idle after 40 KB", false, sides[:2], load(50, over, true)})
	}
	return all
}

func redisServers() []Program {
	// The rivals keep no budget, so neither does poolio's.
	sides := []Side{side("poolio", "examples/respserver", "-budget", "0"), side("bufio", "bench/twins/resp"), side("redcon", "bench/twins/resp", "-redcon")}
	load := func(command string, size, pipelined, each int, idle bool) func(*stage) job {
		return func(s *stage) (j job) {
			value := fmt.Sprintf("$%d\r\n%s\r\n", size, letters(0, size))
			set := "*3\r\n$3\r\nSET\r\n$3\r\nkey\r\n" + value
			request, want := set, "+OK\r\n"
			if command == "GET" {
				request, want = "*2\r\n$3\r\nGET\r\n$3\r\nkey\r\n", value
			}
			j.connect = exchanges(50, s.scaled(each), func(address string, _ int) (*conversation, string, string) {
				return s.talk(address, nil).ask(set, "+OK\r\n"), strings.Repeat(request, pipelined), strings.Repeat(want, pipelined)
			})
			if idle {
				j.idle = func(address string) { s.talk(address, nil).ask("*1\r\n$4\r\nPING\r\n", "+PONG\r\n") }
			}
			return j
		}
	}
	return []Program{
		{"N2", "Redis server", "50 clients pipeline 16 SETs of 3 B, and 2,000 are idle", true, sides, load("SET", 3, 16, 400, true)},
		{"N2", "Redis server", "50 clients send one GET of 3 B at a time", false, sides, load("GET", 3, 1, 500, false)},
		{"N2", "Redis server", "They pipeline 16 SETs of 1 KB", false, sides, load("SET", 1000, 16, 150, false)},
		{"N2", "Redis server", "They send one GET of 100 KB at a time", false, sides, load("GET", 100_000, 1, 100, false)},
	}
}
