package contest

import (
	"strings"
	"testing"
)

func TestTableLeavesOutTheWarmUpAndFavoursTheLowerCost(t *testing.T) {
	side := func(name string, c Cost) Side {
		next := Cost{1, 1, 1}
		return Side{name, func() (now Cost, _ error) {
			now, next = next, c
			return now, nil
		}}
	}
	table, err := Table("Job", "Units", 1, side("ours", Cost{1e6, 4e6, 1e6}), side("theirs", Cost{2e6, 1e6, 3e6}))
	for _, want := range []string{"| Job | ours | theirs |", "500, 2.00×", "0.250×", "3.00×"} {
		if err != nil || !strings.Contains(table, want) {
			t.Errorf("no %q in %s, %v", want, table, err)
		}
	}
}
