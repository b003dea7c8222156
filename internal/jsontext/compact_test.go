package jsontext

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// checkCompact requires the exact answer, but for the texts that IsCompact may turn down.
func checkCompact(t *testing.T, text []byte) {
	var compact, escaped bytes.Buffer
	plain := json.Valid(text) && json.Compact(&compact, text) == nil && bytes.Equal(compact.Bytes(), text)
	json.HTMLEscape(&escaped, text)
	mayRefuse := !utf8.Valid(text) || bytes.ContainsAny(text, "\u2028\u2029") ||
		bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > 64
	for _, html := range []bool{false, true} {
		want := plain && (!html || bytes.Equal(escaped.Bytes(), text))
		if got := IsCompact(text, html); got != want && (got || !mayRefuse) {
			t.Fatalf("IsCompact(%q, %t) = %t", text, html, got)
		}
	}
	number := plain && (text[0] == '-' || text[0] >= '0' && text[0] <= '9')
	if got := IsNumber(string(text)); got != number {
		t.Fatalf("IsNumber(%q) = %t", text, got)
	}
}

var compactSamples = []string{
	`{"a":[1,-0.5e+10,true,false,null],"":{},"b":[[],{"c":0}]}`, `"\"\\\/\b\f\n\r\t\u09aF é€😀"`, "\"<\u2028\"", `-10.01E-2`,
}

func TestIsCompactOnEveryShortText(t *testing.T) {
	var extend func(text []byte)
	extend = func(text []byte) {
		checkCompact(t, text)
		if len(text) < 4 {
			for _, c := range []byte(`[]{}",:01-`) {
				extend(append(text, c))
			}
		}
	}
	extend(nil)
}

func TestIsCompactWithOneByteChanged(t *testing.T) {
	for _, sample := range compactSamples {
		for i := range len(sample) {
			checkCompact(t, []byte(sample[:i]))
			checkCompact(t, []byte(sample[:i]+sample[i+1:]))
			for c := range 256 {
				checkCompact(t, append(append([]byte(sample[:i]), byte(c)), sample[i:]...))
				checkCompact(t, append(append([]byte(sample[:i]), byte(c)), sample[i+1:]...))
			}
		}
	}
}

func TestIsCompactRemembersTheOutermostBracket(t *testing.T) {
	for depth := 60; depth < 70; depth++ {
		inner := strings.Repeat("[", depth) + "0" + strings.Repeat("]", depth)
		for _, text := range []string{`{"a":` + inner + "}", `{"a":` + inner + "]", "[" + inner + "]", "[" + inner + "}"} {
			checkCompact(t, []byte(text))
		}
	}
}

func FuzzIsCompact(f *testing.F) {
	for _, sample := range compactSamples {
		f.Add([]byte(sample))
	}
	f.Fuzz(checkCompact)
}
