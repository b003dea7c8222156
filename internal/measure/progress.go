package measure

import (
	"fmt"
	"io"
	"os"
	"strings"
)

// A Bar shows progress on one line of a terminal, and nothing anywhere else.
type Bar struct {
	out   io.Writer // nil unless it is a terminal
	shown int       // the length of the line
}

// NewBar returns a bar that draws on w.
func NewBar(w io.Writer) *Bar {
	if f, ok := w.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			return &Bar{out: w}
		}
	}
	return &Bar{}
}

// Show draws the bar with the fraction done filled in, and a label after it.
func (b *Bar) Show(done float64, label string) {
	const width = 30
	filled := int(done * width)
	b.draw(fmt.Sprintf("[%s%s] %3.0f%% %s", strings.Repeat("#", filled), strings.Repeat("-", width-filled), 100*done, label))
}

// Clear removes the bar.
func (b *Bar) Clear() { b.draw("") }

func (b *Bar) draw(line string) {
	if b.out != nil {
		_, _ = fmt.Fprintf(b.out, "\r%-*s\r", b.shown, line) // a bar that fails is only missing
		b.shown = len(line)
	}
}
