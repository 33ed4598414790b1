package matrix

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/probe"
	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

// Options adjusts how a matrix is read. The zero value is ready to use.
type Options struct {
	Rules  []string           // TOML files that add to or override the built-in knowledge
	Config string             // the envprobe.toml of a CI file, if it is not in a usual place
	Env    *snapshot.Snapshot // counts as build_env and run_env for cells that name none
	Probe  probe.Options      // for the environments that cells name; its Stdin is also read for the path "-"
}

var errEmpty = errors.New("the file is empty")

const maxValues = 2_000_000

var fileLimit = textfile.Limit{What: "a matrix file", Bytes: 16 << 20}

// Read returns the matrices of a file: one for TOML or JSON, and one a job for a CI file.
func Read(ctx context.Context, path string, options Options) ([]*Matrix, error) {
	if path == "-" {
		source, err := textfile.Read("stdin", cmp.Or[io.Reader](options.Probe.Stdin, os.Stdin), fileLimit)
		if err != nil {
			return nil, err
		}
		return Parse(ctx, "stdin", source, options)
	}
	source, err := textfile.ReadFile(path, fileLimit)
	if err != nil {
		return nil, err
	}
	return Parse(ctx, path, source, options)
}

// ReadAll reads a command line: files, folders of workflows, and KEY=VALUE pairs, which make one cell.
// With no argument it reads matrix.toml. The matrices that could be read come with the errors of the others.
func ReadAll(ctx context.Context, args []string, options Options) (matrices []*Matrix, err error) {
	var paths, pairs []string
	for _, arg := range args {
		if info, statErr := os.Stat(arg); statErr != nil && strings.Contains(arg, "=") {
			pairs = append(pairs, arg)
		} else if workflows, _ := filepath.Glob(filepath.Join(arg, "*.y*ml")); statErr == nil && info.IsDir() && len(workflows) > 0 {
			paths = append(paths, workflows...)
		} else {
			paths = append(paths, arg)
		}
	}
	if len(args) == 0 {
		paths = []string{"matrix.toml"}
	}
	var errs, empty []error
	var skipped []Notice
	for _, path := range paths {
		some, err := Read(ctx, path, options)
		if len(args) == 0 && errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w; name a matrix or a workflow, or write a starter with envprobe init", err)
		}
		if err == nil {
			matrices = append(matrices, some...)
		} else if errors.Is(err, errEmpty) && syntaxOf(path, nil) == "yaml" { // People switch a workflow off by commenting it out.
			empty = append(empty, err)
			skipped = append(skipped, Notice{toolchains.Position{File: path}, "it is empty or commented out, so it was skipped"})
		} else if !slices.ContainsFunc(errs, func(seen error) bool { return seen.Error() == err.Error() }) { // files share their settings
			errs = append(errs, err)
		}
	}
	if len(matrices) == 0 {
		errs = append(errs, empty...)
	} else {
		matrices[0].Notices = append(matrices[0].Notices, skipped...)
	}
	noticeIdleSettings(matrices)
	if len(pairs) > 0 {
		m, err := FromPairs(ctx, pairs, options)
		errs = append(errs, err)
		if err == nil {
			matrices = append(matrices, m)
		}
	}
	return matrices, errors.Join(errs...)
}

// Parse is Read for UTF-8 text in memory. The name gives the format, and the place of the files that it refers to.
func Parse(ctx context.Context, name string, source []byte, options Options) ([]*Matrix, error) {
	knowledge, err := LoadRules(options.Rules...)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(source)) == 0 {
		return nil, doc.Pos{File: name, Line: 1}.Errorf("%w", errEmpty)
	}
	// Counted before parsing, since a tree takes sixty times the memory of "1,1,1".
	if bytes.Count(source, []byte(",")) > maxValues {
		return nil, doc.Pos{File: name}.Errorf("the file lists more values than the limit of 2 million")
	}
	var matrices []*Matrix
	switch syntaxOf(name, source) {
	case "toml":
		matrices, err = readTOML(name, source, knowledge)
	case "json":
		matrices, err = readCI(name, source, doc.ParseJSON, knowledge, options.Config)
	default:
		matrices, err = readCI(name, source, doc.ParseYAML, knowledge, options.Config)
	}
	if err != nil {
		return nil, err
	}
	return matrices, openEnvironments(ctx, matrices, filepath.Dir(name), options)
}

// LoadRules returns the built-in knowledge with the files' tables, rules and waivers added.
func LoadRules(paths ...string) (*toolchains.Knowledge, error) {
	knowledge := toolchains.Builtin()
	for _, path := range paths {
		source, err := textfile.ReadFile(path, fileLimit)
		if err != nil {
			return nil, err
		}
		knowledge, err = extend(knowledge, path, source, "matrix", "own_axes", "test", "job")
		if err != nil {
			return nil, err
		}
	}
	return knowledge, nil
}

func syntaxOf(name string, source []byte) string {
	switch extension := strings.ToLower(filepath.Ext(name)); extension {
	case ".toml", ".json":
		return extension[1:]
	case ".yml", ".yaml":
		return "yaml"
	}
	for line := range strings.Lines(string(source[:min(len(source), 1<<16)])) {
		line = strings.TrimSpace(line)
		separator := strings.IndexAny(line, "=:")
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[' && len(line) > 2 && strings.ContainsAny(strings.TrimLeft(line, "[ ")+" ", "abcdefghijklmnopqrstuvwxyz") && !strings.ContainsAny(line, `{,`):
			return "toml"
		case line[0] == '[' || line[0] == '{':
			return "json"
		case separator >= 0 && line[separator] == '=':
			return "toml"
		default:
			return "yaml"
		}
	}
	return "toml"
}

// FromPairs returns the matrix of one cell, from arguments such as cuda=12.4.
func FromPairs(ctx context.Context, pairs []string, options Options) (*Matrix, error) {
	knowledge, err := LoadRules(options.Rules...)
	if err != nil {
		return nil, err
	}
	table := &doc.Node{Kind: doc.Map, Pos: doc.Pos{File: "the command line"}}
	for _, pair := range pairs {
		key, text, ok := strings.Cut(pair, "=")
		pos := doc.Pos{File: "argument " + pair}
		key = strings.TrimSpace(key)
		if !ok || key == "" {
			return nil, pos.Errorf("write KEY=VALUE")
		}
		if table.Lookup(key) != nil {
			return nil, pos.Errorf("%s is given twice; a matrix file can hold several values", key)
		}
		table.Fields = append(table.Fields, doc.Field{Key: key, Pos: pos, Value: &doc.Node{Kind: doc.String, Text: text, Pos: pos}})
	}
	m := &Matrix{Format: Pairs, Knowledge: knowledge}
	if err := newDeclarations(m, nil).read(table); err != nil {
		return nil, err
	}
	return m, openEnvironments(ctx, []*Matrix{m}, ".", options)
}
