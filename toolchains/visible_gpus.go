package toolchains

import (
	"cmp"
	"slices"

	"github.com/envprobe/envprobe/internal/base/ordered"
	"github.com/envprobe/envprobe/internal/fact/gpulist"
)

// eachGPU returns one fact for each kind of GPU that a probed gpu fact stands for.
// It reports false for an ordinary fact.
func (j *Judge) eachGPU(facts Facts) ([]*Fact, bool) {
	for _, fact := range facts {
		if len(fact.Details) == 0 || fact.Key != GPU || !gpulist.IsMixed(fact.Details) {
			continue
		}
		each, seen := j.gpusOf[fact]
		if !seen {
			for _, gpu := range gpulist.Visible(fact.Value, fact.Details) {
				one := *fact
				one.Value, one.Details = gpu.Name, gpu.Details()
				each = append(each, &one)
			}
			j.gpusOf[fact] = each
		}
		return each, true
	}
	return nil, false
}

// assessOnEach judges a cell on each visible GPU. What fails on some of them only warns,
// as long as one can run the code.
func (j *Judge) assessOnEach(facts Facts, gpus []*Fact) Assessment {
	if len(gpus) == 0 {
		return j.assess(slices.DeleteFunc(slices.Clone(facts), func(f *Fact) bool { return f.Key == GPU }))
	}
	failsOnGPU := func(f *Finding) bool { return f.Fails() && slices.Contains(f.Keys, GPU) }
	var all Assessment
	oneWorks := false
	for _, gpu := range gpus {
		one := j.assess(facts.With(gpu))
		oneWorks = oneWorks || !slices.ContainsFunc(one.Findings, failsOnGPU)
		all.Findings, all.Notes = ordered.Union(all.Findings, one.Findings), ordered.Union(all.Notes, one.Notes)
	}
	for i, f := range all.Findings {
		if oneWorks && failsOnGPU(f) {
			softened := *f
			softened.Severity, softened.Message = Warn, f.Message+"; another GPU there is not affected"
			all.Findings[i] = j.intern(&softened, j.currentCell())
		}
		if all.Findings[i].Waiver == nil {
			all.Verdict = max(all.Verdict, all.Findings[i].Severity)
		}
	}
	slices.SortStableFunc(all.Findings, worstFirst)
	return all
}

func worstFirst(a, b *Finding) int {
	return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(a.Rule.order, b.Rule.order))
}
