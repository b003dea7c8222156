package jsontext

// MaxDepth is how deeply encoding/json lets containers nest.
const MaxDepth = 10_000

// A Scanner finds the end of one value, and checks its syntax as encoding/json does. It can stop at the end of the
// bytes so far and go on when there are more, so its time is linear however they are cut. The zero Scanner is
// before a value.
type Scanner struct {
	// Outside is how many containers are open round the value. They count towards MaxDepth.
	Outside int

	state   state
	depth   int
	objects uint64 // a bit for each of the innermost 64 containers, the innermost lowest: 1 for an object
	deeper  []bool // the same for the others, the outermost first
}

// A state is what a Scanner expects next. The assembly has these numbers too.
type state uint8

const (
	beforeValue state = iota
	afterValue
	afterBracket // a value or ]
	afterBrace   // a key or }
	beforeKey
	afterKey
	inString
	inKey
	inInteger
	afterInteger // a 0, which no digit may follow
	inFraction
	inExponent
)

// A Status is the outcome of Scan.
type Status uint8

// The outcomes.
const (
	Complete Status = iota
	Invalid
	Cut // the bytes have ended first
)

// Valid reports whether p is one value, with nothing but white space round it.
func Valid(p []byte) bool {
	var s Scanner
	end, status := s.Scan(p, 0)
	if status == Cut {
		return s.EndsHere(p, end)
	}
	return status == Complete && SkipSpace(p, end) == len(p)
}

// EndsHere reports whether a value that Scan has found Cut is complete if no more bytes come, as a bare number is.
func (s *Scanner) EndsHere(p []byte, at int) bool {
	return s.depth == 0 && s.state >= inInteger && at == len(p)
}

// SkipSpace returns the place of the first byte from i on that is not white space, or the length of p.
func SkipSpace[T string | []byte](p T, i int) int {
	for i < len(p) && p[i] <= ' ' && spaces>>p[i]&1 != 0 {
		i++
	}
	return i
}

const spaces uint64 = 1<<' ' | 1<<'\t' | 1<<'\r' | 1<<'\n'

// Scan goes on from p[i]. It returns where the value ends, or if that is Cut, where to go on from.
func (s *Scanner) Scan(p []byte, i int) (int, Status) {
	var status Status
	for {
		if s.state == beforeValue && len(p)-i >= minVector && s.depth < 64 {
			i = s.scanVector(p, i)
		}
		if s.state == afterValue && s.depth == 0 {
			return i, Complete
		}
		switch {
		case s.state >= inInteger:
			i, status = s.number(p, i)
		case s.state >= inString:
			i, status = s.text(p, i)
		default:
			if i = SkipSpace(p, i); i == len(p) {
				return i, Cut
			}
			i, status = s.token(p, i)
		}
		if status != goOn {
			return i, status
		}
	}
}

// goOn is the Status of a step that has decided nothing.
const goOn = Cut + 1

// token takes the first byte of a token, or all of a word.
func (s *Scanner) token(p []byte, i int) (int, Status) {
	c, inObject := p[i], s.objects&1 != 0
	switch at := s.state; {
	case c == ']' && (at == afterBracket || at == afterValue && !inObject),
		c == '}' && (at == afterBrace || at == afterValue && inObject):
		s.close()
	case at == afterValue && c == ',' && inObject:
		s.state = beforeKey
	case at == afterValue && c == ',', at == afterKey && c == ':':
		s.state = beforeValue
	case (at == beforeKey || at == afterBrace) && c == '"':
		s.state = inKey
	case at == beforeValue || at == afterBracket:
		return s.value(p, i)
	default:
		return i, Invalid
	}
	return i + 1, goOn
}

func (s *Scanner) value(p []byte, i int) (int, Status) {
	word := "null"
	switch c := p[i]; c {
	case '"':
		s.state = inString
		return i + 1, goOn
	case '[', '{':
		if s.Outside+s.depth >= MaxDepth {
			return i, Invalid
		}
		s.open(c == '{')
		return i + 1, goOn
	case 't':
		word = "true"
	case 'f':
		word = "false"
	case 'n':
	default:
		first := i
		if c == '-' {
			first++
		}
		if first < len(p) && p[first] == '0' {
			s.state = afterInteger
			return first + 1, goOn
		}
		return s.firstDigit(p, i, first, inInteger)
	}
	n := min(len(word), len(p)-i)
	switch {
	case string(p[i:i+n]) != word[:n]:
		return i, Invalid
	case n < len(word):
		return i, Cut
	}
	s.state = afterValue
	return i + n, goOn
}

func (s *Scanner) open(object bool) {
	if s.depth >= 64 {
		s.deeper = append(s.deeper, s.objects>>63 != 0)
	}
	s.depth, s.objects, s.state = s.depth+1, s.objects<<1, afterBracket
	if object {
		s.objects, s.state = s.objects|1, afterBrace
	}
}

func (s *Scanner) close() {
	s.depth, s.objects, s.state = s.depth-1, s.objects>>1, afterValue
	if s.depth >= 64 {
		if s.deeper[s.depth-64] {
			s.objects |= 1 << 63
		}
		s.deeper = s.deeper[:s.depth-64]
	}
}

// firstDigit begins a part of a number that starts at i, and must have a digit at first.
func (s *Scanner) firstDigit(p []byte, i, first int, next state) (int, Status) {
	switch {
	case first == len(p):
		return i, Cut
	case p[first]-'0' > 9:
		return first, Invalid
	}
	s.state = next
	return first + 1, goOn
}

// number takes the rest of one part of a number, and the start of the next.
func (s *Scanner) number(p []byte, i int) (int, Status) {
	if s.state != afterInteger {
		for i < len(p) && p[i]-'0' <= 9 {
			i++
		}
	}
	switch {
	case i == len(p):
		return i, Cut
	case p[i] == '.' && s.state <= afterInteger:
		return s.firstDigit(p, i, i+1, inFraction)
	case p[i]|0x20 == 'e' && s.state != inExponent:
		first := i + 1
		if first < len(p) && (p[first] == '+' || p[first] == '-') {
			first++
		}
		return s.firstDigit(p, i, first, inExponent)
	}
	s.state = afterValue
	return i, goOn
}

// text takes the rest of a string. Bytes that are not UTF-8 are valid in one.
func (s *Scanner) text(p []byte, i int) (int, Status) {
	for {
		for len(p)-i >= 8 && EndsPlain(Word(p[i:])) == 0 {
			i += 8
		}
		for i < len(p) && p[i] >= ' ' && p[i] != '"' && p[i] != '\\' {
			i++
		}
		switch {
		case i == len(p):
			return i, Cut
		case p[i] == '"' && s.state == inKey:
			s.state = afterKey
			return i + 1, goOn
		case p[i] == '"':
			s.state = afterValue
			return i + 1, goOn
		case p[i] < ' ':
			return i, Invalid
		}
		size := escapeSize(p[i:])
		if size == 0 {
			var whole [len(`\u0000`)]byte // is it the start of one?
			copy(whole[:], `\u0000`)
			if copy(whole[:], p[i:]) < len(whole) && escapeSize(whole[:]) > 0 {
				return i, Cut
			}
			return i, Invalid
		}
		i += size
	}
}

// EndsPlain looks at eight bytes of a string, the first lowest. The lowest bit that it sets is the top one of the
// first quote, backslash or control byte.
func EndsPlain(w uint64) uint64 {
	const each = 0x0101010101010101
	// With bit 1 flipped, a quote and the control bytes are all that is below 0x21.
	return ((w ^ 2*each - 0x21*each) | (w ^ '\\'*each - each)) &^ w & (0x80 * each)
}
