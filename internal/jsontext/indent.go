package jsontext

import "bytes"

// Indent appends json, which is valid and has no white space, as encoding/json's Indent lays it out. It reports false
// if that would refuse it, for nesting deeper than MaxDepth.
func Indent(dst, json []byte, prefix, indent string) (_ []byte, ok bool) {
	var short [128]byte
	margin := append(append(short[:0], '\n'), prefix...) // what begins a line
	depth, copied := 0, 0
	for i := 0; i < len(json); i++ {
		switch c := json[i]; c {
		case '"':
			i = closingQuote(json, i)
			continue
		case ':':
			dst = append(append(dst, json[copied:i+1]...), ' ')
		case ',':
			dst = append(append(dst, json[copied:i+1]...), margin...)
		case '[', '{':
			if depth == MaxDepth {
				return dst, false
			}
			if json[i+1] == c+2 { // its closing bracket
				i++
				continue
			}
			depth, margin = depth+1, append(margin, indent...)
			dst = append(append(dst, json[copied:i+1]...), margin...)
		case ']', '}':
			depth, margin = depth-1, margin[:len(margin)-len(indent)]
			dst = append(append(append(dst, json[copied:i]...), margin...), c)
		default:
			continue
		}
		copied = i + 1
	}
	return append(dst, json[copied:]...), true
}

// closingQuote returns the place of the last byte of the valid string that begins at i.
func closingQuote(json []byte, i int) int {
	for {
		i += 1 + bytes.IndexByte(json[i+1:], '"')
		backslashes := 0
		for json[i-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return i
		}
	}
}
