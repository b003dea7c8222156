// Rpc is a JSON-RPC 2.0 server over TCP, on the standard library. It prices baskets.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net"
	"sync"
)

type request struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
}

type response struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  any             `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

type item struct {
	SKU      string   `json:"sku"`
	Name     string   `json:"name"`
	Quantity int      `json:"quantity"`
	Price    float64  `json:"price"`
	Tags     []string `json:"tags"`
	Total    float64  `json:"total,omitempty"`
}

type basket struct {
	Customer string  `json:"customer"`
	Items    []item  `json:"items"`
	Total    float64 `json:"total,omitempty"`
}

var methods = map[string]func(params json.RawMessage) (any, error){
	"basket.price": func(params json.RawMessage) (any, error) {
		var b basket
		if err := json.Unmarshal(params, &b); err != nil {
			return nil, err
		}
		for i, it := range b.Items {
			b.Items[i].Total = float64(it.Quantity) * it.Price
			b.Total += b.Items[i].Total
		}
		return b, nil
	},
}

// Conn answers each of a client's requests on a goroutine of its own.
type Conn struct {
	decoder *json.Decoder

	sending sync.Mutex
	w       *bufio.Writer
}

func (c *Conn) serve() {
	for {
		var req request
		if err := c.decoder.Decode(&req); err != nil {
			return
		}
		go c.handle(&req)
	}
}

func (c *Conn) handle(req *request) {
	resp := response{Version: "2.0", ID: req.ID}
	if method, ok := methods[req.Method]; !ok {
		resp.Error = &rpcError{-32601, "method not found"}
	} else if result, err := method(req.Params); err != nil {
		resp.Error = &rpcError{-32602, err.Error()}
	} else {
		resp.Result = result
	}
	if req.ID != nil {
		if err := c.send(resp); err != nil {
			log.Print(err)
		}
	}
}

func (c *Conn) send(resp response) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	if err := json.NewEncoder(c.w).Encode(resp); err != nil {
		return err
	}
	return c.w.Flush()
}

func main() {
	addr := flag.String("addr", "127.0.0.1:4000", "the address to listen on")
	flag.Parse()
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
		go func() {
			c := &Conn{decoder: json.NewDecoder(bufio.NewReader(conn)), w: bufio.NewWriter(conn)}
			c.serve()
			_ = conn.Close()
		}()
	}
}
