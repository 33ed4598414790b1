//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// group is a process group, by its id.
type group int

func startGroup(cmd *exec.Cmd) (group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	tellWarden("+", cmd.Process.Pid)
	return group(cmd.Process.Pid), nil
}

func (g group) kill() { _ = syscall.Kill(-int(g), syscall.SIGKILL) }

func (g group) end() {
	g.kill()
	tellWarden("-", int(g))
}
