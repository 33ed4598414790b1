package job

// Truth is what the files tell of a condition. Only Yes and No are certain.
// Likely and Unlikely are for a condition on assumed values, and let the better guess stand.
type Truth uint8

// The truths, in rising order.
const (
	No Truth = iota
	Unlikely
	Maybe
	Likely
	Yes
)

func (t Truth) String() string { return [...]string{"no", "unlikely", "maybe", "likely", "yes"}[t] }

// Is returns the truth of a test that was made on the texts of some values.
func Is(holds bool, testedOn ...Value) Truth {
	truth := Yes
	for _, v := range testedOn {
		if !v.IsKnown() {
			return Maybe
		}
		if v.Assumed {
			truth = Likely
		}
	}
	if !holds {
		return truth.Not()
	}
	return truth
}

// Not negates.
func (t Truth) Not() Truth { return Yes - t }

// And is certain only as far as both sides are, unless one is No.
func (t Truth) And(other Truth) Truth { return min(t, other) }

// Or is certain only as far as both sides are, unless one is Yes.
func (t Truth) Or(other Truth) Truth { return max(t, other) }

// IsCertain reports whether the truth is Yes or No.
func (t Truth) IsCertain() bool { return t == Yes || t == No }
