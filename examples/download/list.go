package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/poolio/poolio"
)

const maxList = 64 << 20

// readList returns the URLs in the file that args name, or else in stdin.
func readList(args []string, stdin io.Reader) (urls []string, err error) {
	var data []byte
	switch {
	case len(args) > 1:
		return nil, fmt.Errorf("it takes one list, after any flags, and not %q", args)
	case len(args) == 0 || args[0] == "-":
		data, err = poolio.ReadAll(stdin, poolio.WithLimit(maxList))
	default:
		data, err = poolio.ReadFile(args[0], poolio.WithLimit(maxList))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the list: %w", err)
	}
	text := decode(data)
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("the list is not text: save it as UTF-8")
	}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' || r == '\ufeff' }) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			urls = append(urls, line)
		}
	}
	return urls, nil
}

// decode returns text that is in UTF-8, or in UTF-16 with a BOM, as PowerShell saves it.
func decode(data []byte) string {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return string(data)
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}
