package tester

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

func slurmTask(ids []int, id, step int) func(string) string {
	values := map[string]int{"ID": id, "MIN": ids[0], "MAX": slices.Max(ids), "STEP": step, "COUNT": len(ids)}
	return func(name string) string { return strconv.Itoa(values[strings.TrimPrefix(name, "SLURM_ARRAY_TASK_")]) }
}

func TestEveryArrayBuildsEachShardOnceOrAllTasksRefuse(t *testing.T) {
	const highest = 8
	for set := 1; set < 1<<(highest+1); set++ {
		var ids []int
		for id := range highest + 1 {
			if set>>id&1 == 1 {
				ids = append(ids, id)
			}
		}
		isKnown := len(ids) <= 3 || slices.Max(ids)-ids[0] == len(ids)-1
		for i, id := range ids {
			shard, err := ParseShard("auto", slurmTask(ids, id, 1))
			isPlaced := err == nil && shard == Shard{i + 1, len(ids)}
			isRefused := err != nil && strings.Contains(err.Error(), "--array=1-")
			if isKnown && !isPlaced || !isKnown && !isRefused {
				t.Fatalf("task %d of %v: %v, %v", id, ids, shard, err)
			}
		}
	}
}

func TestAnArrayWithAStepOrAnotherCount(t *testing.T) {
	task := slurmTask([]int{5, 15, 25, 35}, 25, 10)
	for _, text := range []string{"auto", "auto/4"} {
		if shard, err := ParseShard(text, task); err != nil || shard != (Shard{3, 4}) {
			t.Errorf("%s: %v, %v", text, shard, err)
		}
	}
	_, err := ParseShard("auto/5", task)
	if err == nil || !strings.Contains(err.Error(), "--shard $SLURM_ARRAY_TASK_ID/5") {
		t.Errorf("four tasks for five shards give %v", err)
	}
}
