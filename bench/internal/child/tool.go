package child

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// BuildWithTwin compiles an example and bench/EXAMPLE/twin into dir. The twin is a program of its own, so that
// the code that drives it does not count in its memory.
func BuildWithTwin(dir, example string) (ours, twin string, err error) {
	const module = "github.com/poolio/poolio"
	out, err := exec.Command("go", "build", "-o", dir, module+"/examples/"+example, module+"/bench/"+example+"/twin").CombinedOutput()
	if err != nil {
		return "", "", fmt.Errorf("%w: %s", err, out)
	}
	return filepath.Join(dir, example), filepath.Join(dir, "twin"), nil
}

// Run runs a tool to its end, and returns its output, its nanoseconds of CPU time and its peak resident bytes.
//
// The peak is read every two milliseconds. The figure that Linux gives at the end is no use, since it is never
// less than the memory of the process that started the tool.
func Run(cmd *exec.Cmd) (output string, cpu, peak float64, err error) {
	var stdout strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return "", 0, 0, err
	}
	status := fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for tick := time.Tick(2 * time.Millisecond); ; {
		peak = max(peak, 1024*field(status, "VmHWM:"))
		select {
		case <-tick:
		case err := <-ended:
			if err != nil {
				return "", 0, 0, fmt.Errorf("%s: %w", cmd.Path, err)
			}
			return stdout.String(), float64(cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()), peak, nil
		}
	}
}
