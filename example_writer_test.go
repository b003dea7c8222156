package poolio_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"strings"
	"time"

	"github.com/poolio/poolio"
)

func ExampleWriter() {
	w := poolio.NewWriter(os.Stdout) // in place of bufio.NewWriter
	for i := range 3 {
		fmt.Fprintln(w, "line", i)
	}
	if err := w.Close(); err != nil { // the last flush is where a full disk shows
		log.Fatal(err)
	}
	// Output:
	// line 0
	// line 1
	// line 2
}

func sendFrame(w *poolio.Writer, payload poolio.View) error {
	if err := w.WriteBE(uint64(payload.Len()), 3); err != nil {
		return err
	}
	_, err := w.WriteView(payload) // the caller may release payload at once
	return err
}

func ExampleWriter_WriteView() {
	var conn strings.Builder
	w := poolio.NewWriter(&conn)
	payload := poolio.ViewOf([]byte("hello"))
	defer payload.Release()
	if err := errors.Join(sendFrame(w, payload), w.Close()); err != nil {
		log.Print(err)
	}
	fmt.Printf("%q\n", conn.String())
	// Output: "\x00\x00\x05hello"
}

// flushPatiently gives up only on a peer that takes nothing for a whole second.
func flushPatiently(w *poolio.Writer, conn net.Conn) error {
	for {
		before := w.Buffered()
		_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
		err := w.Flush()
		if !errors.Is(err, os.ErrDeadlineExceeded) || w.Buffered() == before {
			return err
		}
		w.Resume()
	}
}

func ExampleWriter_Resume() {
	conn, peer := net.Pipe()
	go func() {
		w := poolio.NewWriter(conn)
		defer w.Release()
		_, _ = w.WriteString("each byte once\n")
		if err := errors.Join(flushPatiently(w, conn), conn.Close()); err != nil {
			log.Fatal(err)
		}
	}()
	_, _ = io.Copy(os.Stdout, peer)
	// Output: each byte once
}

func ExampleBatchWriter() {
	batch := poolio.NewBatchWriter(os.Stdout, 64<<10, 100*time.Millisecond)
	logger := log.New(batch, "", 0) // it makes one Write for each line
	logger.Print("started")
	logger.Print("stopped")
	if err := batch.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// started
	// stopped
}
