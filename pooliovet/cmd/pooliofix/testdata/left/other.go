//go:build other

package left

import "bufio"

func Other(t *Tagged) *bufio.Scanner { return t.tagged }

func more() all { return all{{bufio.NewWriter(nil), 1, 2, 3, 4}} }
