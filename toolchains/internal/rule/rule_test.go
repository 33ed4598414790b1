package rule

import (
	"testing"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/fact"
	"github.com/envprobe/envprobe/toolchains/internal/subject"
)

func TestConditionsOnAnOwnAxis(t *testing.T) {
	catalog := subject.NewCatalog(nil, nil)
	for _, c := range []struct {
		when, level string
		want        Severity
	}{
		{"Release", "release", Fail}, {"!=Release", "Debug", Fail}, {"!=Release", "Release", Note}, {"== Debug",
			"Debug", Fail},
		{"!=unset", "Debug", Fail}, {"!=2", "3", Fail}, {"!=2", "2.1", Note}, {">=2.5", "2", Warn},
		{"<2.5 || >=2.5", "2", Fail}, {"<2.5 || >2.5", "2", Warn}, {"!={other}", "Debug", Fail}, {"={other}", "plain", Fail},
	} {
		root, _ := doc.ParseTOML("r.toml", []byte("when.level = '"+c.when+"'"))
		logic, err := DecodeLogic(catalog, root, false)
		if err != nil {
			t.Fatal(err)
		}
		cell := subject.NewCell(catalog, 2)
		for key, text := range map[fact.Key]string{"level": c.level, "other": "plain"} {
			s, _ := catalog.Read(key, text)
			cell.Give(key, s)
		}
		got := Note
		if said := new(Evaluator).Evaluate(cell, logic, func(*subject.Subject) {}); said != nil {
			got = said.Severity
		}
		if got != c.want {
			t.Errorf("%q on %s gives severity %d, want %d", c.when, c.level, got, c.want)
		}
	}
}
