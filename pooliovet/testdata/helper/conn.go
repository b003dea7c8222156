package helper

import "github.com/poolio/poolio"

type Conn struct{ in *poolio.Reader }

func (c *Conn) Line() ([]byte, error) { // want Line:`lends \[{0 {-1 .in} Reader}\], ends \[{-1 .in}\]`
	line, err := c.in.ReadSlice('\n')
	if err != nil {
		return nil, err
	}
	return line[:len(line)-1], nil
}

func (c *Conn) Text() (string, error) { // want Text:`lends \[\], ends \[{-1 .in}\]`
	line, err := c.Line()
	return string(line), err
}
