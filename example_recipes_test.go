package poolio_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"time"

	"github.com/poolio/poolio"
)

// serveLines answers each line in capitals. A pipeline gets one write, and an idle client has no buffer.
func serveLines(conn net.Conn) error {
	r, w := poolio.NewReader(conn, poolio.WithLimit(8<<10)), poolio.NewWriter(conn)
	defer r.Release()
	r.BeforeRead(func() error {
		_ = conn.SetDeadline(time.Now().Add(time.Minute)) // an idle timeout
		return w.Flush()
	})
	for {
		line, err := r.ReadUntil("\n")
		if err == io.EOF {
			return w.Close()
		} else if err != nil {
			return errors.Join(err, w.Close()) // the earlier lines are still answered
		}
		_, _ = w.Write(bytes.ToUpper(line)) // the next Flush reports an error
	}
}

func Example_server() {
	client, conn := net.Pipe()
	go func() { _ = serveLines(conn) }()
	fmt.Fprint(client, "one\ntwo\n")
	_, _ = io.CopyN(os.Stdout, client, 8)
	_ = client.Close()
	// Output:
	// ONE
	// TWO
}

// relayFrames passes on frames that each have a length before them, and copies no large one.
func relayFrames(w *poolio.Writer, r *poolio.Reader) error {
	r.BeforeRead(w.Flush)
	for {
		size, err := r.ReadBE(3)
		if err == io.EOF {
			return w.Flush()
		} else if err != nil {
			return err
		}
		frame, err := r.Take(int(size))
		if err != nil {
			return inside(err)
		}
		err = sendFrame(w, frame)
		frame.Release()
		if err != nil {
			return err
		}
	}
}

func Example_relay() {
	var out bytes.Buffer
	err := relayFrames(poolio.NewWriter(&out), poolio.NewReader(bytes.NewBufferString("\x00\x00\x02hi\x00\x00\x00")))
	fmt.Printf("%q %v\n", &out, err)
	// Output: "\x00\x00\x02hi\x00\x00\x00" <nil>
}

// inBackground takes a clone, since passing a View never hands it over.
func inBackground(v poolio.View, done chan<- error) {
	own := v.Clone()
	go func() {
		defer own.Release()
		_, err := own.WriteTo(os.Stdout)
		done <- err
	}()
}

func ExampleView_Clone() {
	v, done := poolio.ViewOf([]byte("kept\n")), make(chan error)
	inBackground(v, done)
	v.Release()
	if err := <-done; err != nil {
		log.Fatal(err)
	}
	// Output: kept
}
