//go:build unix

package textfile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// openDescriptor returns a copy of a descriptor that this process was given for writing.
func openDescriptor(number int) (*os.File, error) {
	// One that closes on exec was not inherited: it is the runtime's, or a lock of ours.
	if flags, err := unix.FcntlInt(uintptr(number), unix.F_GETFD, 0); err != nil || flags&unix.FD_CLOEXEC != 0 {
		return nil, errors.New("the descriptor is not open")
	}
	if flags, err := unix.FcntlInt(uintptr(number), unix.F_GETFL, 0); err != nil || flags&unix.O_ACCMODE == unix.O_RDONLY {
		return nil, errors.New("the descriptor is not open for writing")
	}
	copied, err := unix.FcntlInt(uintptr(number), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), "descriptor"), nil
}

func mayWrite(path string) error { return unix.Access(path, unix.W_OK) }
