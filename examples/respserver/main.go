// Respserver is a small server of the Redis protocol, with PING, ECHO, SET, GET and DEL.
//
//	go run ./examples/respserver [-addr 127.0.0.1:6379]
//	redis-cli set greeting hello
//
// It keeps a large value as the View that it was read into, and sends that View to every client
// that asks for it. A tiny value is a plain slice. It stores nothing on disk, and has no passwords.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"

	"github.com/poolio/poolio"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:6379", "the `address` to listen on")
	maxValue := flag.Int("max-value", 64<<20, "the largest value, in `bytes`")
	budget := flag.Int64("budget", 1<<30, "the `bytes` of stored values, and of pooled memory, beyond which new values are refused; 0 means no bound")
	maxReplies := flag.Int("max-replies", defaultMaxReplies, "the `bytes` of replies that a client may leave unread")
	flag.Parse()
	if err := run(*addr, *maxValue, *maxReplies, *budget); err != nil {
		fmt.Fprintln(os.Stderr, "respserver:", err)
		os.Exit(1)
	}
}

func run(addr string, maxValue, maxReplies int, budget int64) error {
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q (try -h)", flag.Arg(0))
	case maxValue < 0 || maxReplies < 0 || budget < 0:
		return errors.New("-max-value, -max-replies and -budget cannot be negative")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	l, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	fmt.Println("listening on", l.Addr())
	s := newServer(poolio.PoolConfig{Budget: budget}, maxValue)
	s.maxReplies = maxReplies
	s.serve(ctx, l)
	return nil
}
