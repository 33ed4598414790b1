// Package process runs programs under a deadline, and leaves none of their children behind.
package process

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"time"
)

// Command describes one run.
type Command struct {
	Path           string
	Args           []string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// ErrAbandoned means that the program outlived SIGKILL, as one stuck in a GPU driver does.
// It may still write, so its output must not be read.
var ErrAbandoned = errors.New("it could not be stopped")

// grace is how long a killed program and its pipes may take to go.
const grace = 500 * time.Millisecond

// Run waits for the program. If ctx ends first, it kills the program's whole group and returns ctx's cause.
// An exit code other than 0 is an *exec.ExitError.
func Run(ctx context.Context, c Command) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	cmd := exec.Command(c.Path, c.Args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Env, c.Stdin, c.Stdout, c.Stderr
	cmd.WaitDelay = grace / 2
	group, err := startGroup(cmd)
	if err != nil {
		return err
	}
	defer group.end()
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case err := <-done:
		if errors.Is(err, exec.ErrWaitDelay) { // It succeeded, but left a child holding the pipes.
			return nil
		}
		return err
	case <-ctx.Done():
	}
	group.kill()
	select {
	case <-done:
		return context.Cause(ctx)
	case <-time.After(grace):
		return errors.Join(context.Cause(ctx), ErrAbandoned)
	}
}
