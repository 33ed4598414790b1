package tester

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/envprobe/envprobe/internal/base/stored"
	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/internal/result"
)

// Shard is one of Count parts of a run. Index counts from 1.
type Shard struct{ Index, Count int }

// ParseShard reads I/N, or auto or auto/N for the index that a scheduler gives. "" is the whole run.
func ParseShard(text string, getenv func(string) string) (Shard, error) {
	index, count, _ := strings.Cut(cmp.Or(text, "1/1"), "/")
	if index == "auto" {
		i, n, err := scheduled(getenv, count)
		if err != nil {
			return Shard{}, err
		}
		index, count = strconv.Itoa(i), cmp.Or(count, n)
		if count == "" {
			return Shard{}, errors.New("--shard auto: the scheduler gives no count; write auto/N, or set JOB_COMPLETIONS")
		}
	}
	var s Shard
	s.Index, _ = strconv.Atoi(index)
	s.Count, _ = strconv.Atoi(count)
	if s.Index < 1 || s.Index > s.Count {
		return s, fmt.Errorf("--shard %s/%s: write I/N with I from 1 to N, or auto", index, count)
	}
	return s, nil
}

// scheduled returns the index and the count that a scheduler gives. shards is the N of auto/N, or "".
func scheduled(getenv func(string) string, shards string) (index int, count string, err error) {
	switch {
	case getenv("SLURM_ARRAY_TASK_ID") != "":
		return slurmShard(getenv, shards)
	case getenv("JOB_COMPLETION_INDEX") != "":
		index, err = numberIn(getenv, "JOB_COMPLETION_INDEX", 0)
		return index + 1, cmp.Or(getenv("JOB_COMPLETIONS"), getenv("JOB_COMPLETION_COUNT")), err
	case getenv("CI_NODE_INDEX") != "":
		index, err = numberIn(getenv, "CI_NODE_INDEX", 0)
		return index, getenv("CI_NODE_TOTAL"), err
	}
	return 0, "", errors.New("--shard auto: none of SLURM_ARRAY_TASK_ID, JOB_COMPLETION_INDEX and CI_NODE_INDEX is set")
}

func numberIn(getenv func(string) string, name string, fallback int) (int, error) {
	n, err := strconv.Atoi(cmp.Or(getenv(name), strconv.Itoa(fallback)))
	if err != nil {
		return 0, fmt.Errorf("--shard auto: %s is %q, not a number", name, getenv(name))
	}
	return n, nil
}

// owns deals the builds in turn, shifted each round, so that a shard doesn't get one value of the last axis throughout.
func (s Shard) owns(b *build) bool { return (b.number+b.number/s.Count)%s.Count == s.Index-1 }

func readResult(path string) (*result.Document, error) {
	source, err := textfile.ReadFile(path, textfile.Limit{What: "a test result", Bytes: 256 << 20})
	if err != nil {
		return nil, err
	}
	var d result.Document
	if err := stored.Decode(path, source, "a result of envprobe test", result.Schema, &d, "run"); err != nil {
		return nil, err
	}
	isWhole := !slices.ContainsFunc(d.Cells, func(c result.Cell) bool {
		return c.Test == nil || !slices.Contains([]result.Outcome{result.Pass, result.Fail, result.Skipped}, c.Test.Outcome)
	})
	if !isWhole || len(d.Cells) != d.Summary.Cells || d.Run.Shard < 1 || d.Run.Shard > d.Run.Shards {
		return nil, fmt.Errorf("%s: the result is damaged: a cell or its outcome is missing", path)
	}
	return &d, nil
}

// Merge joins the results of a run's shards. It refuses a missing, repeated or foreign one by name.
func Merge(paths []string) (result.Stream, error) {
	var run result.Run
	var cells []result.Cell
	files := map[int]string{}
	for i, path := range paths {
		d, err := readResult(path)
		if err != nil {
			return result.Stream{}, err
		}
		if i == 0 {
			run = *d.Run
		}
		switch {
		case d.Run.Plan != run.Plan:
			return result.Stream{}, fmt.Errorf("%s is a shard of another matrix than %s", path, paths[0])
		case d.Run.Shards != run.Shards:
			return result.Stream{}, fmt.Errorf("%s is one of %d shards, but %s is one of %d", path, d.Run.Shards, paths[0], run.Shards)
		case files[d.Run.Shard] != "":
			return result.Stream{}, fmt.Errorf("shard %d/%d is repeated: %s and %s", d.Run.Shard, run.Shards, files[d.Run.Shard], path)
		}
		files[d.Run.Shard], cells, run.Interrupted = path, append(cells, d.Cells...), run.Interrupted || d.Run.Interrupted
	}
	var missing []string
	for shard := 1; shard <= run.Shards && len(missing) < 20; shard++ {
		if files[shard] == "" {
			missing = append(missing, fmt.Sprintf("%d/%d", shard, run.Shards))
		}
	}
	if len(missing) > 0 {
		return result.Stream{}, fmt.Errorf("missing shard %s", strings.Join(missing, ", "))
	}
	slices.SortFunc(cells, func(a, b result.Cell) int { return cmp.Compare(a.Test.Index, b.Test.Index) })
	run.Shard, run.Shards = 1, 1
	return result.Tested(run, cells), nil
}
