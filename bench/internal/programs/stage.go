package programs

import (
	"bufio"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A stage has the files, the processes and the connections of one measurement, which all end with ctx.
type stage struct {
	ctx     context.Context
	dir     string
	small   bool
	running sync.WaitGroup
}

// scaled returns the amount of some work.
func (s *stage) scaled(n int) int {
	if s.small {
		return max(n/100, 2)
	}
	return n
}

func (s *stage) write(name string, text []byte) string {
	name = filepath.Join(s.dir, name)
	must(0, os.MkdirAll(filepath.Dir(name), 0o700))
	must(0, os.WriteFile(name, text, 0o600))
	return name
}

func (s *stage) tool(dir string, command ...string) string {
	cmd := s.process(command, []string{"GOWORK=off"})
	cmd.Dir = dir
	return strings.TrimSpace(string(must(cmd.Output())))
}

// probe is added to a server whose heap is measured.
const probe = `package main

import ("fmt"; "os"; "os/signal"; "runtime"; "syscall"; "time")

func init() {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGUSR1)
	go func() {
		for range asked {
			for range 4 { // a pool's idle blocks last two collections, and their records a third
				time.Sleep(20 * time.Millisecond)
				runtime.GC()
			}
			var m runtime.MemStats
			runtime.ReadMemStats(&m)
			fmt.Println(m.HeapAlloc)
		}
	}()
}
`

// build returns the path of a side's program.
func (s *stage) build(side Side, withProbe bool) string {
	program := filepath.Join(s.dir, fmt.Sprint(strings.ReplaceAll(side.pkg, "/", "-"), side.fixed, withProbe))
	if _, err := os.Stat(program); err == nil {
		return program
	}
	checkout := s.tool("", "go", "list", "-m", "-f", "{{.Dir}}", "github.com/poolio/poolio")
	source := filepath.Join(checkout, side.pkg)
	if side.fixed {
		copied, fixer := program+".src", filepath.Join(s.dir, "pooliofix")
		must(0, os.CopyFS(copied, os.DirFS(source)))
		s.tool(filepath.Join(checkout, "pooliovet"), "go", "build", "-o", fixer, "./cmd/pooliofix")
		must(0, os.WriteFile(filepath.Join(copied, "go.mod"), []byte("module example.test/moved\n\ngo 1.26.0\n"), 0o600))
		s.tool(copied, fixer, "-from", checkout, ".")
		source = copied
	}
	overlay := "{}"
	if withProbe {
		overlay = fmt.Sprintf(`{"Replace": {%q: %q}}`, filepath.Join(source, "probe.go"), s.write("probe.go", []byte(probe)))
	}
	s.tool(source, "go", "build", "-buildvcs=false", "-overlay", s.write("overlay.json", []byte(overlay)), "-o", program)
	return program
}

func (s *stage) process(command, env []string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, command[0], command[1:]...)
	cmd.Env, cmd.Stderr = append(cmd.Environ(), env...), os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // for a panic on another goroutine
	return cmd
}

// run runs a command to its end. Its peak is read every two milliseconds: the figure that Linux gives at the end is never
// less than the memory of the process that started it.
func (s *stage) run(command, env []string, want string) (cpu, peak float64) {
	var out strings.Builder
	cmd, ended := s.process(command, env), make(chan error)
	cmd.Stdout = &out
	must(0, cmd.Start())
	go func() { ended <- cmd.Wait() }()
	for tick := time.Tick(2 * time.Millisecond); ; {
		peak = max(peak, peakOf(cmd.Process.Pid))
		select {
		case <-tick:
		case err := <-ended:
			mustEqual(must(out.String(), err), want)
			return float64(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()), peak
		}
	}
}

// A server has ended its first line of output with its address.
type server struct {
	*exec.Cmd
	address string
	output  *bufio.Reader
}

func (s *stage) start(command []string) *server {
	cmd := s.process(command, nil)
	output := bufio.NewReader(must(cmd.StdoutPipe()))
	must(0, cmd.Start())
	line := strings.Fields(must(output.ReadString('\n')))
	s.running.Go(func() { _ = cmd.Wait() }) // it is killed
	return &server{cmd, line[len(line)-1], output}
}

func (s *server) cpu() (nanos float64) {
	for _, file := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.Process.Pid))) {
		nanos += numberAfter(file, "")
	}
	return nanos
}

func (s *server) heap() (bytes float64) {
	must(0, s.Process.Signal(syscall.SIGUSR1))
	must(fmt.Fscanln(s.output, &bytes))
	return bytes
}

func peakOf(pid int) float64 {
	return 1024 * numberAfter(fmt.Sprintf("/proc/%d/status", pid), "VmHWM:")
}

// numberAfter returns 0 for a process or a thread that has ended.
func numberAfter(file, label string) (x float64) {
	text, _ := os.ReadFile(file)
	_, rest, _ := strings.Cut(string(text), label)
	_, _ = fmt.Sscan(rest, &x)
	return x
}

// dial connects with TLS, unless secure is nil.
func (s *stage) dial(address string, secure *tls.Config) net.Conn {
	conn := must(net.Dial("tcp", address))
	context.AfterFunc(s.ctx, func() { _ = conn.Close() })
	if secure != nil {
		return tls.Client(conn, secure)
	}
	return conn
}

// certificate returns a server's flags for a new one, and a configuration that has it and trusts it.
func (s *stage) certificate() (flags []string, config *tls.Config) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(24 * time.Hour)}
	der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	file := s.write("cert.pem", append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))})...))
	config = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}, RootCAs: x509.NewCertPool(), ServerName: "127.0.0.1"}
	config.RootCAs.AddCert(must(x509.ParseCertificate(der)))
	return []string{"-cert", file, "-key", file}, config
}
