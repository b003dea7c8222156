package paced

import (
	"bufio"
	"bytes"
	"testing"
)

func TestPlayNoticesFaults(t *testing.T) {
	want := Letters(1, 10_000)
	changed := bytes.Clone(want)
	changed[9000] ^= 1
	for name, got := range map[string][]byte{"sound": want, "changed": changed, "cut": want[:9999], "another": Letters(2, 10_000)} {
		client := func(int) error { return Expect(bufio.NewReader(bytes.NewReader(got)), want[:5], want[5:]) }
		s := Stream{Publish: func(int) error { return nil }, Clients: []func(int) error{client}}
		if _, err := Play([]Stream{s}, 0, 1, 0); (err == nil) != (name == "sound") {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}
