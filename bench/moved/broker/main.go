// Broker is a message broker on the standard library. Its commands are lines: SUB topic, PUB topic size with the body after
// it, PING and STARTTLS.
package main

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"strconv"
	"sync"
)

type message struct {
	topic string
	body  []byte
}

type broker struct {
	tls *tls.Config

	mu     sync.RWMutex
	topics map[string]map[*client]bool
}

type client struct {
	net.Conn
	Reader *bufio.Reader

	writeLock sync.Mutex
	Writer    *bufio.Writer

	topics []string
	queue  chan *message
}

func (b *broker) serve(conn net.Conn) {
	c := &client{Conn: conn, Reader: bufio.NewReader(conn), Writer: bufio.NewWriter(conn), queue: make(chan *message, 64)}
	defer b.drop(c)
	go c.pump()
	for {
		line, err := c.Reader.ReadSlice('\n')
		if err != nil {
			return
		}
		if err := b.exec(c, bytes.Fields(line)); err != nil {
			_ = c.reply("-ERR " + err.Error())
			return
		}
	}
}

func (b *broker) exec(c *client, params [][]byte) error {
	switch {
	case len(params) == 3 && string(params[0]) == "PUB":
		return b.publish(c, params)
	case len(params) == 2 && string(params[0]) == "SUB":
		b.subscribe(c, string(params[1]))
		return c.reply("+OK")
	case len(params) == 1 && string(params[0]) == "PING":
		return c.reply("PONG")
	case len(params) == 1 && string(params[0]) == "STARTTLS":
		return c.startTLS(b.tls)
	}
	return errors.New("unknown command")
}

func (b *broker) publish(c *client, params [][]byte) error {
	size, err := strconv.Atoi(string(params[2]))
	if err != nil || size < 0 || size > 1<<20 {
		return fmt.Errorf("bad size %q", params[2])
	}
	m := &message{topic: string(params[1]), body: make([]byte, size)}
	if _, err := io.ReadFull(c.Reader, m.body); err != nil {
		return err
	}
	b.mu.RLock()
	defer b.mu.RUnlock()
	for subscriber := range b.topics[m.topic] {
		select {
		case subscriber.queue <- m:
		default: // it is too slow
		}
	}
	return nil
}

func (b *broker) subscribe(c *client, topic string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.topics[topic] == nil {
		b.topics[topic] = map[*client]bool{}
	}
	b.topics[topic][c], c.topics = true, append(c.topics, topic)
}

func (b *broker) drop(c *client) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, topic := range c.topics {
		delete(b.topics[topic], c)
	}
	close(c.queue)
	_ = c.Close()
}

func (c *client) pump() {
	for m := range c.queue {
		c.writeLock.Lock()
		fmt.Fprintf(c.Writer, "MSG %s %d\r\n", m.topic, len(m.body))
		if _, err := c.Writer.Write(m.body); err == nil && len(c.queue) == 0 {
			_ = c.Writer.Flush() // the reader finds any failure
		}
		c.writeLock.Unlock()
	}
}

func (c *client) reply(text string) error {
	c.writeLock.Lock()
	defer c.writeLock.Unlock()
	fmt.Fprintf(c.Writer, "%s\r\n", text)
	return c.Writer.Flush()
}

func (c *client) startTLS(config *tls.Config) error {
	if c.Reader.Buffered() > 0 {
		return errors.New("commands came before the handshake")
	}
	err := c.reply("+OK")
	c.writeLock.Lock()
	defer c.writeLock.Unlock()
	c.Conn = tls.Server(c.Conn, config)
	c.Reader, c.Writer = bufio.NewReader(c.Conn), bufio.NewWriter(c.Conn)
	return err
}

func main() {
	addr := flag.String("addr", "127.0.0.1:4150", "the address to listen on")
	certFile, keyFile := flag.String("cert", "cert.pem", "a certificate"), flag.String("key", "key.pem", "its key")
	flag.Parse()
	cert, err := tls.LoadX509KeyPair(*certFile, *keyFile)
	if err != nil {
		log.Fatal(err)
	}
	b := &broker{tls: &tls.Config{Certificates: []tls.Certificate{cert}}, topics: map[string]map[*client]bool{}}
	l, err := net.Listen("tcp", *addr)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("listening on", l.Addr())
	for {
		conn, err := l.Accept()
		if err != nil {
			log.Fatal(err)
		}
		go b.serve(conn)
	}
}
