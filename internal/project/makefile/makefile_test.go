package makefile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/internal/project/job/jobtest"
)

// show writes a value with a ~ before a guess and a ? for a hole.
func show(v job.Value) string {
	text := strings.ReplaceAll(v.Text, job.Hole, "?")
	if v.Assumed && v.IsSet {
		return "~" + text
	}
	return text
}

func follow(line, source string) string {
	p, r := jobtest.New(map[string]string{"Makefile": source, "a.cu": "", "b.cpp": ""})
	Command(job.Command{Process: p, Args: jobtest.Words(line), At: &job.Link{}})
	var seen []string
	for _, c := range r.Compilations {
		seen = append(
			seen,
			fmt.Sprintf("%v cuda=%v cxx=%s std=%s flags=%s", c.Runs, c.CUDA, show(c.CXX), show(c.Std), show(c.CUDAFlags)),
		)
	}
	for _, c := range r.Commands {
		seen = append(seen, show(c.Args[0]))
	}
	return strings.Join(seen, "|")
}

const example = `
ARCH ?= 70
CXXFLAGS = -O2 -std=c++17
OBJECTS := b.o
ifeq ($(GPU),1)
OBJECTS += $(patsubst %.cu,%.o,$(wildcard *.cu))
endif
app: $(OBJECTS)
	$(CXX) $^ -o $@
%.o: %.cu
	nvcc -arch=sm_$(ARCH) -c $< -o $@
clean:
	rm -f app
wheel:
	@pip wheel .
`

func TestGoals(t *testing.T) {
	for _, c := range []struct{ line, source, want string }{
		{"make -j 4", example, "yes cuda=no cxx=g++ std=c++17 flags="},
		{"make GPU=1 ARCH=80 CXX=clang++", example, "yes cuda=yes cxx=clang++ std=c++17 flags=-arch=sm_80"},
		{"make GPU=1", "include x.mk\n" + example, "likely cuda=likely cxx=~g++ std=~c++17 flags=~-arch=sm_70"},
		{"make -C " + job.Hole + " GPU=1", example, "likely cuda=likely cxx=~g++ std=~c++17 flags=~-arch=sm_70"},
		{"make -C " + job.Hole + " OTHER=1", example, "yes cuda=maybe cxx= std= flags="},
		{"make clean", example, ""},
		{"make -n GPU=1", example, ""},
		{"make wheel", example, "pip wheel ."},
		{"make", "a:\n\tnvcc --version", ""},
		{"make", "a:\nifeq ($(shell x),y)\n\tnvcc a.cu\nendif", "maybe cuda=maybe cxx= std= flags="},
		{"make USE_CUDA=TRUE", "include ../x.mk", "likely cuda=likely cxx=~g++ std= flags=~?"},
		{"make GPU=1", "CXXSTD = c++17\ninclude ../x.mk", "likely cuda=likely cxx=~g++ std=~c++17 flags=~?"},
		{"make GPU=1 CXX_STD=20", "include ../x.mk", "likely cuda=likely cxx=~g++ std=~c++20 flags=~?"},
		{"make -C /opt/x", "", "yes cuda=maybe cxx= std= flags="},
	} {
		if got := follow(c.line, c.source); got != c.want {
			t.Errorf("%s\n%s\ngot %s, want %s", c.line, c.source, got, c.want)
		}
	}
}

func FuzzMakefile(f *testing.F) {
	f.Add(example)
	f.Add("define A\n$(A)$(A)\nendef\ninclude Makefile\na: b; $(call A,$(foreach x,1 2,$(x:a=b)))")
	f.Fuzz(func(_ *testing.T, source string) { follow("make GPU=1", source) })
}
