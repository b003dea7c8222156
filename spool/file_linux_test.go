package spool_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/poolio/poolio/internal/testio"
	"github.com/poolio/poolio/pooliotest"
	"github.com/poolio/poolio/spool"
)

const childDir = "SPOOL_TEST_DIR"

// runChild runs the calling test again, in a process that has childDir set.
func runChild(t *testing.T, dir string) ([]byte, error) {
	child := testio.Self(t)
	child.Env = append(os.Environ(), childDir+"="+dir)
	return child.CombinedOutput()
}

func TestFullDiskKeepsWhatWasCounted(t *testing.T) {
	dir := os.Getenv(childDir)
	if dir == "" {
		if out, err := runChild(t, t.TempDir()); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	var usual syscall.Rlimit
	if err := errors.Join(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual),
		syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 10_000, Max: usual.Max})); err != nil {
		t.Fatal(err)
	}
	data := testio.Bytes(50_000)
	b := spool.New(spool.Config{Memory: 1000, Dir: dir, Pool: pooliotest.NewPool(t)})
	defer func() { _ = b.Close() }()
	n, full := b.ReadFrom(&testio.Stream{Data: data})
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if n != 11_000 || b.Size() != n || !errors.Is(full, syscall.EFBIG) {
		t.Fatal(n, b.Size(), full)
	}
	wantAll(t, b.Open(), data[:n])
	if _, err := b.Write(data[n:]); err != nil {
		t.Fatal(err)
	}
	wantAll(t, b.Open(), data)
}

func TestKilledProcessLeavesNothing(t *testing.T) {
	if dir := os.Getenv(childDir); dir != "" {
		if _, err := spool.New(spool.Config{Memory: 1, Dir: dir}).Write(testio.Bytes(1000)); err != nil { //pooliovet:ignore the process is killed with it open
			t.Fatal(err)
		}
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
	dir := t.TempDir()
	if out, err := runChild(t, dir); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Fatalf("%v\n%s", err, out)
	}
	if left, err := os.ReadDir(dir); len(left) > 0 || err != nil {
		t.Error(left, err)
	}
}

func TestFileIsLatePrivateAndGoesWithTheLastHolder(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	wantFiles := func(want int) {
		t.Helper()
		got := 0
		links, _ := filepath.Glob("/proc/self/fd/*")
		for _, link := range links {
			if target, _ := os.Readlink(link); strings.HasPrefix(target, dir+"/") {
				got++
				if info, err := os.Stat(link); err != nil || info.Mode().Perm() != 0o600 {
					t.Error(info, err)
				}
			}
		}
		if got != want {
			t.Errorf("%d files are open, want %d", got, want)
		}
	}
	b := spool.New(spool.Config{Memory: 3, Dir: dir})
	_, _ = io.WriteString(b, "abc")
	wantFiles(0)
	_, _ = io.WriteString(b, "d")
	r := b.Open()
	_ = b.Close()
	wantFiles(1)
	_ = r.Close()
	wantFiles(0)
}
