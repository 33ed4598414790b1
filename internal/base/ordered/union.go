// Package ordered treats a slice as a set that keeps its order.
package ordered

import "slices"

// Union returns a, or a copy with b's other elements after it.
func Union[T comparable](a, b []T) []T {
	a = slices.Clip(a)
	for _, element := range b {
		if !slices.Contains(a, element) {
			a = append(a, element)
		}
	}
	return a
}
