package moved

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
)

func Deferred(out io.Writer, lines []string) {
	w := bufio.NewWriter(out)
	defer w.Flush()
	for _, line := range lines {
		if line == "" {
			return
		}
		fmt.Fprintln(w, line)
	}
}

func Checked(out io.Writer, lines []string) error {
	w := bufio.NewWriter(out)
	if len(lines) == 0 {
		return nil
	}
	for _, line := range lines {
		if line == "" {
			return w.Flush()
		}
		if _, err := w.WriteString(line + "\n"); err != nil {
			return fmt.Errorf("writing: %w", err)
		}
	}
	return w.Flush()
}

func Upper(out io.Writer, in io.Reader) error {
	r := bufio.NewReader(in)
	w := bufio.NewWriter(out)
	defer w.Flush()
	for {
		line, err := r.ReadString('\n')
		w.WriteString(strings.ToUpper(line))
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}
