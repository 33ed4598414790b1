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

	"github.com/bmatcuk/doublestar/v4"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/internal/project/ci"
	"github.com/envprobe/envprobe/toolchains"
)

const configName = "envprobe.toml"

func readCI(file string, source []byte, parse func(string, []byte) (*doc.Node, error), knowledge *toolchains.Knowledge, config string) ([]*Matrix, error) {
	root, err := parse(file, source)
	if err != nil {
		return nil, err
	}
	repository := repositoryOf(file)
	reader, err := newReader(repository, cmp.Or(config, findConfig(file, repository)), knowledge)
	if err != nil {
		return nil, err
	}
	var jobs []ci.Job
	format := JSON
	switch {
	case ci.IsGitHub(root):
		format, reader.BypassIn = GitHub, findBypass(repository)
		jobs, err = reader.GitHub(root)
	case ci.IsGitLab(root):
		format, reader.BypassIn = GitLab, findBypass(repository)
		jobs, err = reader.GitLab(root)
	case root.Kind == doc.Null:
		err = root.Pos.Errorf("%w", errEmpty)
	default:
		jobs = make([]ci.Job, 1)
		jobs[0], err = reader.JSON(root)
	}
	if err != nil {
		return nil, err
	}
	var matrices []*Matrix
	for _, job := range jobs {
		m := &Matrix{Format: format, Position: toolchains.Position(job.Pos), Job: job.Name, Dynamic: job.Dynamic, Knowledge: reader.Knowledge, facts: job.Facts}
		m.settings = reader.Settings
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
			if !seen[s.Pos] && !slices.ContainsFunc(matrices, func(other *Matrix) bool { return s.Matches(other.Job) || other.Format == JSON }) {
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

func findBypass(repository string) string {
	for _, name := range []string{"CMakeLists.txt", "setup.py", "pyproject.toml", "Makefile", "meson.build"} {
		if file := filepath.Join(repository, name); textfile.IsRegular(file) {
			if text, _ := textfile.ReadFile(file, fileLimit); bytes.Contains(text, []byte(ci.BypassFlag)) {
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

func newReader(repository, config string, knowledge *toolchains.Knowledge) (*ci.Reader, error) {
	loaded := map[string]*doc.Node{}
	reader := &ci.Reader{Knowledge: knowledge}
	reader.Load = func(path string) (*doc.Node, error) {
		if loaded[path] != nil {
			return loaded[path], nil
		}
		if !filepath.IsLocal(path) {
			return nil, errors.New(path + " is outside the repository")
		}
		file := filepath.Join(repository, path)
		if _, err := os.Stat(file); err != nil && filepath.Dir(path) == filepath.Join(".github", "workflows") {
			file = filepath.Join(repository, filepath.Base(path)) // workflows copied out of their repository
		}
		source, err := textfile.ReadFile(file, fileLimit)
		if err == nil {
			loaded[path], err = doc.ParseYAML(file, source)
		}
		return loaded[path], err
	}
	reader.Glob = func(pattern string) []string {
		paths, _ := doublestar.Glob(os.DirFS(repository), pattern) // a bad pattern matches nothing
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
		reader.Settings, err = ci.ReadSettings(root.Get("job"), reader.Knowledge)
	}
	return reader, err
}
