// Package child runs a server as a process of its own, and reads what it costs from Linux's /proc.
package child

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A Server is a running process, which has ended its first line of output with its address.
type Server struct {
	Address string
	Output  *bufio.Reader // after that line
	cmd     *exec.Cmd
}

// Start starts a server, which the caller stops.
func Start(program string, args ...string) (*Server, error) {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	s := &Server{Output: bufio.NewReader(stdout), cmd: cmd}
	line, err := s.Output.ReadString('\n')
	if err != nil {
		s.Stop()
		return nil, fmt.Errorf("%s did not start: %w", program, err)
	}
	s.Address = strings.TrimSpace(line[strings.LastIndex(line, " ")+1:])
	return s, nil
}

// Build compiles one of the project's examples into dir, and returns the program.
func Build(dir, example string) (string, error) {
	program := filepath.Join(dir, example)
	out, err := exec.Command("go", "build", "-o", program, "github.com/poolio/poolio/examples/"+example).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return program, nil
}

// Stop kills the server.
func (s *Server) Stop() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// CPU returns the nanoseconds that the server's threads have run.
func (s *Server) CPU() (total float64) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.cmd.Process.Pid)) // the pattern is sound
	for _, file := range files {
		total += field(file, "")
	}
	return total
}

// Resident returns the bytes of memory that the server has now, and the most that it has had.
func (s *Server) Resident() (now, peak float64) {
	status := fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid)
	return 1024 * field(status, "VmRSS:"), 1024 * field(status, "VmHWM:")
}

// field returns the number after a label in a file of /proc, or 0.
func field(file, label string) (x float64) {
	text, _ := os.ReadFile(file)
	_, rest, _ := strings.Cut(string(text), label)
	_, _ = fmt.Sscan(rest, &x)
	return x
}
