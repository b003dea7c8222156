package conformance

import (
	"bufio"
	"bytes"
	"strings"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

func TestScannersLastTokenOutlastsTheLoop(t *testing.T) {
	splits := map[string]bufio.SplitFunc{
		"lines": bufio.ScanLines,
		"words": bufio.ScanWords,
		"whole lines only": func(data []byte, _ bool) (int, []byte, error) {
			return bufio.ScanLines(data, false)
		},
		"a final token": func(data []byte, atEOF bool) (int, []byte, error) {
			n, token, err := bufio.ScanWords(data, atEOF)
			if bytes.HasPrefix(token, []byte("last")) {
				err = bufio.ErrFinalToken
			}
			return n, token, err
		},
	}
	for name, split := range splits {
		t.Run(name, func(t *testing.T) {
			eachPool(t, func(t *testing.T, p *poolio.Pool) {
				var got, want []string
				var kept [][]byte
				for _, last := range []string{"last", "last" + strings.Repeat("t", 5000)} {
					for _, trailer := range []string{"", "\n", "\r\n", "\n\n", "\n  ", "\n" + strings.Repeat(" ", 5000)} {
						for _, source := range []testio.Stream{{}, {Step: 1 + len(last)/3}, {Err: testio.ErrBroken}} {
							source.Data = []byte(strings.Repeat("early\n", 50) + last + trailer)
							twin := source
							var token []byte
							oracle := bufio.NewScanner(&twin)
							oracle.Split(split)
							for want = append(want, ""); oracle.Scan(); {
								want[len(want)-1] = oracle.Text()
							}
							s := poolio.NewScanner(&source, poolio.WithPool(p))
							for s.Split(split); s.Scan(); {
								token = s.Bytes()
							}
							wantInUse(t, p, 0)
							got, kept = append(got, string(token)), append(kept, token) //pooliovet:ignore the last token stays valid
						}
					}
				}
				for _, other := range crowd(t, p) {
					other.Release()
				}
				for i := range want {
					wantBytes(t, []byte(got[i]), []byte(want[i]))
					wantBytes(t, kept[i], []byte(want[i]))
				}
			})
		})
	}
}
