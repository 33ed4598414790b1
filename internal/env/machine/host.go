package machine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/envprobe/envprobe/internal/base/process"
)

// DefaultTimeout is how long a probed program may take.
const DefaultTimeout = 10 * time.Second

const maxOutput = 64 << 20

// Host returns this machine. Each program gets at most timeout.
func Host(timeout time.Duration) *Machine {
	m := &Machine{Root: os.DirFS("/"), Env: Environ(os.Environ()), OS: runtime.GOOS, CPU: runtime.GOARCH}
	if dir, err := os.Getwd(); err == nil {
		m.Dir = filepath.ToSlash(dir)
	}
	m.Run = func(ctx context.Context, argv []string, stdin string) (Output, error) {
		ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it gave no answer within %s", timeout))
		defer cancel()
		return m.run(ctx, argv, stdin)
	}
	return m
}

// Environ indexes NAME=VALUE pairs.
func Environ(pairs []string) map[string]string {
	env := map[string]string{}
	for _, pair := range pairs {
		if name, value, ok := strings.Cut(pair, "="); ok {
			env[name] = value
		}
	}
	return env
}

func (m *Machine) run(ctx context.Context, argv []string, stdin string) (Output, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &capped{stop: stop}, &capped{stop: stop}
	command := process.Command{Path: argv[0], Args: argv[1:], Stdout: stdout, Stderr: stderr}
	for name, value := range m.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	// gcc translates its output, and a probe must not fill a compiler cache.
	command.Env = append(command.Env, "LC_ALL=C", "LANGUAGE=C", "CCACHE_DISABLE=1")
	if stdin != "" {
		command.Stdin = strings.NewReader(stdin)
	}
	err := process.Run(ctx, command)
	exit, exited := errors.AsType[*exec.ExitError](err)
	if cause := context.Cause(ctx); errors.Is(cause, errTooMuch) {
		return Output{}, cause
	}
	if start, ok := errors.AsType[*fs.PathError](err); ok {
		return Output{}, fmt.Errorf("it could not be started: %w", start.Err)
	}
	if err != nil && !exited {
		return Output{}, err
	}
	output := Output{Stdout: stdout.text(), Stderr: stderr.text()}
	if exited {
		output.ExitCode, err = exit.ExitCode(), fmt.Errorf("it ended with %w", exit)
	}
	return output, err
}

var errTooMuch = errors.New("it printed more than 64 MiB")

// capped collects output in pieces, so that a program which never stops costs no more memory than the limit.
type capped struct {
	pieces []string
	size   int
	stop   context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	c.size += len(p)
	if c.size > maxOutput {
		c.pieces = nil
		c.stop(errTooMuch)
		return 0, errTooMuch
	}
	c.pieces = append(c.pieces, string(p))
	return len(p), nil
}

func (c *capped) text() string { return strings.Join(c.pieces, "") }
