//go:build other

package left

import "bufio"

func Other(t *Tagged) *bufio.Scanner { return t.tagged }
