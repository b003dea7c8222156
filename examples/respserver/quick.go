package main

// quick parses a request where it lies in the reader's buffer, and reports whether it could. It takes only a whole,
// sound array of short strings, which nearly every request is. It leaves any other input, and every error, to the
// rest of the parser.
func (p *parser) quick() bool {
	input, _ := p.r.Peek(p.r.Buffered()) // which cannot fail
	count, at := shortHeader(input, 0, '*')
	if count < 1 || count > fewWords {
		return false
	}
	p.value.release()
	p.words, p.value, p.noMemory = p.words[:0], value{}, false
	for arg := range count {
		n, start := shortHeader(input, at, '$')
		at = start + n + len("\r\n")
		if n < 0 || n >= minShared || n > p.maxValue || at > len(input) || string(input[at-2:at]) != "\r\n" {
			return false
		}
		text := input[start : start+n]
		if arg == 0 {
			p.command = commandNamed(text)
		}
		if p.command != nil && p.command.takes(arg, n) {
			p.value = textValue(text)
		} else {
			p.words = append(p.words, text)
		}
	}
	p.args = count - 1
	_, _ = p.r.Discard(at) // of buffered bytes, so the words stay valid until the next read
	return true
}

// shortHeader parses a line such as "$12\r\n" at input[at:], and returns its number and where it ends. The number
// is -1 unless the line is whole, begins with kind, and has from one to four digits.
func shortHeader(input []byte, at int, kind byte) (n, end int) {
	line := input[at:]
	if len(line) == 0 || line[0] != kind {
		return -1, 0
	}
	i := 1
	for ; i <= 4 && i < len(line) && line[i]-'0' <= 9; i++ {
		n = 10*n + int(line[i]-'0')
	}
	if i == 1 || i+1 >= len(line) || line[i] != '\r' || line[i+1] != '\n' {
		return -1, 0
	}
	return n, at + i + len("\r\n")
}
