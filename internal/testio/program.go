package testio

import (
	"bufio"
	"bytes"
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Command returns a command for another project's program, which ends with the test or after
// two minutes. Without the program it skips the test, or fails it under CI=true.
func Command(t testing.TB, debianPackage, name string, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		stop := t.Skipf
		if os.Getenv("CI") == "true" {
			stop = t.Fatalf
		}
		stop("this test needs %s, from the package %s", name, debianPackage)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, name, args...)
}

// Self returns a command that runs only t in a new process. Under an emulator that is through the program that go test uses.
func Self(t testing.TB) *exec.Cmd {
	command := []string{os.Args[0], "-test.v", "-test.run=^" + t.Name() + "$"}
	if emulator, err := exec.LookPath("go_" + runtime.GOOS + "_" + runtime.GOARCH + "_exec"); err == nil {
		return exec.CommandContext(t.Context(), emulator, command...)
	}
	return exec.CommandContext(t.Context(), command[0], command[1:]...)
}

const asProgram = "POOLIO_TEST_AS_PROGRAM"

// Main is the TestMain of a package whose tests call Serve.
func Main(m *testing.M, main func()) {
	if os.Getenv(asProgram) != "" {
		main()
	} else {
		m.Run()
	}
}

// Serve starts the package's program on a free loopback port, and returns the address that
// ends its first line of output. Calling stop sends it SIGTERM, and fails the test unless it
// then exits cleanly; the end of the test does that too.
func Serve(t testing.TB, args ...string) (address string, stop func()) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 3*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0], append([]string{"-addr", "127.0.0.1:0"}, args...)...)
	var stderr bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), asProgram+"=1"), &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	stop = func() {
		if cmd.ProcessState != nil {
			return
		}
		if cmd.Process.Signal(syscall.SIGTERM) != nil { // Windows has no such signal
			cancel()
			_ = cmd.Wait()
		} else if err := cmd.Wait(); err != nil {
			t.Errorf("the server ended with %v\n%s", err, &stderr)
		}
	}
	t.Cleanup(stop)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal("the server did not start:", err)
	}
	return strings.TrimSpace(line[strings.LastIndex(line, " "):]), stop
}
