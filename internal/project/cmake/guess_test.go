package cmake

import (
	"strings"
	"testing"

	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/internal/project/job/jobtest"
)

const withOption = cxx + `option(P_GPU "" OFF)
if(P_GPU)
enable_language(CUDA)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
add_library(a a.cpp)`

func expect(t *testing.T, name string, c *job.Compilation, wanted string) {
	t.Helper()
	for want := range strings.FieldsSeq(wanted) {
		if got := describe(c); !strings.Contains(got, " "+want+" ") {
			t.Errorf("%s: want %s in%s", name, want, got)
		}
	}
}

func TestLostSourceFolder(t *testing.T) {
	for script, want := range map[string]string{
		"cmake . -DP_GPU=ON":                    "unread=false cuda=yes std=20",
		"PWD=? cmake .. -DP_GPU=ON":             "unread=false cuda=likely std=20~",
		"PWD=? cmake ..":                        "unread=false cuda=unlikely std=20~",
		"PWD=/copy cmake . -DP_GPU=OFF":         "unread=false cuda=unlikely std=20~",
		"PWD=/copy cmake . -DP_MORE=ON":         "unread=false std=20~",
		"PWD=/src/build cmake ?":                "unread=false std=20~",
		"PWD=? cmake .. -DOTHER_TESTS=OFF":      "unread=true std=",
		"cmake /tmp/other -DBUILD_TESTING=OFF":  "unread=true std=",
		"cmake /tmp/other-? -DCMAKE_BUILD_TYPE": "unread=true std=",
	} {
		p, r := jobtest.New(map[string]string{"CMakeLists.txt": withOption})
		follow(p, script)
		expect(t, script, r.Compilations[0], want)
	}
}

func TestToolkitFromSomethingUnread(t *testing.T) {
	const lists = cxx + "check_language(CUDA)\nif(CMAKE_CUDA_COMPILER)\nenable_language(CUDA)\nendif()"
	for _, test := range []struct {
		script, want string
		mayBeThere   bool
	}{
		{"cmake . -DCMAKE_CUDA_ARCHITECTURES=80", "cuda=likely", true},
		{"cmake . -DCMAKE_CUDA_ARCHITECTURES=80", "cuda=unlikely", false},
		{"cmake . -DCMAKE_CUDA_STANDARD=17", "cuda=unlikely", true},
		{"cmake .", "cuda=unlikely", true},
	} {
		p, r := jobtest.New(map[string]string{"CMakeLists.txt": lists})
		r.CUDA = job.Value{Assumed: test.mayBeThere}
		follow(p, test.script)
		expect(t, test.script, r.Compilations[0], test.want)
	}
}

func TestLongTestsAreOnlySampled(t *testing.T) {
	const long = "add_library(t t.cpp)\ntarget_compile_features(t PUBLIC cxx_std_23)\n" +
		"foreach(i RANGE 200)\nforeach(j RANGE 100)\nendforeach()\nendforeach()"
	for _, test := range []struct{ folder, lists, want string }{
		{"tests", long, "std=20"},
		{"examples/first", long, "std=20"},
		{"src", long, "std=23"},
		{"tests", strings.Replace(long, "200", "2", 1), "std=23"},
	} {
		p, r := jobtest.New(map[string]string{
			"CMakeLists.txt":                withOption + "\nadd_subdirectory(" + test.folder + ")",
			test.folder + "/CMakeLists.txt": test.lists,
		})
		follow(p, "cmake .")
		expect(t, test.folder, r.Compilations[0], test.want)
	}
}

func TestUsualStandard(t *testing.T) {
	p, _ := jobtest.New(map[string]string{"CMakeLists.txt": withOption})
	if got := UsualStandard(p, nil); got.Text != "20" || !got.Assumed {
		t.Errorf("got %+v, want a guess of 20", got)
	}
	p, _ = jobtest.New(nil)
	if got := UsualStandard(p, nil); got.IsSet {
		t.Errorf("got %+v with no project", got)
	}
}
