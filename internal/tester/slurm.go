package tester

import (
	"cmp"
	"fmt"
	"strconv"
)

// slurmArray is what Slurm tells a task of its array. It gives no list of the ids.
type slurmArray struct{ id, lowest, highest, step, count int }

// slurmShard returns a task's place in its array. shards is the N of auto/N, or "".
func slurmShard(getenv func(string) string, shards string) (index int, count string, err error) {
	number := func(name string, fallback int) int {
		n, numberErr := numberIn(getenv, "SLURM_ARRAY_TASK_"+name, fallback)
		err = cmp.Or(err, numberErr)
		return n
	}
	wanted, _ := strconv.Atoi(shards) // ParseShard refuses what is no number.
	a := slurmArray{
		id:     number("ID", 0),
		lowest: number("MIN", 0),
		step:   max(number("STEP", 1), 1),
		count:  number("COUNT", wanted),
	}
	a.highest = number("MAX", a.lowest+(a.count-1)*a.step)
	if err != nil || a.count < 1 {
		return 0, "", err
	}
	if wanted > 0 && wanted != a.count {
		return 0, "", fmt.Errorf("--shard auto/%d: the Slurm array has %d tasks; write --array=1-%[1]d, "+
			"or to build only some shards, --shard $SLURM_ARRAY_TASK_ID/%[1]d", wanted, a.count)
	}
	index, ok := a.place()
	if !ok {
		return 0, "", fmt.Errorf("--shard auto: Slurm does not tell a task its place among %d ids "+
			"from %d to %d with gaps; "+
			"write --array=1-%[1]d, or name each task's part with --shard I/N", a.count, a.lowest, a.highest)
	}
	return index, strconv.Itoa(a.count), nil
}

// place counts from 1. Whether it is known depends on the array alone, so that all tasks build or all refuse.
func (a slurmArray) place() (index int, ok bool) {
	width, offset := a.highest-a.lowest, a.id-a.lowest
	switch {
	case width == a.count-1:
		return offset + 1, true
	case width == (a.count-1)*a.step:
		return offset/a.step + 1, offset%a.step == 0
	case a.count > 3:
		return 0, false
	case a.id == a.lowest:
		return 1, true
	case a.id == a.highest:
		return a.count, true
	}
	return 2, a.count == 3
}
