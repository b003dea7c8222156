package gotests

import (
	"strings"
	"testing"
)

const bufioShim = "github.com/poolio/poolio/internal/gotests/testdata/bufio"

// toBufioShim makes a file of Go's import the shim, and do without what only Go's own tree provides.
var toBufioShim = strings.NewReplacer(
	`"bufio"`+"\n", `"`+bufioShim+`"`+"\n",
	`"internal/asan"`, "",
	"asan.Enabled", "false",
	".MaxTokenSize(", ".Buffer(nil, ",
	"s.ErrOrEOF() != io.EOF", "!atEOF", // in a split function
	"NewReader(nil).Size(), DefaultBufSize", "NewReader(nil).Size(), DefaultReaderSize",
)

func TestGosOwnTestsOfBufioPass(t *testing.T) {
	s := suite{
		shim: "testdata/bufio", files: map[string]string{},
		skipped: map[string]string{
			"TestSpace": "it checks a private table of bufio.ScanWords, and poolio has no split functions of its own",
		},
		leastPassed: 75, // a little under the number that Go 1.25 has
	}
	for _, name := range []string{"bufio_test.go", "scan_test.go", "net_test.go"} {
		if s.files[name] = toBufioShim.Replace(goSource(t, "bufio/"+name)); !strings.Contains(s.files[name], bufioShim) {
			t.Fatalf("%s does not import the shim", name)
		}
	}
	t.Run("default pool", func(t *testing.T) { s.run(t, "POOLIO_CHECKED=") })
	t.Run("checked pool", func(t *testing.T) { s.run(t, "POOLIO_CHECKED=1") })
}
