package progress

import (
	"strings"
	"testing"
)

func TestAwayFromATerminalEachStepIsOneLine(t *testing.T) {
	var out strings.Builder
	meter := Start(&out, "building", 2)
	meter.Step("first")
	meter.Say("::error::x")
	meter.Step("second\nline")
	meter.Stop()
	if want := "[1/2] first\n\\::error::x\n[2/2] second\\nline\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
