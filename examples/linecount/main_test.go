package main

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/poolio/poolio/internal/testio"
)

func TestCountsOfEachKindOfText(t *testing.T) {
	for _, c := range []struct{ input, contains, want string }{
		{"", "", "0"},
		{"\n", "", "1"},
		{"a", "", "1"},
		{"a\n\nb", "", "3"},
		{"a\r\nb\r\n", "", "2"},
		{"a\r\nb\r\n", "\r", "0"},
		{"\ufeff", "", "0"},
		{"\ufeffa\n\ufeffb\n", "\ufeff", "1"},
		{"nuts, nuts\nbolts\nnu\nts\nnuts", "nuts", "2"},
		{strings.Repeat("x", 100_000) + "é\ne\n", "é", "1"},
	} {
		path := testio.Path(t, []byte(c.input))
		for _, name := range []string{"-", path} {
			var out strings.Builder
			status := run([]string{"-contains", c.contains, name}, iotest.HalfReader(strings.NewReader(c.input)), &out, &out)
			if status != 0 || out.String() != c.want+" "+name+"\n" {
				t.Errorf("%q in %.20q: status %d and %q, want %s", c.contains, c.input, status, &out, c.want)
			}
		}
	}
}

func TestFailuresAreNamedAndTheRestGoOn(t *testing.T) {
	good, missing := testio.Path(t, []byte("a\nb\n")), filepath.Join(t.TempDir(), "missing")
	for _, c := range []struct {
		args                  []string
		stdin, stdout, stderr string
		status                int
	}{
		{nil, "a\n", "1 -\n", "", 0},
		{[]string{good, missing, "-"}, "c", "2 " + good + "\n1 -\n3 total\n", missing, 1},
		{[]string{t.TempDir()}, "", "", "linecount: ", 1},
		{[]string{"-max-line", "5"}, "abcdefgh\n", "", "longer than -max-line", 1},
		{nil, "\xff\xfea\x00", "", "UTF-16", 1},
		{[]string{"-max-line", "0"}, "", "", "more than zero", 2},
		{[]string{"-contains", "a\nb"}, "", "", "newline", 2},
	} {
		var stdout, stderr strings.Builder
		status := run(c.args, strings.NewReader(c.stdin), &stdout, &stderr)
		if status != c.status || stdout.String() != c.stdout || !strings.Contains(stderr.String(), c.stderr) {
			t.Errorf("%q: status %d, %q and %q", c.args, status, &stdout, &stderr)
		}
	}
}
