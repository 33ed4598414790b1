package subject

import (
	"slices"
	"testing"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/fact"
)

// A new fact that is only a version needs its declaration and its table, and no code.
func TestADeclarationAndATableMakeAFact(t *testing.T) {
	released := fact.Declarations
	defer func() { fact.Declarations = released }()
	fact.Declarations = append(slices.Clip(released), fact.Declaration{Key: "kit", Examples: []string{"6.2"}})
	catalog := NewCatalog([]string{"kit"}, func(string) *doc.Node {
		root, _ := doc.ParseTOML("kit.toml", []byte(`
schema = { by_version = true, complete = true, version = ["gcc_max"] }
kit = { "6.2" = { gcc_max = 13 }, "7.0" = { gcc_max = 14 } }`))
		return root
	})
	if _, err := catalog.Read("kit", "banana"); err == nil {
		t.Error("banana was read as a version")
	}
	if s, _ := catalog.Read("kit", "Kit-6.2.4"); s.First().Columns["gcc_max"].Text != "13" || s.DataGap != "" {
		t.Errorf("6.2.4 is %+v", s)
	}
	if s, _ := catalog.Read("kit", "8.0"); s.DataGap == "" {
		t.Error("8.0 is within the data")
	}
	if steps := catalog.Steps("kit", ""); !slices.Equal(steps, []string{"6.2", "7.0"}) {
		t.Errorf("the steps are %v", steps)
	}
}

// A Judge reuses an outcome for as long as the facts that a subject depends on stay the same.
func TestEachDerivationComesAfterWhatItReads(t *testing.T) {
	seen := fact.Keys()
	for _, d := range derivations() {
		for _, source := range slices.Concat(d.from, d.consults) {
			isLater := slices.ContainsFunc(derivations(), func(other derivation) bool { return other.name == source }) &&
				!slices.Contains(seen[len(fact.Keys()):], source)
			if isLater || !slices.Contains(seen, source) {
				t.Errorf("%s reads %s, which is not known by then", d.name, source)
			}
		}
		seen = append(seen, d.name)
	}
}
