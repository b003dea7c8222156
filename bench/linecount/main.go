// Linecount measures examples/linecount beside the same tool on bufio.Scanner with a buffer of 64 KiB.
//
//	go run ./linecount [-rounds 9] [-copies 12]
//
// The file is copies of 16 MB of the installed Go's source, and is in the page cache. The last column searches
// whole blocks, which is enough when no line has to be looked at. It needs Linux. Each turn is a new process. A
// ratio above 1 is in poolio's favour.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/poolio/poolio/bench/internal/child"
	"github.com/poolio/poolio/bench/internal/contest"
	"github.com/poolio/poolio/internal/measure"
)

func main() {
	copies := flag.Int("copies", 12, "how many times the file repeats its text")
	contest.Main("linecount", func(dir string, rounds int) error {
		if *copies < 1 {
			return errors.New("-copies must be at least 1")
		}
		text, err := goSource(16e6)
		if err != nil {
			return err
		}
		return compare(dir, rounds, bytes.Repeat(text, *copies))
	})
}

// goSource returns at least size bytes of the standard library's files, from its packages net and onwards.
func goSource(size int) (text []byte, err error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	src := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	err = fs.WalkDir(src, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case len(text) >= size:
			return fs.SkipAll
		case path < "net" || entry.IsDir() || filepath.Ext(path) != ".go":
			return nil
		}
		data, err := fs.ReadFile(src, path)
		text = append(text, data...)
		return err
	})
	return text, err
}

func compare(dir string, rounds int, text []byte) error {
	ours, twin, err := child.BuildWithTwin(dir, "linecount")
	if err != nil {
		return err
	}
	file := filepath.Join(dir, "text")
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return err
	}
	for _, word := range []string{"", "error"} {
		count := 0
		for line := range bytes.Lines(text) {
			if bytes.Contains(line, []byte(word)) {
				count++
			}
		}
		side := func(name, program string, flags ...string) contest.Side {
			return contest.Tool(name, float64(len(text))/1e6, fmt.Sprintln(count, file), nil, program, append(flags, "-contains", word, file)...)
		}
		title := fmt.Sprintf("%s of Go source, `-contains %q`, %d lines", measure.Size(float64(len(text))), word, count)
		table, err := contest.Table(title, "Megabytes", rounds,
			side("poolio", ours), side("`bufio.Scanner`", twin), side("Whole blocks", twin, "-blocks"))
		if err != nil {
			return err
		}
		fmt.Println(table)
	}
	return nil
}
