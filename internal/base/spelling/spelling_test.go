package spelling

import (
	"testing"
)

func TestNearest(t *testing.T) {
	for word, want := range map[string]bool{"CUDA": true, "cdua": true, "cud": true, "cudas": true, "duca": false} {
		if meant, ok := Nearest(word, []string{"std", "cuda"}, 1); ok != want || ok && meant != "cuda" {
			t.Errorf("%s gives %q, %v", word, meant, ok)
		}
	}
}

func TestHint(t *testing.T) {
	for word, want := range map[string]string{"cdua": `; did you mean "cuda"?`, "other": "; use one of cuda, std"} {
		if got := Hint(word, []string{"std", "cuda"}); got != want {
			t.Errorf("%s gives %q, want %q", word, got, want)
		}
	}
}
