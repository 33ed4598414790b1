package textfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// destination is what a path to be written leads to, once its links are followed.
type destination struct {
	path       string
	old        fs.FileInfo // nil if nothing is there yet
	descriptor int         // one of this process's, or notOurs
	isStream   bool        // a device, a pipe or a descriptor, which is written through and never replaced
}

const notOurs = -1

// locate follows links one by one.
// The system would go past /dev/fd/N to the file behind it, and fail on a dangling link.
func locate(path string) (destination, error) {
	const maxHops = 40
	for range maxHops {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return destination{}, err
		}
		d := destination{path: filepath.Join(dir, name), descriptor: notOurs}
		if number, err := strconv.Atoi(name); err == nil && number >= 0 && listsDescriptors(dir) {
			if dir == "/dev/fd" || strings.HasPrefix(dir, ownProcFolder()+"/") {
				d.descriptor = number
			}
			d.isStream = true
			return d, nil
		}
		info, err := os.Lstat(d.path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return d, nil
		case err != nil:
			return d, err
		case info.IsDir():
			return d, errors.New("is a directory")
		case info.Mode()&fs.ModeSymlink == 0:
			d.old, d.isStream = info, !info.Mode().IsRegular()
			return d, nil
		}
		path, err = os.Readlink(d.path)
		if err != nil {
			return d, err
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path // Join would undo a ".." that follows a link.
		}
	}
	return destination{}, errors.New("too many levels of symbolic links")
}

func listsDescriptors(dir string) bool {
	return dir == "/dev/fd" || strings.HasPrefix(dir, "/proc/") && strings.HasSuffix(dir, "/fd")
}

// ownProcFolder asks /proc, whose ids differ from ours if it belongs to another namespace.
func ownProcFolder() string {
	id, _ := os.Readlink("/proc/self")
	return "/proc/" + id
}

// writeThrough adds to a stream.
// Our own descriptor is not opened anew, so that its position moves for all who share it.
func (d destination) writeThrough(write func(io.Writer) error) (err error) {
	var file *os.File
	switch d.descriptor {
	case 1:
		return write(os.Stdout)
	case notOurs:
		file, err = os.OpenFile(d.path, os.O_WRONLY|os.O_APPEND, 0)
	default:
		file, err = openDescriptor(d.descriptor)
	}
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// check finds what would keep a write from starting. It opens no pipe, whose reader would take that for the end.
func (d destination) check() error {
	switch {
	case d.descriptor != notOurs:
		file, err := openDescriptor(d.descriptor)
		if err != nil {
			return err
		}
		return file.Close()
	case d.isStream:
		return mayWrite(d.path)
	}
	file, err := d.createTemporary()
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString("\n") // This finds a full disk.
	return errors.Join(err, file.Close())
}
