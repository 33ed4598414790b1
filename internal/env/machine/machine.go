// Package machine is the one value through which every probe reads: a root
// file system, an environment and a way to run a program.
package machine

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Machine is a real machine, a recorded one, or an image. Its paths are absolute, with slashes.
type Machine struct {
	Root fs.FS // It must implement fs.ReadLinkFS.
	Env  map[string]string
	Dir  string
	OS   string // It is spelt as in runtime.GOOS.
	CPU  string // It is empty if only the files can tell.
	Run  Runner // It is nil where nothing may be run.
}

// Runner runs a program. A program that ran and failed gives both its output and an error.
type Runner func(ctx context.Context, argv []string, stdin string) (Output, error)

// Output is what a program printed.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
}

// Abs makes a path absolute.
func (m *Machine) Abs(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join("/", m.Dir, name)
}

// Resolve follows every link in a path. An absolute link restarts at Root, and ".." stops there, so none leads out.
func (m *Machine) Resolve(name string) (string, error) {
	const maxHops = 40
	resolved, hops := "/", 0
	for pending := strings.Split(m.Abs(name), "/"); len(pending) > 0; {
		next := path.Join(resolved, pending[0])
		part := pending[0]
		pending = pending[1:]
		if part == "" || part == "." || part == ".." {
			resolved = next
			continue
		}
		info, err := fs.Lstat(m.Root, next[1:])
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		target, err := fs.ReadLink(m.Root, next[1:])
		hops++
		if err != nil || hops > maxHops {
			return "", errors.Join(err, &fs.PathError{Op: "resolve", Path: name, Err: errors.New("too many links")})
		}
		if path.IsAbs(target) {
			resolved = "/"
		}
		pending = append(strings.Split(target, "/"), pending...)
	}
	return resolved, nil
}

func relative(resolved string) string { return path.Join(".", resolved) }

// Stat describes what a path leads to.
func (m *Machine) Stat(name string) (fs.FileInfo, error) {
	resolved, err := m.Resolve(name)
	if err != nil {
		return nil, err
	}
	return fs.Lstat(m.Root, relative(resolved))
}

// Exists reports whether a path leads to anything.
func (m *Machine) Exists(name string) bool {
	_, err := m.Resolve(name)
	return err == nil
}

// IsProgram reports whether a path leads to an executable file.
func (m *Machine) IsProgram(name string) bool {
	info, err := m.Stat(name)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// Open opens a regular file. Anything else could block for ever.
func (m *Machine) Open(name string) (fs.File, error) {
	resolved, err := m.Resolve(name)
	if err != nil {
		return nil, err
	}
	if info, err := fs.Lstat(m.Root, relative(resolved)); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(err, &fs.PathError{Op: "open", Path: name, Err: errors.New("not a regular file")})
	}
	return m.Root.Open(relative(resolved))
}

// Read returns at most limit bytes from the start of a file.
func (m *Machine) Read(name string, limit int64) (string, error) {
	file, err := m.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var text strings.Builder
	_, err = io.Copy(&text, io.LimitReader(file, limit))
	return text.String(), err
}

// Text returns a text file, or "" if it cannot be read.
func (m *Machine) Text(name string) string {
	text, _ := m.Read(name, 16<<20)
	return text
}

// List returns the sorted names in a directory, or nothing.
func (m *Machine) List(dir string) []string {
	resolved, err := m.Resolve(dir)
	if err != nil {
		return nil
	}
	if info, err := fs.Lstat(m.Root, relative(resolved)); err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := fs.ReadDir(m.Root, relative(resolved))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// Glob returns the paths under dir that match a pattern. Only the pattern may hold wildcards.
func (m *Machine) Glob(dir, pattern string) []string {
	matches := []string{m.Abs(dir)}
	for part := range strings.SplitSeq(pattern, "/") {
		var next []string
		for _, match := range matches {
			names := []string{part}
			if strings.ContainsAny(part, "*?[") {
				names = slices.DeleteFunc(m.List(match), func(name string) bool {
					ok, _ := path.Match(part, name)
					return !ok
				})
			}
			for _, name := range names {
				next = append(next, path.Join(match, name))
			}
		}
		matches = next
	}
	return slices.DeleteFunc(matches, func(match string) bool { return !m.Exists(match) })
}

// Dirs splits a search path such as PATH.
func (m *Machine) Dirs(list string) []string {
	var dirs []string
	for dir := range strings.SplitSeq(list, ":") {
		if dir != "" && !slices.Contains(dirs, m.Abs(dir)) {
			dirs = append(dirs, m.Abs(dir))
		}
	}
	return dirs
}

// Find returns the program that a shell would run for name, given the search path, or "".
func (m *Machine) Find(name, searchPath string) string {
	if strings.Contains(name, "/") {
		dir, _ := path.Split(name)
		if candidate := m.Abs(dir + path.Base(name)); m.IsProgram(candidate) {
			return candidate
		}
		return ""
	}
	for _, dir := range m.Dirs(searchPath) {
		if candidate := path.Join(dir, name); m.IsProgram(candidate) {
			return candidate
		}
	}
	return ""
}
