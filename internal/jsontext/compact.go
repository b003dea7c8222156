package jsontext

import "unicode/utf8"

// MaxCompactDepth is the deepest nesting that IsCompact takes.
const MaxCompactDepth = 64

// IsCompact reports whether json is one valid value that encoding/json would pass on unchanged. It may
// report false for one that is, such as one nested too deeply.
func IsCompact(json []byte, html bool) bool {
	var objects uint64 // a bit for each open container, the innermost lowest
	depth, at := 0, 0
	for {
		if depth > 0 && objects&1 != 0 {
			at = endOfString(json, at, html)
			if at < 0 || at >= len(json) || json[at] != ':' {
				return false
			}
			at++
		}
		if at >= len(json) {
			return false
		}
		switch c := json[at]; {
		case c != '[' && c != '{':
			at = endOfScalar(json, at, html)
		case depth == MaxCompactDepth:
			return false
		case at+1 < len(json) && json[at+1] == c+2: // its closing bracket
			at += 2
		default:
			depth, objects, at = depth+1, objects<<1|uint64(c>>5&1), at+1 // that bit tells { from [
			continue
		}
		for at >= 0 && at < len(json) && depth > 0 && json[at] == "]}"[objects&1] {
			depth, objects, at = depth-1, objects>>1, at+1
		}
		if at < 0 || at >= len(json) || depth == 0 || json[at] != ',' {
			return at == len(json) && depth == 0
		}
		at++
	}
}

// IsNumber reports whether s is a number of JSON.
func IsNumber(s string) bool { return endOfNumber(s, 0) == len(s) }

// The endOf functions return where the value at an offset ends, or -1 if there is none.

func endOfScalar(json []byte, at int, html bool) int {
	var word string
	switch json[at] {
	case '"':
		return endOfString(json, at, html)
	case 't':
		word = "true"
	case 'f':
		word = "false"
	case 'n':
		word = "null"
	default:
		return endOfNumber(json, at)
	}
	if end := at + len(word); end <= len(json) && string(json[at:end]) == word {
		return end
	}
	return -1
}

func endOfNumber[T string | []byte](json T, at int) int {
	next := func(one, other byte) bool {
		found := at < len(json) && (json[at] == one || json[at] == other)
		if found {
			at++
		}
		return found
	}
	digits := func() bool {
		start := at
		for at < len(json) && json[at]-'0' <= 9 {
			at++
		}
		return at > start
	}
	next('-', '-')
	if !next('0', '0') && !digits() || next('.', '.') && !digits() {
		return -1
	}
	if next('e', 'E') {
		next('+', '-')
		if !digits() {
			return -1
		}
	}
	return at
}

func endOfString(json []byte, at int, html bool) int {
	if at >= len(json) || json[at] != '"' {
		return -1
	}
	for at++; at < len(json); at++ {
		switch c := json[at]; {
		case special[c] == 0:
		case c == '"':
			return at + 1
		case c == '\\':
			size := escapeSize(json[at:])
			if size == 0 {
				return -1
			}
			at += size - 1
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRune(json[at:])
			if size == 1 || r == '\u2028' || r == '\u2029' {
				return -1
			}
			at += size - 1
		case c < ' ' || html:
			return -1
		}
	}
	return -1
}

// escapeSize returns the length of the escape that text begins with, or 0 if that is none.
func escapeSize(text []byte) int {
	if len(text) < 2 {
		return 0
	}
	switch text[1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 2
	case 'u':
		for i := 2; i < 6; i++ {
			if i >= len(text) || text[i]-'0' > 9 && text[i]|0x20-'a' > 5 {
				return 0
			}
		}
		return 6
	}
	return 0
}
