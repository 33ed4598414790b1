package matrix

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/toolchains"
)

const configName = "envprobe.toml"

// jobReader reads the jobs of one kind of CI file.
type jobReader func(*declared.Reader, *doc.Node) ([]declared.Job, error)

// readCI returns one matrix for each job, with the settings of the repository's envprobe.toml.
func (readJobs jobReader) readCI(in *input) ([]*Matrix, error) {
	repository := repositoryOf(in.file)
	reader, err := newReader(repository, cmp.Or(in.config, findConfig(in.file, repository)), in.knowledge)
	if err != nil {
		return nil, err
	}
	if in.root.Kind == doc.Null {
		return nil, in.root.Pos.Errorf("%w", errEmpty)
	}
	jobs, err := readJobs(reader, in.root)
	if err != nil {
		return nil, err
	}
	var matrices []*Matrix
	for _, job := range jobs {
		m := &Matrix{
			Position: toolchains.Position(job.Pos), Job: job.Name, Dynamic: job.Dynamic, Knowledge: reader.Knowledge,
			facts: job.Facts, settings: reader.Settings,
		}
		for _, notice := range job.Notices {
			m.notice(notice.Pos, notice.Text)
		}
		for _, g := range job.Grids {
			m.add(g)
		}
		matrices = append(matrices, m)
	}
	return matrices, nil
}

// noticeIdleSettings reports each [[job]] that names no job of any of the matrices.
func noticeIdleSettings(matrices []*Matrix) {
	seen := map[doc.Pos]bool{}
	for _, m := range matrices {
		for _, s := range m.settings {
			appliesTo := func(other *Matrix) bool { return s.Matches(other.Job) || other.Format == JSON }
			if !seen[s.Pos] && !slices.ContainsFunc(matrices, appliesTo) {
				m.notice(s.Pos, fmt.Sprintf("no job that was read is called %q", s.Name))
			}
			seen[s.Pos] = true
		}
	}
}

// repositoryOf returns the folder from which a CI file names other files.
func repositoryOf(file string) string {
	dir := filepath.Dir(file)
	if absolute, err := filepath.Abs(dir); err == nil && filepath.Base(absolute) == "workflows" {
		return filepath.Join(dir, "..", "..")
	}
	return dir
}

// findBypass names a build file that lifts nvcc's check of its host compiler, if one does.
func findBypass(repository string) string {
	for _, name := range []string{"CMakeLists.txt", "setup.py", "pyproject.toml", "Makefile", "meson.build"} {
		if file := filepath.Join(repository, name); textfile.IsRegular(file) {
			if text, _ := textfile.ReadFile(file, fileLimit); bytes.Contains(text, []byte(declared.BypassFlag)) {
				return name
			}
		}
	}
	return ""
}

func findConfig(file, repository string) string {
	dirs := []string{filepath.Dir(file), filepath.Join(repository, ".github"), repository}
	i := slices.IndexFunc(dirs, func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, configName))
		return !errors.Is(err, fs.ErrNotExist)
	})
	if i < 0 {
		return ""
	}
	return filepath.Join(dirs[i], configName)
}

func newReader(repository, config string, knowledge *toolchains.Knowledge) (*declared.Reader, error) {
	loaded := map[string]*doc.Node{}
	reader := &declared.Reader{Knowledge: knowledge}
	reader.BypassIn = sync.OnceValue(func() string { return findBypass(repository) })
	reader.Load = func(path string) (*doc.Node, error) {
		if loaded[path] != nil {
			return loaded[path], nil
		}
		if !filepath.IsLocal(path) {
			return nil, errors.New(path + " is outside the repository")
		}
		file := filepath.Join(repository, path)
		if _, err := os.Stat(file); err != nil && filepath.Dir(path) == filepath.Join(".github", "workflows") {
			// The workflows may have been copied out of their repository.
			file = filepath.Join(repository, filepath.Base(path))
		}
		source, err := textfile.ReadFile(file, fileLimit)
		if err == nil {
			loaded[path], err = doc.ParseYAML(file, source)
		}
		return loaded[path], err
	}
	reader.Glob = func(pattern string) []string {
		paths, _ := doublestar.Glob(os.DirFS(repository), pattern) // A bad pattern matches nothing.
		return paths
	}
	if config == "" {
		return reader, nil
	}
	source, err := textfile.ReadFile(config, fileLimit)
	if err != nil {
		return nil, err
	}
	root, err := doc.ParseTOML(config, source)
	if err == nil {
		reader.Knowledge, err = extendWith(knowledge, root, source, "job")
	}
	if err == nil {
		reader.Settings, err = declared.ReadSettings(root.Get("job"), reader.Knowledge)
	}
	return reader, err
}
