package ordered

import (
	"slices"
	"testing"
)

func TestUnionKeepsTheOrderAndItsInput(t *testing.T) {
	backing := []int{3, 1, 9}
	if got := Union(backing[:2], []int{1, 2, 2}); !slices.Equal(got, []int{3, 1, 2}) || backing[2] != 9 {
		t.Errorf("the union is %v, and its input %v", got, backing)
	}
}
