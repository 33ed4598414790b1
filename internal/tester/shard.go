package tester

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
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
