package left

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
)

var (
	keptError error
	Hook      func()
)

func notify() { Hook() }

func EarlyReturn(out io.Writer, stop bool) {
	w := bufio.NewWriter(out) // left: may be given
	w.WriteByte(1)
	if stop {
		return
	}
	w.Flush()
}

func SometimesFlushed(out io.Writer, flush bool) {
	w := bufio.NewWriter(out) // left: may be given
	w.WriteByte(1)
	if flush {
		w.Flush()
	}
}

func SometimesDeferred(out io.Writer, flush bool) {
	w := bufio.NewWriter(out) // left: may be given
	if flush {
		defer w.Flush()
	}
	w.WriteByte(1)
}

func WrittenAfter(out io.Writer) {
	w := bufio.NewWriter(out) // left: may be given
	w.Flush()
	w.WriteByte(1)
}

func WrittenByDefer(out io.Writer) {
	w := bufio.NewWriter(out) // left: may be given
	defer w.WriteByte(1)
	w.Flush()
}

func Panics(out io.Writer, stop bool) {
	w := bufio.NewWriter(out) // left: may be given
	w.WriteByte(1)
	if stop {
		panic("stop")
	}
	w.Flush()
}

func OtherError(out io.Writer) {
	w := bufio.NewWriter(out) // left: may be given
	err := w.WriteByte(1)
	err = os.Remove("x")
	if err != nil {
		return
	}
	keptError = w.Flush()
}

func DropsLateError(out io.Writer) {
	w := bufio.NewWriter(out) // left: may be given
	defer w.Flush()
	keptError = w.WriteByte(1)
}

func DropsLastError(out io.Writer) {
	w := bufio.NewWriter(out) // left: may be given
	keptError = w.WriteByte(1)
	w.Flush()
}

func UsesBoth(out io.Writer) {
	w := bufio.NewWriter(out) // left: may be given
	defer w.Flush()
	w.WriteByte(1)
	fmt.Fprint(out, 2)
}

func MayBeTheSame(out io.Writer, log io.Writer) {
	w := bufio.NewWriter(out) // left: may be given
	defer w.Flush()
	w.WriteByte(1)
	fmt.Fprint(log, 2)
}

func CallsBack(out io.Writer) {
	w := bufio.NewWriter(out) // left: may be given
	defer w.Flush()
	w.WriteByte(1)
	notify()
}

func ShowsRoom(out io.Writer) {
	w := bufio.NewWriter(out) // left: may be given
	defer w.Flush()
	println(w.Available())
}

func StopsAtZero(in io.Reader) {
	r := bufio.NewReader(in) // left: may be given
	for {
		b, err := r.ReadByte()
		if err != nil || b == 0 {
			return
		}
	}
}

func BreaksOut(in io.Reader) {
	r := bufio.NewReader(in) // left: may be given
all:
	for {
		switch b, _ := r.ReadByte(); b {
		case 0:
			break all
		}
	}
}

func Counted(in io.Reader) {
	r := bufio.NewReader(in) // left: may be given
	for i := 0; i < 9; i++ {
		_, err := r.ReadByte()
		if err != nil {
			return
		}
	}
}

func Parses(in io.Reader) {
	r := bufio.NewReader(in) // left: may be given
	for {
		line, err := r.ReadString(0)
		_, err = strconv.Atoi(line)
		if err != nil {
			return
		}
	}
}

func ReadsAgain(in io.Reader) {
	r := bufio.NewReader(in) // left: may be given
	for {
		_, err := r.ReadByte()
		r.ReadByte()
		if err != nil {
			return
		}
	}
}

func SometimesReads(in io.Reader, err2 error) {
	r := bufio.NewReader(in) // left: may be given
	for {
		err := err2
		if err == nil {
			_, err = r.ReadByte()
		}
		if err != nil {
			return
		}
	}
}

func Slices(in io.Reader) {
	r := bufio.NewReader(in) // left: may be given
	for {
		_, err := r.ReadSlice(0)
		if err != nil {
			return
		}
	}
}

func Pieces(in io.Reader) {
	r := bufio.NewReader(in) // left: may be given
	for {
		_, _, err := r.ReadLine()
		if err != nil {
			return
		}
	}
}

func Peeks(in io.Reader) {
	r := bufio.NewReader(in) // left: may be given
	for {
		_, err := r.Peek(5000)
		if err != nil {
			return
		}
		r.ReadByte()
	}
}

func Visits(in io.Reader, visit func(string)) {
	r := bufio.NewReader(in) // left: may be given
	for {
		line, err := r.ReadString(0)
		if err != nil {
			return
		}
		visit(line)
	}
}
