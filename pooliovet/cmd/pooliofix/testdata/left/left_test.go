package left

import "bufio"

func (t tested) Scanner() *bufio.Scanner { return t.inTest }
