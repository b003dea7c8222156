package httpbuf_test

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
)

// ffmpeg publishes a tone. After RECORD, its packets come on the same connection as the heads.
func TestRecipeServesFFmpegsRTSP(t *testing.T) {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = l.Close() }()
	ffmpeg := testio.Command(t, "ffmpeg", "ffmpeg", "-nostdin", "-v", "error", "-f", "lavfi", "-i", "sine=d=0.2", "-c:a", "pcm_mulaw",
		"-f", "rtsp", "-rtsp_transport", "tcp", "rtsp://"+l.Addr().String()+"/tone")
	if err := ffmpeg.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = ffmpeg.Wait() }()
	_ = l.SetDeadline(time.Now().Add(time.Minute))
	conn, err := l.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	r := poolio.NewReader(conn, poolio.WithPool(pooliotest.NewPool(t)))
	defer r.Release()

	var methods []string
	var description string
	packets := 0
	for next, err := r.Peek(1); err == nil; next, err = r.Peek(1) {
		if next[0] == '$' {
			header, _ := r.ReadBE(4)
			_ = r.Skip(int(header & 0xffff)) // or else the next Peek fails too
			packets++
			continue
		}
		line, h, body, err := readRTSP(r)
		if err != nil {
			t.Fatal(err)
		}
		methods, description = append(methods, strings.Fields(line)[0]), description+string(body)
		fmt.Fprintf(conn, "RTSP/1.0 200 OK\r\nCSeq: %s\r\nSession: 1\r\nTransport: %s\r\n\r\n", h.Get("CSeq"), h.Get("Transport"))
	}
	if fmt.Sprint(methods) != "[OPTIONS ANNOUNCE SETUP RECORD TEARDOWN]" || !strings.Contains(description, "m=audio") || packets == 0 {
		t.Errorf("%v, %d packets, and %q", methods, packets, description)
	}
}
