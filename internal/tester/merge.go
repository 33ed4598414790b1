package tester

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/envprobe/envprobe/internal/base/stored"
	"github.com/envprobe/envprobe/internal/base/textfile"
	"github.com/envprobe/envprobe/internal/result"
)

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
			return result.Stream{}, fmt.Errorf("%s is one of %d shards, but %s is one of %d",
				path, d.Run.Shards, paths[0], run.Shards)
		case files[d.Run.Shard] != "":
			return result.Stream{}, fmt.Errorf("shard %d/%d is repeated: %s and %s",
				d.Run.Shard, run.Shards, files[d.Run.Shard], path)
		}
		files[d.Run.Shard] = path
		cells = append(cells, d.Cells...)
		run.Interrupted = run.Interrupted || d.Run.Interrupted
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
