//go:build unix

package tester

import (
	"os"
	"syscall"
)

// writeScript holds off forks meanwhile:
// a child that inherited the open file would make running it fail with "text file busy".
func writeScript(path, text string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(text), 0o777)
}
