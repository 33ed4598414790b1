package meson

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

func follow(line, source string) (seen string) {
	p, r := jobtest.New(map[string]string{"meson.build": source})
	Command(job.Command{Process: p, Args: jobtest.Words(line), At: &job.Link{}})
	for _, c := range r.Compilations {
		seen += fmt.Sprintf(
			"cuda=%v std=%s host=%s %s",
			c.CUDA,
			show(c.Std),
			show(c.CUDAHost),
			show(p.Tools.Get("configured:/src/out")),
		)
	}
	return seen
}

const example = "project('a', 'cpp', default_options: ['cpp_std=c++17'])\nif " +
	"get_option('gpu')\nadd_languages('cuda')\nendif"

func TestSetup(t *testing.T) {
	for _, c := range []struct{ line, source, want string }{
		{"meson setup out", example, "cuda=maybe std=~c++17 host= meson"},
		{"meson out -Dgpu=true -D cpp_std=c++20", example, "cuda=likely std=~c++20 host= meson"},
		{"meson setup out -Dcuda_ccbindir=g++-9", "project('a', ['cuda'])", "cuda=yes std= host=g++-9 meson"},
		{"meson setup out", "project('cuda', 'cpp')", "cuda=no std= host= meson"},
		{"meson setup out", "project('a', 'cpp')\nadd_languages('cuda', required: false)", "cuda=maybe std= host= meson"},
		{"meson test -C out", example, ""},
	} {
		if got := follow(c.line, c.source); got != c.want {
			t.Errorf("%s\n%s\ngot %s, want %s", c.line, c.source, got, c.want)
		}
	}
}

func FuzzMesonBuild(f *testing.F) {
	f.Add(example)
	f.Fuzz(func(_ *testing.T, source string) { follow("meson setup out", source) })
}
