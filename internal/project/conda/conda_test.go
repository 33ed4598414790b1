package conda

import (
	"strings"
	"testing"

	"github.com/envprobe/envprobe/internal/base/doc"
	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/internal/project/job/jobtest"
)

// spy keeps each package as a tool, and writes down what each command would find. A guess ends in "?".
type spy struct {
	*jobtest.Recorder
	seen []string
}

func shown(v job.Value) string {
	text := strings.ReplaceAll(strings.TrimSpace(v.Text), job.Hole, "_")
	if v.Assumed {
		return text + "?"
	}
	return text
}

func tools(p job.Process) string {
	var found []string
	for _, name := range p.Tools.Names() {
		found = append(found, shown(p.Tools.Get(name)))
	}
	return "[" + strings.Join(found, ", ") + "]"
}

func (s *spy) Install(p job.Process, _ job.Manager, packages []job.Package, _ *job.Link) {
	for _, added := range packages {
		p.Tools.Set(added.Name.Text, job.Join(" ", added.Name, added.Version))
	}
}

func (s *spy) Exec(c job.Command) job.Outcome { return s.see(c.Process, job.Join(" ", c.Args...).Text) }

func (s *spy) Script(p job.Process, script job.Script, _ *job.Link) job.Outcome {
	return s.see(p, script.Parts[0].Text)
}

func (s *spy) see(p job.Process, text string) job.Outcome {
	for _, name := range []string{"PWD", "V"} {
		text = strings.ReplaceAll(text, "$"+name, shown(p.Env.Get(name)))
	}
	s.seen = append(s.seen, shown(job.Text(text, nil).Assuming(p.Reach() != job.Yes))+" "+tools(p))
	return job.Done(nil)
}

func newSpy(files map[string]string) (job.Process, *spy) {
	p, recorder := jobtest.New(files)
	s := &spy{Recorder: recorder}
	p.Effects = s
	return p, s
}

func (s *spy) expect(t *testing.T, p job.Process, want string) {
	t.Helper()
	got := strings.Join(append(s.seen, tools(p)), "; ") + strings.Repeat(" unread", len(p.Unread))
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func runLines(p job.Process, lines string) {
	for line := range strings.SplitSeq(lines, "; ") {
		Command(job.Command{Process: p, Args: jobtest.Words(strings.ReplaceAll(line, "<?>", job.Hole)), At: &job.Link{}})
	}
}

func TestSpecs(t *testing.T) {
	for spec, want := range map[string]string{
		"GXX": "gxx", "gxx=12": "gxx 12", "conda-forge::gxx=12.3.*=h1_0": "gxx 12.3", "gxx 12.* h1": "gxx 12",
		"gxx==12.3.0": "gxx 12.3.0", "gxx=*": "gxx", "gxx>=12": "gxx _", "gxx 12|13": "gxx _", "gxx=12 | 13": "gxx _",
		"gxx ~=12.1": "gxx _", "gxx[version='>12']": "gxx _", "gxx=" + job.Hole: "gxx _", job.Hole: "_", "./a.conda": "_",
		"nvidia/label/cuda-12.4.1::cuda-toolkit": "cuda-toolkit 12.4.1", "nvidia/label/cuda-12.4.1::cmake": "cmake",
	} {
		found := parseSpec(job.Text(spec, nil))
		if got := shown(job.Join(" ", found.Name, found.Version)); got != want {
			t.Errorf("%s gives %s, not %s", spec, got, want)
		}
	}
}

var project = map[string]string{
	"environment.yml": "name: dev\ndependencies: [gxx=12]\nvariables: {V: x}",
	"sub/pip.yaml":    "dependencies:\n- python=3.11\n- pip: [-r r.txt, torch==2.4]",
	"list.txt":        "# tools\ncmake 3.28\n",
	"broken.yml":      "a: [",
	"pixi.toml": `[dependencies]
gxx = "12.*"
[target.win-64.dependencies]
vs = "*"
[feature.gpu.dependencies]
cuda-nvcc = { version = "12.4" }
[environments]
gpu = ["gpu"]
[tasks]
first = { cmd = "configure $PWD", cwd = "sub", depends-on = ["build"] }
build = { cmd = ["make", "all"], depends-on = ["first"] }`,
}

func TestCommands(t *testing.T) {
	for _, c := range []struct{ lines, want string }{
		{"conda create -y -n a gxx=12", "[gxx 12?]"},
		{"conda create -y -n a gxx=12; conda activate a", "[gxx 12]"},
		{"conda create -n a gxx=12; conda create -n b gxx=14; activate a", "[gxx 12]"},
		{"conda create -n a gxx=12; conda create -n b; conda activate a; conda activate b", "[gxx 12?]"},
		{"conda create -n a gxx=12; conda activate a; conda deactivate", "[gxx 12?]"},
		{"conda create -n a gxx=12; conda activate a; conda remove gxx", "[gxx 12?]"},
		{"conda create -n <?> gxx=12; conda activate <?>", "[gxx 12?]"},
		{"conda install gxx=12", "[gxx 12?]"},
		{"conda activate; mamba install -c conda-forge --file list.txt gxx=12; conda list", "[cmake 3.28, gxx 12]"},
		{"conda activate; conda install -n other gxx=12", "[gxx 12?]"},
		{"conda activate; conda install --dry-run gxx=12", "[]"},
		{"conda activate; conda install -c nvidia/label/cuda-12.1.0 cuda", "[cuda 12.1.0?]"},
		{"conda env create; conda run -n dev --live-stream make -n $V", "make -n x [gxx 12]; [gxx 12?]"},
		{"micromamba create -n a -f sub/pip.yaml", "pip install -r r.txt torch==2.4? [python 3.11?]; [python 3.11?]"},
		{"conda env update -f broken.yml", "[_?] unread"},
		{"conda config --set a b; conda info; conda clean -a; conda init bash", "[]"},
		{"pixi run -e gpu build", "configure /src/sub [cuda-nvcc 12.4, gxx 12]; make all [cuda-nvcc 12.4, gxx 12]; " +
			"[cuda-nvcc 12.4?, gxx 12?]"},
		{"pixi run cmake -e", "cmake -e [gxx 12]; [gxx 12?]"},
		{"pixi run -e gone build", "[] unread"},
	} {
		t.Run(c.lines, func(t *testing.T) {
			p, s := newSpy(project)
			runLines(p, c.lines)
			s.expect(t, p, c.want)
		})
	}
}

func TestActions(t *testing.T) {
	for _, c := range []struct{ uses, inputs, want string }{
		{"conda-incubator/setup-miniconda@v3", "environment-file:environment.yml|python-version:3.12",
			"[cmake 4, gxx 12, python 3.12]"},
		{"mamba-org/setup-micromamba@v2", "environment-name:a|create-args:-c x\ngxx=13 'python>=3'",
			"[cmake 4, gxx 13, python _]"},
		{"mamba-org/provision-with-micromamba@v15", "extra-specs:ninja 1.11", "[cmake 4, gxx 12, ninja 1.11]"},
		{"s-weigand/setup-conda@v1", "python-version:default", "[cmake 4]"},
		{"prefix-dev/setup-pixi@v0", "activate-environment:gpu", "[cmake 4, cuda-nvcc 12.4, gxx 12]"},
	} {
		p, s := newSpy(project)
		inputs := map[string]job.Value{}
		for input := range strings.SplitSeq(c.inputs, "|") {
			name, value, _ := strings.Cut(input, ":")
			inputs[name] = job.Text(value, nil)
		}
		if !Action(p, c.uses, inputs, nil) || Action(p, "actions/checkout@v4", nil, nil) {
			t.Errorf("%s is not told from other actions", c.uses)
		}
		runLines(p, "conda install cmake=4")
		s.expect(t, p, c.want)
	}
}

func TestFile(t *testing.T) {
	p, s := newSpy(project)
	File(p, "environment.yml", nil)
	s.expect(t, p, "[gxx 12]")
	if pos := p.Tools.Get("gxx").At.Pos; pos.File != "environment.yml" || pos.Line != 2 {
		t.Errorf("the package is at %s", pos)
	}
	for text, want := range map[string]bool{project["environment.yml"]: true, "dependencies: [a]\nscript: b": false} {
		if root, _ := doc.ParseYAML("f", []byte(text)); IsEnvironment(root) != want {
			t.Errorf("%q is not %v", text, want)
		}
	}
}

const compilers = "source: {path: ..}\nrequirements:\n  build:\n  - {{ compiler('cxx') }}\n" +
	"  - {{ compiler('cuda') }}  # [cuda_compiler_version != \"None\"]\n  - vs  # [win or not linux]\n"

var recipeCases = []struct{ name, file, text, config, want string }{
	{
		"one variant",
		"meta.yaml",
		compilers,
		"cxx_compiler_version:\n- 12 # [linux]\n- 9 # [osx]\ncuda_compiler_version: [12.4]",
		"make /src [cuda-nvcc 12.4, gxx 12]; []",
	},
	{"several variants", "meta.yaml", compilers, "cuda_compiler_version: [None, 11.8, 12.4]",
		"make /src [cuda-nvcc 11.8?, gxx]; []"},
	{"no CUDA", "meta.yaml", compilers, "cuda_compiler_version: [None]", "make /src [gxx]; []"},
	{"Jinja", "meta.yaml", "{% set v = environ.get('V', '1') %}\nrequirements:\n  host:\n{% if v == '1' %}\n  - a\n" +
		"{% elif odd %}\n  - b={{ v }}\n{% else %}\n  - c\n{% endif %}\n  - d {{ v|odd }}", "",
		"make /conda-bld/work [b 7?, d _]; []"},
	{"hidden variable", "meta.yaml", "build: {script: echo $V.}", "", "echo ?. []; []"},
	{"listed variable", "meta.yaml", "build: {script: echo $V., script_env: [V]}", "", "echo 7. []; []"},
	{"switched off", "meta.yaml", "requirements:\n  host:\n  - a # [gpu]\n  - b", "gpu: [false]",
		"make /conda-bld/work [b]; []"},
	{"skipped", "meta.yaml", "build:\n  skip: true # [linux]", "", "[]"},
	{"not skipped", "meta.yaml", "build:\n  skip: true # [win]", "", "make /conda-bld/work []; []"},
	{"perhaps skipped", "meta.yaml", "build:\n  skip: true # [py<38]", "", "make /conda-bld/work? []; []"},
	{"newer format", "recipe.yaml", "context: {v: '13'}\nbuild: {script: [ninja]}\nrequirements:\n  build:\n" +
		"  - if: linux\n    then: gxx ${{ v }}\n    else: vs", "", "ninja [gxx 13]; []"},
	{"broken", "meta.yaml", "a: [", "", "[] unread"},
}

func TestRecipes(t *testing.T) {
	for _, c := range recipeCases {
		t.Run(c.name, func(t *testing.T) {
			p, s := newSpy(map[string]string{
				"r/" + c.file: c.text, "r/conda_build_config.yaml": c.config, "r/build.sh": "make $PWD",
			})
			p.Env.Set("V", job.Text("7", nil))
			runLines(p, "conda build -c conda-forge r")
			s.expect(t, p, c.want)
		})
	}
}

func FuzzRecipe(f *testing.F) {
	for _, c := range recipeCases {
		f.Add(c.text, c.config)
	}
	f.Fuzz(func(t *testing.T, text, config string) {
		p, _ := newSpy(map[string]string{"meta.yaml": text, "r/recipe.yaml": text, "conda_build_config.yaml": config})
		runLines(p, "conda build . r")
		if got := tools(p); got != "[]" {
			t.Errorf("the recipe left %s behind", got)
		}
	})
}

func FuzzEnvironment(f *testing.F) {
	for _, text := range project {
		f.Add("install -n a gxx=12", text)
	}
	f.Fuzz(func(t *testing.T, line, text string) {
		p, _ := newSpy(map[string]string{"environment.yml": text, "pixi.toml": text})
		runLines(p, "conda env create -n unused; pixi run build")
		for _, name := range p.Tools.Names() {
			if !p.Tools.Get(name).Assumed {
				t.Errorf("%s is certain, though no environment is active", name)
			}
		}
		runLines(p, "conda "+line)
	})
}
