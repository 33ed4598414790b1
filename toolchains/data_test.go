package toolchains

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The columns that reading a value adds to those of its table.
var computedColumns = strings.Fields(`release major pinned targets id base suffix keyword unlisted_before first removed renamed_to generation
	driver_cuda_min cuda_full spelling flag probed unlisted cuda cuda_major flavour free_threaded glibcxx headers ptx`)

func TestBuiltinConditionsCompileAndNameRealColumns(t *testing.T) {
	k := Builtin()
	for _, rule := range k.rules {
		for _, c := range rule.conditions() {
			if _, err := c.alternatives(); err != nil {
				t.Errorf("%s: %v", rule.ID, err)
			}
			for _, p := range append(slices.Clip(c.references), c.path) {
				_, inTable := tableColumns[strings.TrimPrefix(string(p.subject.name), "run_")][p.column]
				if p.subject.isOwn || p.column != "" && !inTable && !slices.Contains(computedColumns, p.column) {
					t.Errorf("%s reads %s, which nothing sets", rule.ID, p)
				}
			}
		}
		for _, id := range rule.unless {
			if k.Rule(id) == nil {
				t.Errorf("%s gives way to %s, which is no rule", rule.ID, id)
			}
		}
	}
}

func TestEveryVersionedRowHasASource(t *testing.T) {
	for name := range tableColumns {
		for _, r := range Builtin().table(name) {
			if (r.span.isSet() || name == "gpu" || name == "image") && len(r.sources) == 0 {
				t.Errorf("%s %s has no source", name, r.id)
			}
		}
	}
}

func TestPlainBoundsMeanWhatSemverSays(t *testing.T) {
	comparison := rapid.StringMatching(`(<|<=|>|>=)[1-9](\.[0-9]){0,2}`)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(comparison, 1, 3).Draw(t, "comparisons"), " ")
		got, _ := compileConstraint(text)
		if want, err := askSemver(text); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s is %v, but %v to semver (%v)", text, got, want, err)
		}
	})
}

// With every column marked unverified, only the rules that state their own bounds may still block.
func TestNoUnverifiedValueCanBlock(t *testing.T) {
	k := &Knowledge{tables: maps.Clone(Builtin().tables), rules: Builtin().rules}
	for name, rows := range Builtin().tables {
		doubted := doubtAll(rows())
		k.tables[name] = func() table { return doubted }
	}
	k.gpus = k.indexGPUs
	for _, text := range []string{
		"cuda=12.4 compiler=clang-18", "cuda=12.1 compiler=msvc-19.40", "cuda=11.8 std=20", "cuda=13.0 arch=70", "cuda=11.8 arch=120",
		"cuda=12.4 driver=470.57.02", "gpu=V100 driver=590.44", "gpu=A100 arch=9.0", "torch=2.4.0 python=3.13", "torch=2.6.0+cu124 cxx11_abi=1",
		"torch=2.9.0+cu128 gpu=sm_61", "cudnn=9.11 cuda=11.8", "cuda=12.9 os=debian-13",
	} {
		var facts Facts
		for pair := range strings.FieldsSeq(text) {
			key, value, _ := strings.Cut(pair, "=")
			facts = append(facts, &Fact{Key: Key(key), Value: value, Basis: Declared})
		}
		if sure, doubtful := Builtin().Judge(facts).Verdict, k.Judge(facts).Verdict; sure != Fail || doubtful != Warn {
			t.Errorf("%s is %s, and %s on unverified data; want fail and warn", text, sure, doubtful)
		}
	}
}

func doubtAll(rows table) (doubted table) {
	for _, r := range rows {
		changed := *r
		changed.columns, changed.variants = r.columns.doubted(), doubtAll(r.variants)
		doubted = append(doubted, &changed)
	}
	return doubted
}
