package matrix_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/envprobe/envprobe/internal/render"
	"github.com/envprobe/envprobe/internal/result"
	"github.com/envprobe/envprobe/matrix"
	"github.com/envprobe/envprobe/probe"
)

const clean = `[matrix]
cuda = ["12.4", "13.0"]
compiler = ["gcc 13", "gcc 14", "gcc 15"]
std = "17"
[[matrix.exclude]]
cuda = "12.4"
compiler = "gcc 15"
`

func verdicts(t *testing.T, source string) (all string) {
	t.Helper()
	options := matrix.Options{Probe: probe.Options{Stdin: strings.NewReader(source)}}
	matrices, err := matrix.Read(t.Context(), "-", options)
	if err != nil {
		return err.Error()
	}
	for cell := range matrices[0].Cells() {
		all += cell.Verdict.String() + " "
	}
	return all
}

func TestMessyFilesGiveTheSameResult(t *testing.T) {
	encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	utf16, _ := encoder.String(strings.ReplaceAll(clean, "\n", "\r\n"))
	for name, source := range map[string]string{
		"byte-order mark": "\xef\xbb\xbf" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":          utf16,
		"Windows-1252":    clean + "# caf\xe9\n",
		"tabs":            strings.ReplaceAll(clean, " = ", "\t=\t"),
		"letter case":     strings.NewReplacer("cuda =", "CUDA =", "gcc", "GCC", "matrix", "Matrix").Replace(clean),
		"spellings": strings.NewReplacer(
			`["12.4"`, `["v12.4"`, `= "12.4"`, `= "CUDA 12_4"`, `"gcc 15"]`, `" g++-15 ;",]`,
		).Replace(clean),
		"unquoted": strings.NewReplacer(`"12.4"`, "12.4", `"13.0"`, "13.0", `"17"`, "17").Replace(clean),
		"inline": `matrix = { cuda = ["12.4", "13.0"], compiler = ["gcc 13", "gcc 14", "gcc 15"], ` +
			`std = [17], exclude = { cuda = "12.4", compiler = "gcc 15" } }`,
		"dotted": "matrix.cuda = ['12.4', '13.0']\nmatrix.compiler = ['gcc 13', 'gcc 14', 'gcc 15']\n" +
			"matrix.exclude = [{cuda='12.4', compiler='gcc 15'}]",
		"JSON": `{"cuda": ["12.4", "13.0"], "gcc": [13, 14, 15], "std": 17, ` +
			`"exclude": [{"cuda": 12.4, "gcc": 15,}, ]}`,
		"YAML": "cuda: ['12.4', '13.0']\ngcc: [13, 14, 15]\nexclude:\n- {cuda: 12.4, gcc: 15}",
	} {
		if got := verdicts(t, source); got != "ok fail ok ok ok " {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestBadInputNamesThePlaceAndTheCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := range 8 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10))
	}
	huge := "[matrix]\n"
	for i := range 30 {
		huge += fmt.Sprintf("axis%d = [1, 2, 3, 4, 5]\n", i)
	}
	for _, test := range []struct{ source, want string }{
		{"", "stdin:1: the file is empty"},
		{"# nothing\n", "stdin:1:1: there is no [matrix] table"},
		{"[matrix]\n", "stdin:1:2: the matrix has no axis"},
		{"cuda = '12.4'", "stdin:1:1: cuda belongs under a [matrix] line"},
		{"[matrix]\ncuda = ['12.4'\n", "stdin:2:"},
		{"[matrix]\ncuda = 12.4.1", `write text and three-part versions in quotes`},
		{"[matrix]\ncdua = ['12.4']", `stdin:2:1: unknown key "cdua"; did you mean "cuda"?`},
		{"[matrix]\ncuda = []", `stdin:2:1: the axis "cuda" has no values`},
		{"[matrix]\ncuda = [12.4, 12.7]", "stdin:2:15: cuda: there is no CUDA 12.7"},
		{"[matrix]\ncuda = [[12.4]]", "cuda takes one value here, not a list"},
		{"[matrix]\ncuda = 12\nCUDA = 13", `stdin:3:1: "cuda" and "CUDA" are one key`},
		{"[matrix]\ncuda =\u00a012", "a no-break space"},
		{"[matrix]\nx = [" + strings.Repeat("1,", 3_000_000), "limit of 2 million"},
		{"[matirx]\ncuda = 12", `did you mean "matrix"?`},
		{"schema = 2\n[future]\n", "stdin:1:10: schema 2 is newer than this envprobe reads"},
		{"[matrix]\nstd = [17]\n[[matrix.exclude]]\nstd = 17", "stdin:3:1: with this exclude, every cell is excluded"},
		{"[matrix]\nstd = [17]\n[[matrix.exclude]]\ncuda = 12", `stdin:4:1: unknown key "cuda" in an exclude`},
		{"[[matrix.include]]\nstd = 17\n[[matrix.include]]\nstd = 18\n", `stdin:4:7: std: "18" is not a C++ standard`},
		{
			"[matrix]\nstd = 17\n[[waive]]\nrule = 'gcc-to-new'\nreason = 'x'",
			`stdin:4:8: no rule has the id "gcc-to-new"; did you mean "gcc-too-new"?`,
		},
		{"[matrix]\nstd = 17\n[[rule]]\nid = 'x'\nwhen = { compiler = 'gcc <<1' }", "stdin:5:21: compiler:"},
		{"[matrix]\nstd = 17\n[test]\ntimeout = 20", "stdin:4:11: timeout must be a duration"},
		{"[matrix]\nbuild_env = 'no-such.json'", "stdin:2:13: no-such.json: "},
		{"[matrix]\nx = " + strings.Repeat("[", 100), "limit of 64 levels"},
		{strings.Repeat(`[{"a":`, 100), "limit of 64 levels"},
		{"a: " + strings.Repeat("[", 100) + strings.Repeat("]", 100), "limit of 64 levels"},
		{"jobs:\n  a:\n    runs-on: x\n    runs-on: y", `stdin:4:5: the key "runs-on" is already on line 3`},
		{"jobs:\n\ta: 1", "stdin:2: found character that cannot start any token (YAML is indented with spaces"},
		{"[{\"cuda\": \"12.4\"},\n{\"cuda\"", "stdin:2:8: the JSON ends too early"},
		{"\x7fELF\x02\x01\x01\x00\x00", "a binary file"},
		{strings.Repeat("#", 17<<20), "larger than 16 MiB"},
		{bomb, "aliases expand past the limit of a million nodes"},
		{huge, "past the limit of 10 million"},
	} {
		if got := verdicts(t, test.source); !strings.Contains(got, test.want) {
			t.Errorf("%.60q gives %q, want %q in it", test.source, got, test.want)
		}
	}
}

func FuzzMatrix(f *testing.F) {
	for _, seed := range []string{
		clean, `[{"cuda": "12.4", "host": {"name": "gcc", "ver": 14}}]`,
		"on: push\nenv: {A: '${{ matrix.cuda }}'}\njobs:\n  a:\n" +
			"    if: matrix.cuda != 1 && !contains(matrix.l, 'x')\n" +
			"    container: 'nvidia/cuda:${{ env.A }}-devel'\n" +
			"    strategy: {matrix: {cuda: &c [12.0], l: [*c], include: [{cxx: g++-14}]}}\n" +
			"    steps: [{run: 'CXX=g++-9 nvcc -ccbin $X', with: {a: b}, uses: ./x}]",
		"stages: [a]\n.t: {image: 'gcc:$V', variables: {V: $V}}\n" +
			"b: {extends: .t, script: [make], parallel: {matrix: [{V: [9, 10]}]}}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		// An environment would be probed, and a glob would walk the disk.
		if len(source) > 2000 || bytes.Contains(source, []byte("_env")) || bytes.Contains(source, []byte("**")) {
			t.Skip()
		}
		matrices, err := matrix.Read(t.Context(), "-", matrix.Options{Probe: probe.Options{Stdin: bytes.NewReader(source)}})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "stdin:") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		var text strings.Builder
		check := result.Summarise(matrices, nil)
		if err := render.Write(render.Output{Out: &text}, "text", check); err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(text.String()) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") {
				t.Errorf("a line is a workflow command: %q", line)
			}
		}
		if err := render.Write(render.Output{Out: io.Discard}, "json", check); err != nil {
			t.Error(err)
		}
	})
}
