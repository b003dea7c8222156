package wire

import (
	"bufio"
	"net"
)

type Client struct {
	net.Conn
	Reader *bufio.Reader
	Writer *bufio.Writer
}

func New(c net.Conn, size int) *Client {
	return &Client{Conn: c, Reader: bufio.NewReader(c), Writer: bufio.NewWriterSize(c, size)}
}

func Line(r *bufio.Reader) string {
	line, _ := r.ReadString('\n')
	return line
}
