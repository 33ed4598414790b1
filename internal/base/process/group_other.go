//go:build !unix

package process

import (
	"os"
	"os/exec"
)

// group is only the program itself: this system has no process groups.
type group struct{ process *os.Process }

func startGroup(cmd *exec.Cmd) (group, error) {
	err := cmd.Start()
	return group{cmd.Process}, err
}

func (g group) kill() { _ = g.process.Kill() }

func (g group) end() {}

// Guard does nothing on this system.
func Guard() (stop func()) { return func() {} }
