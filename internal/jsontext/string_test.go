package jsontext

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/poolio/poolio/internal/testio"
)

// oddities holds each kind of thing that is escaped or is not UTF-8, and their valid neighbours.
var oddities = []string{
	"", "\"", "\\", "\n", "\x00", "\x1f", "\x7f", "<", ">", "&", "<<\"\x01>>",
	"\u2027", "\u2028", "\u2029", "\u202a", "\u2068", "\u3028", "\U00002000\u00a8", "\ufffd",
	"\u0080", "\u07ff", "\u0800", "\ud7ff", "\ue000", "\uffff", "\U00010000", "\U0010ffff",
	"\x80", "\xbf\xbf", "é\x80", "語\x80", "😀\x80", // stray tails
	"\xc3", "\xe8", "\xe2\x80", "\xf0", "\xf0\x9f", "\xf0\x9f\x98", "\xc3\"", "\xe8\xaa\n", "\xf0\x9f\x98<", // cut short
	"\xc0\x80", "\xc1\xbf", "\xe0\x9f\xbf", "\xf0\x8f\xbf\xbf", // overlong
	"\xed\xa0\x80", "\xed\xbf\xbf", // surrogates
	"\xf4\x90\x80\x80", "\xf5\x80\x80\x80", "\xf8\x88\x80\x80\x80", "\xff", // too large
}

// inside returns what encoding/json writes between the quotes of s.
func inside(s string, html bool) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(html)
	_ = encoder.Encode(s) // a string never fails
	return out.String()[1 : out.Len()-2]
}

// wantPlain checks that CopyPlain and its twin copy just the plain start of s, within their room.
func wantPlain(t *testing.T, s string) {
	want := 0
	for want < len(s) {
		r, size := utf8.DecodeRuneInString(s[want:])
		if r < ' ' || strings.ContainsRune("\"\\<>&\u2028\u2029", r) || r == utf8.RuneError && size == 1 {
			break
		}
		want += size
	}
	for i, copyPlain := range []func([]byte, string) int{CopyPlain, copyPortable} {
		dst := make([]byte, len(s)+Slack+1)
		dst[len(dst)-1] = 0xfe
		if n := copyPlain(dst[:len(dst)-1], s); n != want || string(dst[:n]) != s[:n] || dst[len(dst)-1] != 0xfe {
			t.Fatalf("twin %d: %q gave %q, want %d bytes", i, s, dst[:n], want)
		}
	}
}

// wantEscaped checks that Escape, given room bytes at a time, keeps its promises and agrees with encoding/json.
func wantEscaped(t *testing.T, s string, room int) {
	guard := bytes.Repeat([]byte{0xfe}, 64)
	dst := append(make([]byte, room, room+len(guard)), guard...)
	for _, html := range []bool{true, false} {
		var got []byte
		for rest := s; rest != ""; {
			var n int
			n, rest = Escape(dst[:room:room], rest, html)
			if n == 0 || n > room-2 || !utf8.Valid(dst[:n]) || !bytes.Equal(dst[room:], guard) {
				t.Fatalf("%q, html %v: wrote %q in a room of %d, and %q after it", s, html, dst[:n], room, dst[room:])
			}
			got = append(got, dst[:n]...)
		}
		if want := inside(s, html); string(got) != want {
			t.Fatalf("%q, html %v, room %d: got %q, want %q", s, html, room, got, want)
		}
	}
}

// filler returns n bytes that end in as many of the character as fit.
func filler(character string, n int) string {
	return strings.Repeat("a", n%len(character)) + strings.Repeat(character, n/len(character))
}

func TestEveryOddityAtEveryOffset(t *testing.T) {
	for _, odd := range oddities {
		for _, character := range []string{"a", "é", "語", "😀"} {
			for offset := range 70 {
				for _, after := range []int{0, 4, 67} {
					s := filler(character, offset) + odd + filler(character, after)
					wantPlain(t, s)
					wantEscaped(t, s, 256)
				}
			}
		}
	}
}

func TestEveryPairOfBytesAfterGoodText(t *testing.T) {
	for pair := range 1 << 16 {
		s := filler("é", 28+pair%5) + string([]byte{byte(pair >> 8), byte(pair)})
		wantPlain(t, s+"\xa8\x80")
	}
}

func TestMixedTextInSmallRooms(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range testio.Rounds(5000) {
		var s strings.Builder
		kinds, gap := 1+random.IntN(len(oddities)), 1<<random.IntN(7)
		for range random.IntN(30) {
			s.WriteString(filler([]string{"a", "é", "語", "😀"}[random.IntN(4)], random.IntN(gap)))
			s.WriteString(oddities[random.IntN(kinds)])
		}
		wantPlain(t, s.String())
		wantEscaped(t, s.String(), 2*Slack+random.IntN(80))
	}
}

func FuzzString(f *testing.F) {
	for i, odd := range oddities {
		f.Add(filler("語", i)+odd+filler("é", 40), uint8(i))
	}
	f.Fuzz(func(t *testing.T, s string, room uint8) {
		wantPlain(t, s)
		wantEscaped(t, s, 2*Slack+int(room))
	})
}

func BenchmarkString(b *testing.B) {
	noise := make([]byte, 1<<16) // too long for the processor to learn
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, text := range []struct{ name, s string }{
		{"short", "a short string"},
		{"ascii", strings.Repeat("The baker opens early and the street smells of bread. ", 6)},
		{"french", strings.Repeat("Le boulanger ouvre très tôt, et l’odeur du pain réveille déjà la rue entière jusqu’à la rivière. ", 3) + "\n\"Voilà\""},
		{"russian", strings.Repeat("Пекарь открывает рано, и вся улица пахнет хлебом. ", 3) + "\n\"Вот\""},
		{"chinese", strings.Repeat("面包师很早就开门了，整条街都是面包的香味。", 5) + "\n\"好\""},
		{"markup", strings.Repeat("<a href=\"http://example.com/?a=1&b=2\" rel=\"nofollow\">パン屋</a>\n", 4)},
		{"noise", string(noise)},
	} {
		dst := make([]byte, 6*len(text.s)+2*Slack)
		b.Run(text.name, func(b *testing.B) {
			b.SetBytes(int64(len(text.s)))
			for b.Loop() {
				if n := CopyPlain(dst, text.s); n < len(text.s) {
					Escape(dst[n:], text.s[n:], true)
				}
			}
		})
		b.Run(text.name+"-Marshal", func(b *testing.B) {
			b.SetBytes(int64(len(text.s)))
			for b.Loop() {
				_, _ = json.Marshal(text.s)
			}
		})
	}
}
