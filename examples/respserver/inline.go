package main

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
)

const spaces = " \t\r"

// inline parses a request as people type it: words with spaces between, in quotes where they
// need them.
func (p *parser) inline(line []byte) error {
	line = bytes.TrimPrefix(line, []byte("\ufeff")) // a file of commands may begin with a BOM
	for line = bytes.TrimLeft(line, spaces); len(line) > 0; line = bytes.TrimLeft(line, spaces) {
		start := len(p.text)
		var ok bool
		p.text, line, ok = appendWord(p.text, line)
		if !ok {
			return protocolError("unbalanced quotes in a command")
		}
		p.words = append(p.words, p.text[start:])
	}
	if len(p.words) == 0 {
		return nil
	}
	// A web page can have a browser post lines of its choice to this port.
	if name := p.words[0]; bytes.EqualFold(name, []byte("POST")) || bytes.EqualFold(name, []byte("Host:")) {
		return protocolError("this is not an HTTP server")
	}
	p.command, p.args = commandNamed(p.words[0]), len(p.words)-1
	if p.command == nil || !p.command.keeps || p.command.valueAt > p.args {
		return nil
	}
	at := p.command.valueAt
	if len(p.words[at]) > p.maxValue {
		return p.tooLarge(len(p.words[at]))
	}
	p.value = textValue(p.words[at])
	p.words = slices.Delete(p.words, at, at+1)
	return nil
}

// appendWord appends the word that line begins with, and returns the rest of line.
func appendWord(dst, line []byte) (_, rest []byte, ok bool) {
	end := bytes.IndexAny(line, spaces+`"'`)
	if end < 0 {
		end = len(line)
	}
	dst, line = append(dst, line[:end]...), line[end:]
	if endsWord(line) {
		return dst, line, true
	}
	quote := line[0]
	for line = line[1:]; len(line) > 0; {
		c, size := line[0], 1
		if c == quote {
			return dst, line[1:], endsWord(line[1:])
		}
		if c == '\\' && len(line) > 1 && (quote == '"' || line[1] == quote) {
			c, size = unescape(line)
		}
		dst, line = append(dst, c), line[size:]
	}
	return dst, nil, false
}

func endsWord(rest []byte) bool { return len(rest) == 0 || strings.IndexByte(spaces, rest[0]) >= 0 }

// unescape returns the byte that a backslash and what follows it stand for, and their size.
func unescape(text []byte) (c byte, size int) {
	if len(text) >= 4 && text[1] == 'x' {
		if decoded, err := hex.DecodeString(string(text[2:4])); err == nil {
			return decoded[0], 4
		}
	}
	if i := strings.IndexByte("nrtba", text[1]); i >= 0 {
		return "\n\r\t\b\a"[i], 2
	}
	return text[1], 2
}
