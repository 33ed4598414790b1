package version

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/envprobe/envprobe/internal/dev/testenv"
)

func init() { testenv.Seeded(flag.Set) }

func TestPlainBoundsMeanWhatSemverSays(t *testing.T) {
	comparison := rapid.StringMatching(`(<|<=|>|>=)[1-9](\.[0-9]){0,2}`)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(comparison, 1, 3).Draw(t, "comparisons"), " ")
		got, _ := CompileConstraint(text)
		if want, err := askSemver(text); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s is %v, but %v to semver (%v)", text, got, want, err)
		}
	})
}

func TestMeetingAgreesWithCompare(t *testing.T) {
	short := rapid.Custom(
		func(t *rapid.T) Span { return Of(rapid.SliceOfN(rapid.IntRange(1, 3), 1, 3).Draw(t, "parts")...) },
	)
	rapid.Check(t, func(t *rapid.T) {
		s, bound := short.Draw(t, "version"), short.Draw(t, "bound")
		for _, operator := range []string{"<", "<=", "=", "!=", ">=", ">"} {
			if got, want := Joined(Meeting(operator, bound)).Test(s), Compare(s, operator, bound); got != want {
				t.Fatalf("%s gives %v, but Compare gives %v", operator, got, want)
			}
		}
	})
}

func TestClean(t *testing.T) {
	for text, want := range map[string]string{"v12_4": "12.4", "12.x": "12", "13.2.0-23ubuntu4": "13.2.0",
		"2.8.0rc1": "2.8.0"} {
		if got, _, ok := Clean(text); !ok || got != want {
			t.Errorf("%s is %q, want %q", text, got, want)
		}
	}
}
