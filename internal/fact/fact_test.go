package fact

import "testing"

func TestEachDeclarationIsWhole(t *testing.T) {
	for i, declared := range Declarations {
		if declared.Meaning == "" || len(declared.Examples) == 0 || declared.Since < FirstRelease {
			t.Errorf("%s needs a meaning, an example and its release", declared.Key)
		}
		// The first release had thirty facts, and a stored matrix may use any other name for its own axis.
		if isFirst := i < 30; isFirst == IsLate(declared.Key) || Lookup(declared.Key) != &Declarations[i] {
			t.Errorf("%s is declared twice, or with the wrong release", declared.Key)
		}
	}
}

func TestKeysInOtherSpellings(t *testing.T) {
	for name, want := range map[string]Key{"CUDA-Host": CUDAHost, "STD": Std, "Define.__AVX2__": "define.__AVX2__"} {
		if got, ok := Parse(name); !ok || got != want {
			t.Errorf("%q is %q, want %q", name, got, want)
		}
	}
	if meant, ok := Misspelt("cdua"); !ok || meant != CUDA {
		t.Errorf("cdua is taken for %q", meant)
	}
}
