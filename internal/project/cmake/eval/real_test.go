package eval

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/envprobe/envprobe/internal/dev/testenv"
	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/internal/project/job/jobtest"
)

// generator writes scripts. In its templates @v is a variable, @w a word, @c a condition and @b a block.
type generator struct{ *rand.Rand }

var (
	wordForms = []string{"a", "b", "1", "0", "OFF", "2.5", "11", `""`, `"a;b"`, `"${@v}"`, "${@v}", "x${@v}", "@v"}
	testForms = []string{
		"@v", "@v", "NOT @v", "DEFINED @v", "U", `@v STREQUAL "a"`, `"${@v}" STREQUAL "${@v}"`, `@v MATCHES "^(a|x)(.*)"`,
		"@v LESS 2", "@v VERSION_GREATER_EQUAL 2.1", "a IN_LIST @v", "@v AND @v OR @v", "@v OR @v AND @v AND @v",
		"@v AND @v AND @v OR @v", "NOT (@c) OR (@c)", "@c AND @c",
	}
	simpleForms = []string{
		"set(@v @w)", "set(@v @w @w)", "set(@v @w)", "unset(@v)", `set(@v "@v" CACHE STRING "")`, `option(@v "" ON)`,
		`set(@v b CACHE STRING "" FORCE)`, "list(APPEND @v @w)", "list(PREPEND @v @w)", "list(LENGTH @v @v)",
		"list(REMOVE_ITEM @v a)", "list(REMOVE_DUPLICATES @v)", "list(FIND @v b @v)", "list(POP_BACK @v @v)",
		"list(JOIN @v - @v)", "list(REVERSE @v)", "string(APPEND @v @w)", `string(TOUPPER "${@v}" @v)`,
		`string(REPLACE a b @v "${@v}")`, `string(REGEX REPLACE "([ab])" "<\\1>" @v "${@v}")`, `set(@v "${U}")`,
		`string(REGEX MATCH "[0-9]+" @v "${@v}")`, `set(@v "${CMAKE_MATCH_1}")`, `math(EXPR @v "7 - 2 * (3 % 2) << 1")`,
		`cmake_parse_arguments(P "a" "b" "1" @w @w @w)` + "\n" + `set(@v "${P_a}${P_b}${P_1}${P_UNPARSED_ARGUMENTS}")`,
	}
	blockForms = []string{
		"if(@c)\n@b\nendif()", "if(@c)\n@b\nelseif(@c)\n@b\nelse()\n@b\nendif()",
		"foreach(i @w @w)\nset(@v ${i})\n@b\nendforeach()", "block(PROPAGATE @v)\n@b\nendblock()",
		"foreach(i IN LISTS @v)\nif(@c)\nbreak()\nendif()\n@b\nendforeach()",
		"foreach(i RANGE 1)\nif(@c)\ncontinue()\nendif()\n@b\nendforeach()",
		"function(f@n p)\n@b\nif(@c)\nreturn()\nendif()\nset(@v ${p} ${ARGN} ${@v} PARENT_SCOPE)\nendfunction()\nf@n(a @w)",
		"macro(m@n p)\n@b\nset(${p} ${ARGN})\nendmacro()\nm@n(@v @w)", "include(../shared.cmake)",
	}
)

const shared = "if(A)\nreturn()\nendif()\nlist(APPEND B included)\n"

var variables = []string{"A", "B", "C", "D", "E"}

func (g generator) fill(forms []string, depth int) string {
	pieces := strings.Split(forms[g.IntN(len(forms))], "@")
	number := fmt.Sprint(g.Uint32())
	for i, piece := range pieces[1:] {
		part := number
		switch piece[0] {
		case 'v':
			part = variables[g.IntN(len(variables))]
		case 'w':
			part = g.fill(wordForms, depth)
		case 'c':
			part = g.fill(testForms, depth)
		case 'b':
			part = g.block(2, depth+1)
		}
		pieces[i+1] = part + piece[1:]
	}
	return strings.Join(pieces, "")
}

func (g generator) block(length, depth int) string {
	lines := make([]string, length)
	for i := range lines {
		forms := simpleForms
		if depth < 2 && g.IntN(3) == 0 {
			forms = blockForms
		}
		lines[i] = g.fill(forms, depth)
	}
	return strings.Join(lines, "\n")
}

// realValues configures every script once for each value of U, and returns the lines that show the variables.
func realValues(t *testing.T, scripts, inputs []string) []string {
	cmake, dir := testenv.Need(t, testenv.Toolchains, "build-tools/bin/cmake"), t.TempDir()
	files := map[string]string{"shared.cmake": shared}
	top := "cmake_minimum_required(VERSION 3.25)\nproject(p LANGUAGES NONE)\n"
	for i, script := range scripts {
		for _, name := range variables {
			script += fmt.Sprintf("\nmessage(\"=${%s}\")\nunset(%[1]s CACHE)", name)
		}
		files[fmt.Sprintf("s%d/CMakeLists.txt", i)] = script + "\n"
		for j, input := range inputs {
			top += fmt.Sprintf("set(U \"%s\")\nadd_subdirectory(s%d b%[2]d-%d)\n", input, i, j)
		}
	}
	files["CMakeLists.txt"] = top + "message(FATAL_ERROR finished)\n" // Generating would only take time.
	for name, content := range files {
		name = filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(name), 0o755) != nil || os.WriteFile(name, []byte(content), 0o644) != nil {
			t.Fatal("cannot write", name)
		}
	}
	output, _ := exec.Command(cmake, "-Wno-dev", "-S", dir, "-B", filepath.Join(dir, "out")).CombinedOutput()
	var values []string
	for line := range strings.Lines(string(output)) {
		if value, ok := strings.CutPrefix(line, "="); ok {
			values = append(values, strings.TrimSuffix(value, "\n"))
		}
	}
	if len(values) != len(scripts)*len(inputs)*len(variables) || strings.Count(string(output), "CMake Error") != 1 {
		t.Fatalf("cmake failed: %.2000s", output[max(strings.Index(string(output), "CMake Error"), 0):])
	}
	return values
}

func TestCertainValuesAreWhatCMakeComputes(t *testing.T) {
	g, inputs := generator{rand.New(rand.NewPCG(1, 2))}, []string{"", "a", "b;1;a", "OFF"}
	scripts := make([]string, 600)
	for i := range scripts {
		scripts[i] = "cmake_policy(VERSION " + []string{"3.10", "3.18", "3.25"}[i%3] + ")\n" + g.block(6, 0) + "\n"
	}
	values, certain := realValues(t, scripts, inputs), 0
	for i, script := range scripts {
		p, _ := jobtest.New(map[string]string{"s/CMakeLists.txt": script, "shared.cmake": shared})
		input := Input{Source: text("/src/s"), Binary: text("/b"), Cache: []Entry{{Name: "U", Value: unknown()}}}
		e := newEvaluator(&inquiry{p, p.Repository, map[question]job.Value{}}, input)
		e.configure()
		for k, name := range variables {
			got := e.get(name)
			if !got.IsCertain() {
				continue
			}
			certain++
			for j, input := range inputs {
				if want := values[(i*len(inputs)+j)*len(variables)+k]; got.Text != want {
					t.Errorf("with U=%q, %s is %q and not %q after\n%s", input, name, want, got.Text, script)
					break
				}
			}
		}
	}
	t.Logf("%d of %d values are certain", certain, len(scripts)*len(variables))
	if certain*10 < len(scripts)*len(variables)*7 {
		t.Error("too few values are certain")
	}
}
