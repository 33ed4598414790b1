//go:build unix

package process

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"testing"
)

func TestRunPassesStreamsAndTheExitCode(t *testing.T) {
	var out strings.Builder
	err := Run(t.Context(), Command{
		Path: "/bin/sh", Args: []string{"-c", `read -r word; echo "$word $NAME"; exit 3`},
		Env: []string{"NAME=there"}, Stdin: strings.NewReader("hello\n"), Stdout: &out,
	})
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok || exit.ExitCode() != 3 || out.String() != "hello there\n" {
		t.Errorf("got %q and the error %v", out.String(), err)
	}
}

// onWrite calls a function whenever the program prints.
type onWrite func()

func (call onWrite) Write(data []byte) (int, error) {
	call()
	return len(data), nil
}

func TestRunEndsAProgramWithItsContext(t *testing.T) {
	cause := errors.New("enough")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	err := Run(ctx, Command{
		Path: "/bin/sh", Args: []string{"-c", "echo started; sleep 600"}, Stdout: onWrite(func() { cancel(cause) }),
	})
	if !errors.Is(err, cause) {
		t.Errorf("got the error %v", err)
	}
}
