package matrix

import (
	"fmt"
	"slices"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/declared"
	"github.com/envprobe/envprobe/internal/project/follow"
	"github.com/envprobe/envprobe/toolchains"
)

// jobReader reads the jobs of one kind of CI file.
type jobReader func(*declared.Reader, *doc.Node) ([]declared.Job, error)

// readCI returns one matrix for each job, with the settings of the repository's envprobe.toml.
func (readJobs jobReader) readCI(in *input) ([]*Matrix, error) {
	reader, err := in.readerFor(in.file)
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
	return matricesOf(reader, jobs...), nil
}

func matricesOf(reader *declared.Reader, jobs ...declared.Job) (matrices []*Matrix) {
	for _, job := range jobs {
		m := &Matrix{
			Position: toolchains.Position(job.Pos), Job: job.Name, Dynamic: job.Dynamic, Knowledge: reader.Knowledge,
			facts: job.Facts, runs: job.Runs, reader: reader,
		}
		if job.Follow != nil {
			m.follow = func(row []doc.Field) follow.Cell { return follow.Job(reader, &job, row) }
		}
		for _, notice := range job.Notices {
			m.notice(notice.Pos, notice.Text)
		}
		for _, g := range job.Grids {
			m.add(g)
		}
		matrices = append(matrices, m)
	}
	return matrices
}

// readAlone returns the reader of a file that is followed as a job of its own, such as a Dockerfile.
func readAlone(asJob func(file, shownAs string) declared.Job) func(*input) ([]*Matrix, error) {
	return func(in *input) ([]*Matrix, error) {
		reader, err := in.readerFor(in.file)
		if err != nil {
			return nil, err
		}
		file, err := reader.Repository.Adopt(in.file, in.source)
		if err != nil {
			return nil, err
		}
		return matricesOf(reader, asJob(file, in.file)), nil
	}
}

// noticeIdleSettings reports each [[job]] that names no job of any of the matrices.
func noticeIdleSettings(matrices []*Matrix) {
	seen := map[*declared.Reader]bool{}
	for _, m := range matrices {
		if m.reader == nil || seen[m.reader] {
			continue
		}
		seen[m.reader] = true
		for _, s := range m.reader.Settings {
			appliesTo := func(other *Matrix) bool { return s.Matches(other.Job) || other.Format == JSON }
			if !slices.ContainsFunc(matrices, appliesTo) {
				m.notice(s.Pos, fmt.Sprintf("no job that was read is called %q", s.Name))
			}
		}
	}
}
