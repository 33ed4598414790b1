package gpulist

import (
	"slices"
	"testing"
)

func TestDetailsKeepTheVisibleKinds(t *testing.T) {
	a100, t4 := GPU{"A100", "8.0"}, GPU{"T4", "7.5"}
	for _, test := range []struct {
		installed, usable, want []GPU
		isMixed                 bool
	}{
		{[]GPU{a100, a100}, []GPU{a100, a100}, []GPU{a100}, false},
		{[]GPU{a100, t4}, []GPU{t4}, []GPU{t4}, true},
		{[]GPU{a100}, nil, nil, true},
	} {
		details := Describe(test.installed, test.usable)
		if got := Visible(a100.Name, details); !slices.Equal(got, test.want) || IsMixed(details) != test.isMixed {
			t.Errorf("%v gives %v, want %v", details, got, test.want)
		}
	}
}
