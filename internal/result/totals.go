package result

import (
	"github.com/envprobe/envprobe/toolchains"
)

// Totals counts cells by verdict.
type Totals struct {
	Cells   int `json:"cells"`
	OK      int `json:"ok"`
	Warn    int `json:"warn"`
	Unknown int `json:"unknown"`
	Fail    int `json:"fail"`
}

func (t *Totals) count(verdict toolchains.Verdict) {
	t.Cells++
	switch verdict {
	case toolchains.OK:
		t.OK++
	case toolchains.Unknown:
		t.Unknown++
	case toolchains.Warn:
		t.Warn++
	case toolchains.Fail:
		t.Fail++
	}
}

func (t *Totals) add(other Totals) {
	t.Cells += other.Cells
	t.OK += other.OK
	t.Warn += other.Warn
	t.Unknown += other.Unknown
	t.Fail += other.Fail
}
