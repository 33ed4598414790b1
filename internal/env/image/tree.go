package image

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/envprobe/envprobe/internal/env/inspect"
)

// node is a folder, a link, or a file that a probe may want. It holds only what inspect.Keep keeps.
type node struct {
	name     string
	mode     fs.FileMode
	size     int64
	content  []byte // a link's target, or what matters of a file
	children map[string]*node
	opaque   bool // in a layer: it hides what lower layers put in this folder
	deleted  bool // in a layer: a whiteout, or a file that doesn't matter, which hides a lower one all the same
	implied  bool // in a layer: a folder that has no entry of its own
}

func newFolder(name string) *node {
	return &node{name: name, mode: fs.ModeDir | 0o755, children: map[string]*node{}, implied: true}
}

// maxKept bounds the memory that an image can make us use.
const maxKept = 96 << 20

// index builds the merged view of an image's layers.
type index struct {
	root *node
	kept int
}

// add reads one layer, and lays it over those before.
func (x *index) add(archive io.Reader) error {
	layer := newFolder("")
	entries := tar.NewReader(archive)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			x.root.overlay(layer)
			// Checksums come after the archive's end.
			_, err = io.Copy(io.Discard, archive)
			return err
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if err := x.addEntry(layer, header, entries); err != nil {
			return err
		}
	}
}

func (x *index) addEntry(layer *node, header *tar.Header, content io.Reader) error {
	file := path.Join("/", header.Name)
	dir, name := path.Split(file)
	entry := &node{name: strings.Clone(name), mode: header.FileInfo().Mode(), size: header.Size}
	switch hidden, isWhiteout := strings.CutPrefix(name, ".wh."); {
	case name == "":
		return nil
	case name == ".wh..wh..opq":
		x.folder(layer, dir).opaque = true
		return nil
	case isWhiteout:
		if sibling := x.folder(layer, dir).children[hidden]; sibling != nil {
			sibling.opaque = true // a whiteout hides only lower layers
			return nil
		}
		entry = &node{name: hidden, deleted: true}
	case header.Typeflag == tar.TypeDir:
		if x.root.find(file) != nil { // a new, empty folder matters to no probe
			x.folder(layer, file).implied = false
		}
		return nil
	case header.Typeflag == tar.TypeSymlink:
		entry.content = []byte(header.Linkname)
	case header.Typeflag == tar.TypeLink:
		target := layer.find(header.Linkname)
		if target == nil {
			target = x.root.find(header.Linkname)
		}
		entry.deleted = target == nil || target.deleted || target.IsDir()
		if !entry.deleted {
			entry.mode, entry.size, entry.content = target.mode, target.size, target.content
		}
	default:
		kept, matters, err := inspect.Keep(file, content)
		if err != nil {
			return err
		}
		entry.content, entry.deleted = bytes.Clone(kept), !matters
	}
	if entry.deleted && x.root.find(path.Join(dir, entry.name)) == nil {
		return nil
	}
	const overhead = 200
	x.kept += overhead + len(entry.content)
	if x.kept > maxKept {
		return errors.New("its links and toolchain files are past the limit of 96 MiB")
	}
	x.folder(layer, dir).children[entry.name] = entry
	return nil
}

// folder returns a layer's folder, making it if need be.
func (x *index) folder(layer *node, dir string) *node {
	for part := range strings.FieldsFuncSeq(dir, func(r rune) bool { return r == '/' }) {
		if child := layer.children[part]; child == nil || !child.IsDir() {
			made := newFolder(strings.Clone(part))
			made.opaque, layer.children[made.name] = child != nil, made
			x.kept += 400
		}
		layer = layer.children[part]
	}
	return layer
}

func (n *node) overlay(upper *node) {
	if upper.opaque {
		clear(n.children)
	}
	for name, entry := range upper.children {
		lower := n.children[name]
		if lower != nil && entry.implied && lower.mode&fs.ModeSymlink != 0 { // as /lib is, to usr/lib
			if behind := n.find(string(lower.content)); behind != nil && behind.IsDir() {
				lower = behind
			}
		}
		switch {
		case entry.deleted:
			delete(n.children, name)
		case !entry.IsDir():
			n.children[name] = entry
		case lower != nil && lower.IsDir():
			lower.overlay(entry)
		default:
			n.children[name] = newFolder(name)
			n.children[name].overlay(entry)
		}
	}
}

// find follows no links.
func (n *node) find(name string) *node {
	for part := range strings.FieldsFuncSeq(path.Join("/", name), func(r rune) bool { return r == '/' }) {
		n = n.children[part]
		if n == nil {
			return nil
		}
	}
	return n
}

// tree is the merged view as a file system. Paths come resolved, so it follows no links itself.
type tree struct{ root *node }

func (t tree) lookup(name string) (*node, error) {
	if n := t.root.find(name); n != nil {
		return n, nil
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

func (t tree) Lstat(name string) (fs.FileInfo, error) {
	n, err := t.lookup(name)
	if err != nil {
		return nil, err
	}
	return n, nil
}

func (t tree) ReadLink(name string) (string, error) {
	n, err := t.lookup(name)
	if err != nil {
		return "", err
	}
	return string(n.content), nil
}

func (t tree) ReadDir(name string) ([]fs.DirEntry, error) {
	n, err := t.lookup(name)
	if err != nil {
		return nil, err
	}
	var entries []fs.DirEntry
	for _, child := range slices.Sorted(maps.Keys(n.children)) {
		entries = append(entries, fs.FileInfoToDirEntry(n.children[child]))
	}
	return entries, nil
}

func (t tree) Open(name string) (fs.File, error) {
	n, err := t.lookup(name)
	if err != nil {
		return nil, err
	}
	return openFile{n, bytes.NewReader(n.content)}, nil
}

type openFile struct {
	node *node
	io.Reader
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f openFile) Close() error               { return nil }

func (n *node) Name() string       { return n.name }
func (n *node) Size() int64        { return n.size }
func (n *node) Mode() fs.FileMode  { return n.mode }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) IsDir() bool        { return n.mode.IsDir() }
func (n *node) Sys() any           { return nil }
