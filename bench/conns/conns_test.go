package main

import (
	"net"
	"os"
	"testing"
)

// The clients check every reply, so the rivals agree if no run fails.

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "-serve" {
		main()
	} else {
		m.Run()
	}
}

func TestRivalsAnswerRequests(t *testing.T) {
	for _, r := range requestRivals {
		_, delays, err := requestLoad{conns: 3}.run(setup{Rival: r, Transport: bare, Requests: &requestJob{quiet}})
		if err != nil || len(delays) < 3 {
			t.Errorf("%s: %d replies, %v", r, len(delays), err)
		}
	}
}

func TestRivalsEchoBursts(t *testing.T) {
	for _, r := range idleRivals {
		for via, parked := range map[transport]bool{bare: true, secure: false} {
			if _, err := runIdle(setup{Rival: r, Transport: via, Idle: &idleJob{2, parked}}); err != nil {
				t.Errorf("%s, %s: %v", r, via, err)
			}
		}
	}
}

func TestRivalsCarryFrames(t *testing.T) {
	for _, r := range bulkRivals {
		for via, job := range map[transport]bulkJob{bare: {1 << 10, 1, false}, wrapped: {1 << 10, 1, true}, secure: {64 << 10, 1, false}} {
			if _, err := runBulk(setup{Rival: r, Transport: via, Bulk: &job}); err != nil {
				t.Errorf("%s, %s: %v", r, via, err)
			}
		}
	}
}

func TestAWrongReplyIsAnError(t *testing.T) {
	client, server := net.Pipe()
	go func() { _, _ = server.Write([]byte("pong")) }()
	if expect(client, []byte("ping"), make([]byte, 4)) == nil {
		t.Error("no error")
	}
}
