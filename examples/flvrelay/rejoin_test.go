package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/poolio/poolio/internal/testio"
)

func atMilli(ms int, t []byte) []byte {
	return slices.Concat(t[:4], []byte{byte(ms >> 16), byte(ms >> 8), byte(ms)}, t[7:])
}

func TestViewersGoOnAtTheNextKeyOfAPublisherThatReconnects(t *testing.T) {
	for _, silently := range []bool{false, true} {
		s := siteWith(t, config{maxLag: 8 << 20, patience: time.Minute, reconnect: time.Hour})
		old := s.source("/live")
		viewer := watch(t, s.url+"/live")
		before := [][]byte{flvHeader, avcSetup, aacSetup, at(7, key(1)), at(9, inter(2)), at(8, audio(3))}
		old.send(before...)
		if silently {
			time.Sleep(longSilence + 500*time.Millisecond)
		} else {
			old.end("204")
		}

		newHeader, newSetup := bytes.Replace(flvHeader, []byte{5}, []byte{1}, 1), tagOf(videoTag, "\x17\x00", 31)
		next := s.source("/live")
		_, _ = next.body.Write(slices.Concat(newHeader, newSetup, at(1, inter(4)), at(1, audio(5)), at(2, key(5000)), at(1, audio(7)), at(3, inter(8))))
		s.await("/live", func(stats streamStats) bool { return stats.Published == int64(len(before))+4 })
		late := watch(t, s.url+"/live")
		next.end("204")
		if silently {
			old.end("409")
		}
		s.endUnpublished()
		after := slices.Concat(atMilli(9100, newSetup), atMilli(9100, key(5000)), atMilli(9100, audio(7)), atMilli(10_100, inter(8)))
		wantStream(t, "first", viewer, slices.Concat(before...), after)
		wantStream(t, "late", late, newHeader, after)
	}
}

func TestFFmpegPlaysOnThroughAReconnection(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays seconds of video")
	}
	address, _ := testio.Serve(t, "-reconnect", "3s")
	url := "http://" + address + "/live"
	var clips [2][]byte
	var want []string
	for i, profile := range []string{"baseline -pix_fmt yuv420p", "high -bf 2 -pix_fmt yuv420p"} {
		clip := filepath.Join(t.TempDir(), "clip.flv")
		if err := ffmpeg(t, "-f lavfi -i testsrc2=size=160x120:rate=25:duration=1 -f lavfi -i sine=duration=1 -c:a aac -c:v libx264 -profile:v "+profile, clip).Run(); err != nil {
			t.Fatal(err)
		}
		clips[i], _ = os.ReadFile(clip)
		want = append(want, decode(t, clip)().video...)
	}
	// The first clip has one key frame, so a viewer who joins after it has ended still gets all of it.
	call(t, "POST", url, bytes.NewReader(clips[0]))
	recorder := watch(t, url)
	publisher := ffmpeg(t, "-i - -c copy -f flv -method POST", url)
	publisher.Stdin = bytes.NewReader(clips[1])
	if err := publisher.Run(); err != nil {
		t.Fatal(err)
	}
	recorded, err := recorder()
	if err != nil {
		t.Fatal(err)
	}
	path := testio.Path(t, recorded)
	if got := decode(t, path)().video; !slices.Equal(got, want) {
		t.Errorf("%d pictures, which are not the %d of the two clips", len(got), len(want))
	}
	remux := testio.Command(t, "ffmpeg", "ffmpeg", "-v", "warning", "-i", path, "-c", "copy", "-f", "flv", "-")
	var warnings strings.Builder
	if remux.Stderr = &warnings; remux.Run() != nil || strings.Contains(warnings.String(), "DTS") {
		t.Errorf("ffmpeg finds times that run backwards:\n%s", &warnings)
	}
}

func TestLateSetupAndEarlySoundDoNotWrapTheTimeRound(t *testing.T) {
	s := siteWith(t, config{maxLag: 8 << 20, patience: time.Minute, reconnect: time.Hour})
	old := s.source("/live")
	viewer := watch(t, s.url+"/live")
	before := [][]byte{flvHeader, avcSetup, at(1, key(1))}
	old.send(before...)
	old.end("204")
	next := s.source("/live")
	_, _ = next.body.Write(slices.Concat(flvHeader, at(600, key(2)), at(601, inter(3)), aacSetup, at(5, audio(4))))
	next.end("204")
	s.endUnpublished()
	wantStream(t, "first", viewer, slices.Concat(before...),
		atMilli(1100, key(2)), atMilli(2100, inter(3)), atMilli(2100, aacSetup), atMilli(1100, audio(4)))
}

func TestLateViewerOfSoundAloneAfterAPublisherOfPictures(t *testing.T) {
	s := siteWith(t, config{maxLag: 8 << 20, patience: time.Minute, reconnect: time.Hour})
	old := s.source("/live")
	old.send(flvHeader, avcSetup, at(1, key(1)))
	old.end("204")
	soundOnly := bytes.Replace(flvHeader, []byte{5}, []byte{4}, 1)
	next := s.source("/live")
	_, _ = next.body.Write(slices.Concat(soundOnly, aacSetup, at(1, audio(2))))
	s.await("/live", func(stats streamStats) bool { return stats.Published == 5 })
	late := watch(t, s.url+"/live")
	_, _ = next.body.Write(at(2, audio(3)))
	next.end("204")
	s.endUnpublished()
	wantStream(t, "late", late, soundOnly, atMilli(1100, aacSetup), atMilli(1100, audio(2)), atMilli(2100, audio(3)))
}
