package toolchains_test

import (
	"strings"
	"testing"

	"github.com/envprobe/envprobe/toolchains"
)

func extended(t *testing.T, source string) *toolchains.Knowledge {
	t.Helper()
	knowledge, err := toolchains.Builtin().Extend("ours.toml", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return knowledge
}

func TestConditionsWithAClearMeaningWork(t *testing.T) {
	for _, c := range []struct{ when, fails, works string }{
		{`build = "!=Release"`, "build=Debug", "build=Release"},
		{`compiler = "g++ <={cuda.gcc_max}"`, "cuda=12.4 compiler=gcc-13", "cuda=12.4 compiler=clang-13"},
		{`compiler = "gcc <13.2 || gcc >=13.2"`, "compiler=gcc-13", "compiler=clang-13"},
		{`compiler = "!=gcc 13"`, "compiler=clang-13", "compiler=gcc-13.2"},
		{`os = "!=windows"`, "os=ubuntu-22.04", "os=windows-2022"},
	} {
		knowledge := extended(t, "[[rule]]\nid = 'ours'\nwhen = { "+c.when+" }")
		failing, working := knowledge.Judge(cell(t, c.fails)).Verdict, knowledge.Judge(cell(t, c.works)).Verdict
		if failing != toolchains.Fail || working > toolchains.Unknown || len(knowledge.Mistakes()) > 0 {
			t.Errorf("%s gives %s and %s: %v", c.when, failing, working, knowledge.Mistakes())
		}
	}
}

func TestARuleWithAMistakeIsSwitchedOff(t *testing.T) {
	for body, want := range map[string]string{
		`when = { "cuda.gcc_maxx" = "unset" }`:                    `"gcc_maxx"; did you mean "gcc_max"?`,
		`when = { compiler = "unset || gcc >{cuda.nope}" }`:       `ours.toml:3:10: cuda has no column "nope"`,
		`when = { "cdua.gcc_max" = "unset" }`:                     `did you mean "cuda"?`,
		`when = { compiler = "unset || gcx >{cuda.gcc_max}" }`:    `did you mean "gcc"?`,
		`when = { kernel = "unset || machin" }`:                   `did you mean "machine"?`,
		"when.cuda = 'set'\nunless = ['gcc-to-new']":              `ours.toml:4:11: no rule has the id "gcc-to-new"`,
		"when.cuda = 'set'\nmessage = '{cuda.nope} and {braces}'": `ours.toml:4:11: cuda has no column "nope"`,
	} {
		knowledge := extended(t, "[[rule]]\nid = 'ours'\n"+body)
		mistake := knowledge.Mistakes()[knowledge.Rule("ours").Position]
		if mistake == nil || !strings.Contains(mistake.Error(), want) {
			t.Errorf("%s gives %v, want %q", body, mistake, want)
		}
		if got := knowledge.Judge(cell(t, "cuda=12.4 std=17")).Verdict; got != toolchains.OK {
			t.Errorf("%s makes a good cell %s", body, got)
		}
	}
}

func TestAWaiverWithAMistakeWaivesNothing(t *testing.T) {
	knowledge := extended(t, "[[waive]]\nrule = 'gcc-too-new'\nreason = 'ours'\nwhen = { 'cuda.nope' = 'unset' }")
	if got := knowledge.Judge(
		cell(t, "cuda=12.4 compiler=gcc-14"),
	).Verdict; got != toolchains.Fail ||
		len(knowledge.Mistakes()) != 1 {
		t.Errorf("the cell is %s, with the mistakes %v", got, knowledge.Mistakes())
	}
}

func TestUnlessMayNameARuleOfALaterFile(t *testing.T) {
	first := extended(t, "[[rule]]\nid = 'ours'\nwhen.cuda = 'set'\nunless = ['later']")
	both, err := first.Extend("later.toml", []byte("[[rule]]\nid = 'later'\nwhen.std = '11'"))
	if err != nil || len(first.Mistakes()) != 1 || len(both.Mistakes()) != 0 {
		t.Errorf("the mistakes are %v, and then %v: %v", first.Mistakes(), both.Mistakes(), err)
	}
}

func TestUnlessGivesWayOnlyToAFindingThatIsAsBad(t *testing.T) {
	for severity, want := range map[string]string{"note": "ours", "unknown": "ours", "warn": "ours", "fail": "other"} {
		knowledge := extended(t, `
rule = [
  { id = "ours", when.cuda = "set", unless = ["other"] },
  { id = "other", when.cuda = "set", severity = "`+severity+`" },
]`)
		if got := knowledge.Judge(cell(t, "cuda=12.4")); got.Verdict != toolchains.Fail || got.Findings[0].Rule.ID != want {
			t.Errorf("beside a %s the cell is %s, for %v", severity, got.Verdict, messagesOf(got))
		}
	}
}
