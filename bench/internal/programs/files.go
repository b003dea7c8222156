package programs

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

func lineCounters() []Program {
	const twin = "bench/twins/linecount"
	sides := []Side{side("poolio", "examples/linecount"), side("`bufio.Scanner`", twin), side("Whole blocks", twin, "-blocks")}
	counting := func(word string) func(*stage) job {
		return func(s *stage) job {
			text, count := bytes.Repeat(goSource(s, s.scaled(16e6)), 12), 0
			for line := range bytes.Lines(text) {
				if bytes.Contains(line, []byte(word)) {
					count++
				}
			}
			file := s.write("source", text)
			return job{flags: []string{"-contains", word, file}, want: fmt.Sprintln(count, file)}
		}
	}
	return []Program{
		{"A1", "Line counter", "193 MB of source code in the page cache", true, sides, counting("")},
		{"A1", "Line counter", "The same, for lines that contain a word", false, sides[:2], counting("error")},
	}
}

// goSource returns at least size bytes of the standard library's files, from its packages net and onwards.
func goSource(s *stage, size int) (text []byte) {
	src := os.DirFS(filepath.Join(s.tool("", "go", "env", "GOROOT"), "src"))
	must(0, fs.WalkDir(src, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path >= "net" && !entry.IsDir() && filepath.Ext(path) == ".go" {
			text = append(text, must(fs.ReadFile(src, path))...)
		}
		if len(text) >= size {
			return fs.SkipAll
		}
		return err
	}))
	return text
}
