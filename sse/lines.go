package sse

import "bytes"

// A lineFinder cuts a text at each CR, LF or CRLF. It remembers the next of each, so it looks at no byte twice for one.
type lineFinder struct {
	text []byte
	at   int // of the next line

	// One more than the place of the next CR and the next LF, or than the length. Up to at, they are yet to be found.
	pastCR, pastLF int
}

// next returns the next line, and whether it has an end. If not, at stays.
func (f *lineFinder) next() (line []byte, ended bool) {
	if f.beforeCR(); f.pastLF <= f.at {
		f.pastLF = f.past('\n')
	}
	end := min(f.pastCR, f.pastLF) - 1
	if line = f.text[f.at:end:end]; end == len(f.text) {
		return line, false
	}
	if f.at = end + 1; f.pastLF == end+2 && f.at < len(f.text) {
		f.at++
	}
	return line, true
}

// beforeCR returns the rest of the text, up to any CR.
func (f *lineFinder) beforeCR() []byte {
	if f.pastCR <= f.at {
		f.pastCR = f.past('\r')
	}
	return f.text[f.at : f.pastCR-1]
}

func (f *lineFinder) past(c byte) int {
	if f.at < len(f.text) && f.text[f.at] == c { // as at the end of each event
		return f.at + 1
	}
	if i := bytes.IndexByte(f.text[f.at:], c); i >= 0 {
		return f.at + i + 1
	}
	return len(f.text) + 1
}
