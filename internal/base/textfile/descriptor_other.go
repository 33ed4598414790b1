//go:build !unix

package textfile

import (
	"errors"
	"os"
)

func openDescriptor(int) (*os.File, error) { return nil, errors.ErrUnsupported }

// mayWrite cannot ask this system without opening the device, so the write itself will tell.
func mayWrite(string) error { return nil }
