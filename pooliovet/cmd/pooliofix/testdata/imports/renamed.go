package imports

import (
	// The first.
	buffered "bufio"
	"net" // The last.
)

func Renamed(poolio net.Conn, math byte) {
	for r := buffered.NewReader(poolio); ; {
		r.ReadBytes(math)
	}
}
