package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/poolio/poolio"
	"github.com/poolio/poolio/internal/testio"
)

// The test in this file runs the program itself, with ffmpeg at both ends.

func TestMain(m *testing.M) { testio.Main(m, main) }

func ffmpeg(t *testing.T, args string, more ...string) *exec.Cmd {
	cmd := testio.Command(t, "ffmpeg", "ffmpeg", append(strings.Fields("-hide_banner -loglevel error "+args), more...)...)
	cmd.Stderr = t.Output()
	return cmd
}

// hashes are the checksums of the decoded pictures and sounds. They are compared, and not exit
// statuses, because ffmpeg exits 0 on broken sound.
type hashes struct{ video, audio []string }

// decode starts ffmpeg on an input, and returns a function that waits for its hashes.
func decode(t *testing.T, input string) func() hashes {
	cmd := ffmpeg(t, "-i", input, "-map", "0:v", "-map", "0:a", "-vsync", "passthrough", "-f", "framemd5", "-")
	var out bytes.Buffer
	cmd.Stdout = &out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return func() (h hashes) {
		_ = cmd.Wait()
		for line := range strings.Lines(out.String()) {
			if sum := line[strings.LastIndex(line, " ")+1:]; strings.HasPrefix(line, "0,") {
				h.video = append(h.video, sum)
			} else if strings.HasPrefix(line, "1,") {
				h.audio = append(h.audio, sum)
			}
		}
		return h
	}
}

type vars struct {
	Pool    poolio.Stats
	Streams map[string]streamStats
}

func readVars(t *testing.T, site string) (v vars) {
	text := strings.TrimPrefix(call(t, "GET", site+"/debug/vars", nil), "200 OK: ")
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatal(err, text)
	}
	return v
}

func TestFFmpegPublishesAndViews(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays seconds of video")
	}
	const frames, groupSize, maxLag = 150, 15, 4 << 20
	clip := filepath.Join(t.TempDir(), "clip.flv")
	// Noise makes each picture larger than a block, and the clip more than a stalled connection buffers.
	if err := ffmpeg(t, "-f lavfi -i testsrc2=size=320x240:rate=25:duration=6,noise=alls=100:allf=t -f lavfi -i sine=duration=6"+
		" -c:v libx264 -preset ultrafast -qp 1 -pix_fmt yuv420p -g "+strconv.Itoa(groupSize)+" -c:a aac", clip).Run(); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(clip)
	want := decode(t, clip)()
	if len(want.video) != frames || len(want.audio) < frames || len(data)/frames < 64<<10 {
		t.Fatalf("the clip has %d pictures and %d sounds in %d bytes", len(want.video), len(want.audio), len(data))
	}

	address, _ := testio.Serve(t, "-max-lag", strconv.Itoa(maxLag), "-reconnect", "0")
	site := "http://" + address
	url := site + "/live"
	await := func(what string, done func(streamStats) bool) {
		eventually(t, what, func() bool {
			stats, ok := readVars(t, site).Streams["/live"]
			return ok && done(stats)
		})
	}
	// The publisher reads the clip from the test, which so decides when each viewer joins. A gate in
	// its way holds back all but its request until the early viewers are there.
	gated, open := gate(t, address)
	publisher := ffmpeg(t, "-re -i - -c copy -f flv -method POST", "http://"+gated+"/live")
	input, _ := publisher.StdinPipe()
	if err := publisher.Start(); err != nil {
		t.Fatal(err)
	}
	lateJoined := make(chan struct{})
	go func() {
		_, _ = input.Write(data[:len(data)*3/4])
		select {
		case <-lateJoined:
		case <-t.Context().Done():
		}
		_, _ = input.Write(data[len(data)*3/4:])
		_ = input.Close()
	}()
	await("the stream is there", func(streamStats) bool { return true })
	early := decode(t, url)
	watch(t, url) // and never reads
	await("the early viewers have joined", func(s streamStats) bool { return s.Waiting == 2 })
	open()
	await("some groups have passed", func(s streamStats) bool { return s.Published > frames })
	late := decode(t, url)
	await("the late viewer has joined", func(s streamStats) bool { return s.Subscribers == 3 })
	await("the stalled viewer is skipped", func(s streamStats) bool { return s.Skipped > 0 })
	if pool := readVars(t, site).Pool; pool.Checkouts == 0 || pool.InUse > 2*maxLag {
		t.Errorf("the pool: %+v", pool)
	}
	close(lateJoined)
	if err := publisher.Wait(); err != nil {
		t.Error("the publisher:", err)
	}

	if got := early(); !slices.Equal(got.video, want.video) || !slices.Equal(got.audio, want.audio) {
		t.Errorf("the early viewer's %d pictures and %d sounds differ from the clip's", len(got.video), len(got.audio))
	}
	got := late()
	if n := len(got.video); n == 0 || n >= frames || n%groupSize != 0 || !slices.Equal(got.video, want.video[frames-n:]) || len(got.audio) < n {
		t.Errorf("the late viewer's %d pictures and %d sounds are no tail of the clip", n, len(got.audio))
	}
}

// gate returns an address that passes one request on to another, and its body only once open is called.
func gate(t *testing.T, to string) (address string, open func()) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	opened, open := context.WithCancel(t.Context())
	go func() {
		from, err := l.Accept()
		if err != nil {
			return
		}
		defer func() { _ = from.Close() }()
		conn, err := net.Dial("tcp", to)
		if err != nil {
			return
		}
		defer func() { _ = conn.Close() }()
		r := poolio.NewReader(from)
		head, _ := r.ReadUntil("\r\n\r\n")
		_, _ = conn.Write(head)
		<-opened.Done()
		_, _ = io.Copy(conn, r)
	}()
	return l.Addr().String(), open
}
