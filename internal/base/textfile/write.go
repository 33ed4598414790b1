package textfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write replaces a file in one step with what render writes, so that a failure leaves the old one whole.
// It keeps the old file's mode, and writes through a symbolic link, a device, a pipe or a descriptor.
func Write(path string, render func(io.Writer) error) error {
	var renderErr error
	err := at(path, func(d destination) error {
		buffered := func(file io.Writer) error {
			out := bufio.NewWriterSize(file, 64<<10)
			renderErr = render(out)
			if err := out.Flush(); err != nil {
				renderErr = nil // The writer's own error is the cause, and gets the file's name.
				return err
			}
			return renderErr
		}
		if d.isStream {
			return d.writeThrough(buffered)
		}
		return d.replace(buffered)
	})
	return cmp.Or(renderErr, err)
}

// Append adds to a file, creating it if need be. A failure leaves it as it was.
func Append(path string, data []byte) error {
	return at(path, func(d destination) error {
		if d.isStream {
			return d.writeThrough(func(file io.Writer) error {
				_, err := file.Write(data)
				return err
			})
		}
		return d.extend(data)
	})
}

// CheckWrite returns the error that Write would start with. It changes nothing.
func CheckWrite(path string) error { return at(path, destination.check) }

// CheckAppend returns the error that Append would start with. It changes nothing.
func CheckAppend(path string) error {
	return at(path, func(d destination) error {
		if d.old == nil || d.isStream {
			return d.check()
		}
		return d.extend(nil)
	})
}

// WouldReplace reports whether Write would take the place of a file.
func WouldReplace(path string) bool {
	d, err := locate(path)
	return err == nil && d.old != nil && !d.isStream
}

// at acts on what a path leads to, and names the path in an error.
func at(path string, act func(destination) error) error {
	d, err := locate(path)
	if err == nil {
		err = act(d)
	}
	if err != nil {
		return Named(path, err)
	}
	return nil
}

func (d destination) extend(data []byte) error {
	file, err := os.OpenFile(d.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	before, err := file.Stat()
	if err == nil {
		_, err = file.Write(data)
		if err != nil {
			_ = file.Truncate(before.Size())
		}
	}
	return errors.Join(err, file.Close())
}

func (d destination) createTemporary() (*os.File, error) {
	path := filepath.Join(filepath.Dir(d.path), ".envprobe-"+rand.Text())
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func (d destination) replace(write func(io.Writer) error) error {
	file, err := d.createTemporary()
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	err = write(file)
	if err == nil && d.old != nil {
		err = os.Chmod(file.Name(), d.old.Mode().Perm())
	}
	if err == nil {
		err = file.Sync()
	}
	err = errors.Join(err, file.Close())
	if err != nil {
		return err
	}
	return os.Rename(file.Name(), d.path)
}
