// Filter prints some fields of those JSON lines of a file that match a condition, on the standard library.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
)

func filter(in io.Reader, out io.Writer, where string, fields []string) error {
	key, want, _ := strings.Cut(where, "=")
	lines, w := bufio.NewScanner(in), bufio.NewWriter(out)
	lines.Buffer(nil, 16<<20)
	encoder := json.NewEncoder(w)
	for number := 1; lines.Scan(); number++ {
		var record map[string]any
		if err := json.Unmarshal(lines.Bytes(), &record); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if fmt.Sprint(record[key]) != want {
			continue
		}
		picked := map[string]any{}
		for _, field := range fields {
			picked[field] = record[field]
		}
		if err := encoder.Encode(picked); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return w.Flush()
}

func main() {
	where, fields := flag.String("where", "", "a condition, such as level=error"), flag.String("fields", "", "names, with commas between")
	flag.Parse()
	f, err := os.Open(flag.Arg(0))
	if err == nil {
		err = filter(f, os.Stdout, *where, strings.Split(*fields, ","))
	}
	if err != nil {
		log.Fatal(err)
	}
}
