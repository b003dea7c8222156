package contest

import (
	"errors"
	"flag"
	"fmt"
	"os"
)

// Main parses the flags, to which it adds -rounds, and runs a comparison with a temporary folder.
func Main(name string, compare func(dir string, rounds int) error) {
	rounds := flag.Int("rounds", 9, "how many turns each program has")
	flag.Parse()
	if err := inFolder(name, *rounds, compare); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(1)
	}
}

func inFolder(name string, rounds int, compare func(string, int) error) error {
	if rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	dir, err := os.MkdirTemp("", "poolio-"+name+"-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return compare(dir, rounds)
}
