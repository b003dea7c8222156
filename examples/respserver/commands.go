package main

import (
	"fmt"
	"strconv"

	"github.com/poolio/poolio"
)

// A command is something that a request can ask for.
type command struct {
	name        string
	least, most int  // arguments
	valueAt     int  // which argument, from 1, is a value; the others are keys
	keeps       bool // the value outlives the request
	run         func(req *request, s *store, w *poolio.Buffer)
}

var commands = []command{
	{"get", 1, 1, 0, false, get},
	{"set", 2, 2, 2, true, set},
	{"ping", 0, 1, 1, false, echo},
	{"echo", 1, 1, 1, false, echo},
	{"del", 1, maxArgs, 0, false, del},
}

// takes reports whether an argument of size bytes is read as the request's value, and not as a word.
func (c *command) takes(arg, size int) bool { return arg == c.valueAt && (c.keeps || size > maxWord) }

func commandNamed(name []byte) *command {
	for i := range commands {
		if c := &commands[i]; is(name, c.name) {
			return c
		}
	}
	return nil
}

// is reports whether word is name in any case. The name has only small ASCII letters.
func is(word []byte, name string) bool {
	if len(word) != len(name) {
		return false
	}
	for i, c := range word {
		if c|('a'-'A') != name[i] {
			return false
		}
	}
	return true
}

const noRoom = "OOM the server's budget has no room for this value"

// execute writes one reply. A Buffer with no limit or budget takes all that it is given.
func execute(req *request, s *store, w *poolio.Buffer) {
	switch c := req.command; {
	case c == nil: // quoting keeps a line end in the name out of the reply
		replyError(w, fmt.Sprintf("ERR unknown command %+.64q", req.words[0]))
	case req.args < c.least || req.args > c.most:
		replyError(w, "ERR wrong number of arguments for '"+c.name+"' command")
	case req.noMemory:
		replyError(w, noRoom)
	default:
		c.run(req, s, w)
	}
}

func get(req *request, s *store, w *poolio.Buffer) {
	if !s.get(req.words[1], &req.value) {
		_, _ = w.WriteString("$-1\r\n")
		return
	}
	replyValue(w, &req.value)
}

func set(req *request, s *store, w *poolio.Buffer) {
	if !s.set(req.words[1], &req.value) {
		replyError(w, noRoom)
		return
	}
	_, _ = w.WriteString("+OK\r\n")
}

func echo(req *request, _ *store, w *poolio.Buffer) {
	if req.args == 0 {
		_, _ = w.WriteString("+PONG\r\n")
		return
	}
	if len(req.words) > 1 {
		req.value = textValue(req.words[1])
	}
	replyValue(w, &req.value)
}

func del(req *request, s *store, w *poolio.Buffer) { replyNumber(w, ':', s.remove(req.words[1:])) }

func replyValue(w *poolio.Buffer, v *value) {
	replyNumber(w, '$', v.size)
	if v.isView() {
		_, _ = w.WriteView(v.view)
	} else {
		_, _ = w.Write(v.text)
	}
	_, _ = w.WriteString("\r\n")
}

func replyNumber(w *poolio.Buffer, kind byte, n int) {
	line := strconv.AppendInt(append(make([]byte, 0, 24), kind), int64(n), 10)
	_, _ = w.Write(append(line, "\r\n"...))
}

func replyError(w *poolio.Buffer, text string) { _, _ = w.WriteString("-" + text + "\r\n") }
