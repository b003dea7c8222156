package jsonbuf_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/jsonbuf"
)

// smallBlocks returns a checked pool in which values often straddle two blocks.
func smallBlocks(t *testing.T, size uint8) poolio.Option {
	pool := poolio.NewPool(poolio.PoolConfig{BlockSize: 8 * int(size), Checked: true})
	t.Cleanup(func() {
		if err := pool.Check(); err != nil {
			t.Error(err)
		}
	})
	return poolio.WithPool(pool)
}

func awkwardText(random *rand.Rand) string {
	parts := []string{
		`"`, `\`, "\x00", "\n", "\b", "\x1f", "\x7f", "</script>", "&", "\u2028", "\u2029", "\u2027", "\ufffd", "é", "世界", "😀", " ",
		"\xff", "\xc0\x80", "\xe4\xb8", "\xed\xa0\x80", "\xf4\x90\x80\x80", "a", "a longer run of plain text, past one vector",
	}
	var text strings.Builder
	for range random.IntN(1 << random.IntN(10)) {
		text.WriteString(parts[random.IntN(len(parts))])
	}
	return text.String()
}

func FuzzValuesAgainstEncodingJSON(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		f.Add(awkwardText(random), int64(random.Uint64())>>random.IntN(64), math.Float64frombits(random.Uint64()), int32(random.IntN(1e5)), uint8(random.Uint32()))
	}
	f.Fuzz(func(t *testing.T, text string, n int64, x float64, small int32, blockSize uint8) {
		when := time.Unix(n>>20, int64(small)).In(time.FixedZone("", int(small%1e5)))
		numbers := make([]int64, len(text))
		for i := range numbers {
			numbers[i] = n >> (text[i] % 64)
		}
		want, wantErr := json.Marshal(map[string][]any{
			text: {text, n, uint64(n), x, float64(small) / 100, n < 0, when, append([]byte{}, text...), numbers, nil, text},
		})
		var sink bytes.Buffer
		pool := smallBlocks(t, blockSize)
		document, stream := jsonbuf.New(pool), jsonbuf.NewStream(&sink, pool)
		for _, b := range []*jsonbuf.Builder{document, stream} {
			b.BeginObject()
			b.Key(text).BeginArray()
			b.String(text)
			b.Int(n)
			b.Uint(uint64(n))
			b.Float(x)
			b.Float(float64(small) / 100)
			b.Bool(n < 0)
			b.Time(when)
			b.Base64(append([]byte{}, text...))
			jsonbuf.Ints(b, numbers)
			b.Null()
			b.Value(text)
			b.EndArray()
			b.EndObject()
		}
		if got, err := finish(document); got != string(want) || (err == nil) != (wantErr == nil) {
			t.Errorf("got  %s, %v\nwant %s, %v", got, err, want, wantErr)
		}
		if err := stream.Close(); (err == nil) != (wantErr == nil) || err == nil && sink.String() != string(want)+"\n" {
			t.Errorf("streamed %s, %v\nwant %s, %v", &sink, err, want, wantErr)
		}
	})
}

// A grammar follows calls the obvious way, and writes what they should come to.
type grammar struct {
	text   []byte
	open   []byte // brackets, and ':' after a key
	values int    // complete, at the top level
	broken bool
}

func (g *grammar) inner() byte {
	if len(g.open) == 0 {
		return 0
	}
	return g.open[len(g.open)-1]
}

// add writes a key or the start of a value.
func (g *grammar) add(token string, isKey bool) {
	g.broken = g.broken || isKey != (g.inner() == '{')
	if g.inner() == ':' {
		g.open = g.open[:len(g.open)-1]
	} else if g.inner() != 0 && !bytes.ContainsAny(g.text[len(g.text)-1:], "[{") {
		g.text = append(g.text, ',')
	}
	g.text = append(g.text, token...)
	if last := token[len(token)-1]; strings.IndexByte("[{:", last) >= 0 {
		g.open = append(g.open, last)
	}
	g.settle()
}

func (g *grammar) end(bracket byte) {
	g.broken = g.broken || g.inner() != bracket-2
	if !g.broken { // in ASCII each bracket is two after its partner
		g.text, g.open = append(g.text, bracket), g.open[:len(g.open)-1]
		g.settle()
	}
}

func (g *grammar) settle() {
	if len(g.open) == 0 {
		g.text = append(g.text, '\n')
		g.values++
	}
}

// call makes the call that op stands for. Most ops choose one that is right here.
func (g *grammar) call(op byte, builders ...*jsonbuf.Builder) {
	kind := "{[0s}]k0"[op%8]
	if op >= 8 {
		kind = map[byte]string{0: "{[{[[[s0", '[': "{[0s0s]]", ':': "{[0s0s0s", '{': "kkkkkk}}"}[g.inner()][op%8]
	}
	text := strings.Repeat("é<x", int(op/8))
	for _, b := range builders {
		switch kind {
		case 's':
			b.String(text)
		case 'k':
			b.Key(text)
		default:
			play(b, string(kind))
		}
	}
	switch kind {
	case '}', ']':
		g.end(kind)
	case 'k':
		g.add(marshal(text)+":", true)
	default:
		g.add(map[byte]string{'{': "{", '[': "[", '0': "null", 's': marshal(text)}[kind], false)
	}
}

func FuzzCallsGiveValidJSONOrAnError(f *testing.F) {
	for n := range 1000 {
		f.Add(testio.Bytes(n)[:n%120], n%5 > 0, uint8(n))
	}
	f.Fuzz(func(t *testing.T, program []byte, closeAll bool, blockSize uint8) {
		var sink bytes.Buffer
		var g grammar
		pool := smallBlocks(t, blockSize)
		document, stream := jsonbuf.New(pool), jsonbuf.NewStream(&sink, pool)
		for _, op := range program[:min(len(program), 5000)] {
			g.call(op, document, stream)
		}
		for closeAll && !g.broken && len(g.open) > 0 {
			g.call(15, document, stream)
		}
		whole := !g.broken && len(g.open) == 0
		got, err := finish(document)
		if (err == nil) != (whole && g.values == 1) || err == nil && (got+"\n" != string(g.text) || !json.Valid([]byte(got))) {
			t.Errorf("got %s, %v\nfor %s", got, err, g.text)
		}
		if err := stream.Close(); (err == nil) != whole || err == nil && sink.String() != string(g.text) {
			t.Errorf("streamed %s, %v\nfor %s", &sink, err, g.text)
		}
	})
}
