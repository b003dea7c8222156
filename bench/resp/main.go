// Resp measures examples/respserver beside the same server on bufio.
//
//	go run ./resp
//
// It needs Linux and redis-benchmark, and prints a table for docs/performance.md.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/poolio/poolio/internal/measure"
)

const (
	rounds = 11
	idle   = 5000
)

var loads = []string{
	"-t set -n 30000", "-t get -n 30000",
	"-t set -n 300000 -P 16", "-t get -n 300000 -P 16",
	"-t set -n 5000 -d 100000", "-t get -n 5000 -d 100000",
}

func main() {
	asTwin := flag.Bool("twin", false, "be the server on bufio")
	flag.Parse()
	job := compare
	if *asTwin {
		job = serveTwin
	}
	if err := job(); err != nil {
		fmt.Fprintln(os.Stderr, "resp:", err)
		os.Exit(1)
	}
}

func compare() error {
	dir, err := os.MkdirTemp("", "poolio-resp-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "respserver")
	if out, err := exec.Command("go", "build", "-o", program, "github.com/poolio/poolio/examples/respserver").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	var servers [2]*server
	var memory [2]float64
	for i, cmd := range []*exec.Cmd{exec.Command(program, "-addr", "127.0.0.1:0"), exec.Command(os.Args[0], "-twin")} {
		if servers[i], err = start(cmd); err != nil {
			return err
		}
		defer servers[i].stop()
		if memory[i], err = servers[i].idleMemory(); err != nil {
			return err
		}
	}
	fmt.Print("| Load | poolio | bufio | Ratio | Requests per CPU second of the server |\n|---|---|---|---|---|\n")
	for _, load := range loads {
		var rates, costs [2]measure.Samples
		for round := range rounds {
			for turn := range servers {
				i := (round + turn) % len(servers)
				rate, cost, err := servers[i].drive(load)
				if err != nil {
					return err
				}
				rates[i], costs[i] = append(rates[i], rate), append(costs[i], cost)
			}
		}
		fmt.Printf("| `%s` | %.0f/s | %.0f/s | %s× | %s× |\n", load, rates[0].Median(), rates[1].Median(),
			measure.Number(rates[0].Over(rates[1]).Median()), measure.Number(costs[1].Over(costs[0]).Median()))
	}
	fmt.Printf("| Resident memory with %d idle connections | %s | %s | %s× | |\n",
		idle, measure.Size(memory[0]), measure.Size(memory[1]), measure.Number(memory[1]/memory[0]))
	return nil
}

type server struct {
	cmd     *exec.Cmd
	address string
}

func start(cmd *exec.Cmd) (*server, error) {
	stdout, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	return &server{cmd, strings.TrimSpace(strings.TrimPrefix(line, "listening on"))}, err
}

func (s *server) stop() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// drive runs one load, and returns the requests a second and the server's processor time.
func (s *server) drive(load string) (rate, cpu float64, err error) {
	_, port, _ := net.SplitHostPort(s.address)
	before := s.cpu()
	out, err := exec.Command("redis-benchmark", strings.Fields("-h 127.0.0.1 --csv -p "+port+" "+load)...).Output()
	if err != nil {
		return 0, 0, fmt.Errorf("redis-benchmark: %w", err)
	}
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	var test, text string
	if _, err := fmt.Sscanf(lines[len(lines)-1], "%q,%q", &test, &text); err != nil {
		return 0, 0, fmt.Errorf("redis-benchmark printed %q: %w", out, err)
	}
	rate, err = strconv.ParseFloat(text, 64)
	return rate, s.cpu() - before, err
}

// cpu returns the nanoseconds that the server's threads have run.
func (s *server) cpu() (total float64) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.cmd.Process.Pid)) // the pattern is sound
	for _, file := range files {
		total += field(file, "")
	}
	return total
}

// idleMemory returns the server's resident size while it has many connections that have each
// had a request.
func (s *server) idleMemory() (float64, error) {
	for range idle {
		conn, err := net.Dial("tcp", s.address)
		if err != nil {
			return 0, err
		}
		defer func() { _ = conn.Close() }()
		_, _ = io.WriteString(conn, "*1\r\n$4\r\nPING\r\n") // the read reports a failure
		if _, err := io.ReadFull(conn, make([]byte, len("+PONG\r\n"))); err != nil {
			return 0, err
		}
	}
	time.Sleep(time.Second)
	return 1024 * field(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid), "VmRSS:"), nil
}

// field returns the number after a label in a file of /proc, or 0.
func field(file, label string) (x float64) {
	text, _ := os.ReadFile(file)
	_, rest, _ := strings.Cut(string(text), label)
	_, _ = fmt.Sscan(rest, &x)
	return x
}
