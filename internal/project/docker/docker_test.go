package docker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/envprobe/envprobe/internal/project/job"
	"github.com/envprobe/envprobe/internal/project/job/jobtest"
)

// spy writes down each container and command. A command "show WORDS" also shows what it sees:
// $NAME a variable, @PATH a file, "cpu", and "tools" whether they are in doubt. A guess ends in "?".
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

func (s *spy) Container(image job.Value, at *job.Link) job.Process {
	s.seen = append(s.seen, "from "+shown(image))
	return s.Recorder.Container(image, at)
}

func (s *spy) Script(p job.Process, script job.Script, at *job.Link) job.Outcome {
	return s.see(p, script.Parts[0].Text, at)
}

func (s *spy) Exec(c job.Command) job.Outcome {
	return s.see(c.Process, job.Join(" ", c.Args...).Text, c.At)
}

func (s *spy) see(p job.Process, text string, at *job.Link) job.Outcome {
	words := strings.Fields(text)
	for i, word := range words {
		switch {
		case words[0] != "show":
		case word[0] == '$':
			words[i] = cmp.Or(shown(p.Env.Get(word[1:])), "-")
		case word[0] == '@':
			content, _ := p.ReadFile(job.Text(word[1:], nil))
			words[i] = shown(content)
		case word == "cpu":
			words[i] = shown(p.CPU)
		case word == "tools":
			words[i] = fmt.Sprint("doubted=", p.Tools.Doubted() != nil)
		}
	}
	if text == "mystery" {
		p.CannotRead(at)
	}
	s.seen = append(s.seen, shown(job.Text(strings.Join(words, " "), nil).Assuming(p.Reach() != job.Yes)))
	return job.Done(at)
}

func newSpy(files map[string]string) (job.Process, *spy) {
	all := map[string]string{"a.txt": "A", "sub/b.txt": "B", "other/c.txt": "C", "vars": "# x\nE=file\n"}
	for name, text := range files {
		all[name] = text
	}
	p, recorder := jobtest.New(all)
	s := &spy{Recorder: recorder}
	p.Effects = s
	p.Env.Set("OUTER", job.Text("host", nil))
	return p, s
}

func (s *spy) expect(t *testing.T, p job.Process, want string) {
	t.Helper()
	for range p.Unread {
		s.seen = append(s.seen, "unread")
	}
	if got := strings.Join(s.seen, "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if p.Tools.Doubted() != nil {
		t.Error("the host's tools are in doubt")
	}
}

func runLines(p job.Process, lines string) {
	for line := range strings.SplitSeq(lines, "; ") {
		Command(job.Command{Process: p, Args: jobtest.Words(strings.ReplaceAll(line, "<?>", job.Hole)), At: &job.Link{}})
	}
}

var dockerfileCases = []struct{ name, options, text, want string }{
	{"default argument", "", "ARG V=1\nFROM i:$V\nRUN show $V\nARG V\nRUN show $V", "from i:1; show -; show 1"},
	{"given argument", "--build-arg V=2 --build-arg OUTER --build-arg W=3",
		"ARG V=1\nARG I=i:${V}\nFROM $I\nARG OUTER\nRUN show $OUTER $W", "from i:2; show host -"},
	{"unknown argument", "--build-arg V=<?>", "ARG V=1\nFROM i:${V:-3}", "from i:_"},
	{"missing argument", "", "ARG I\nFROM $I", "from _"},
	{"unknown options", "<?>", "ARG V=1\nFROM i:$V\nRUN make", "from i:1?; make?"},
	{"variables", "", "FROM i\nENV A=1 B=\"x y\"\nENV A=2 C=$A\nENV D $A '$B'\nRUN show $A $B $C $D",
		"from i; show 2 x y 1 2 $B"},
	{"operations", "", "ARG V=12.4.1\nFROM ${V%.*}/${V%%.*}/${V##*.}/${V//./-}/${V:+a}${W:-b}${W:+c}/${V#[0-9]?}",
		"from 12.4/12/1/12-4-1/ab/_"},
	{"argument after variable", "", "FROM i\nENV A=1\nARG A=2\nRUN show $A", "from i; show 2?"},
	{"needed stages", "", "FROM a AS x\nFROM b AS y\nFROM c AS z\nFROM x\nCOPY --from=2 /o /o", "from a; from c"},
	{"target", "--target Y", "FROM a AS y\nFROM b", "from a"},
	{"missing target", "--target z", "FROM a", "unread"},
	{"cycle", "", "FROM a AS x\nCOPY --from=y /o /o\nFROM b AS y\nCOPY --from=x /o /o", "from b; from a"},
	{"siblings", "", "FROM a AS x\nARG A=1\nFROM x AS y\nRUN mystery\nFROM x\nCOPY --from=y /o /o\nRUN show $A tools",
		"from a; mystery; show 1 doubted=false; unread"},
	{"copied toolkit", "", "FROM a\nCOPY --from=k /usr/local/cuda /usr/local/cuda\nRUN show tools",
		"from a; show doubted=true; unread"},
	{"sources under opt", "", "FROM a\nCOPY . /opt/x\nRUN show tools @/opt/x/a.txt", "from a; show doubted=false A"},
	{"merged folders", "", "FROM a\nWORKDIR /w\nCOPY sub .\nCOPY other .\nCOPY *.txt /tmp\n" +
		"RUN show @b.txt @c.txt @a.txt @/tmp/a.txt", "from a; show B C _ A"},
	{"replaced file", "", "FROM a\nCOPY sub/b.txt /w/a.txt\nRUN show @/w/a.txt\nCOPY . /w\nRUN show @/w/a.txt",
		"from a; show B; show A"},
	{"files of a stage", "", "FROM a AS x\nCOPY . /s\nFROM b\nCOPY --from=x /s/sub /t\nRUN show @/t/b.txt",
		"from b; from a; show B"},
	{"bind mount", "", "FROM a\nRUN --mount=type=bind,src=sub,target=/m show @/m/b.txt\nRUN show @/m/b.txt",
		"from a; show B; show _"},
	{"here-documents", "", "FROM a\nARG V=1\nCOPY <<E /f\n'$V'\nE\nRUN <<-E\n\tshow @/f\n\tE\nRUN cat <<E\nx\nE\nRUN y",
		"from a; show '1'; cat <<E x E; y"},
	{"escape", "", "# escape=`\nFROM a\nENV A=c:\\x `\n# note\n\n B=2\nRUN show $A $B", `from a; show c:\x 2`},
	{"forms", "", "FROM a\nRUN [\"make\", \"x\"]\nSHELL [\"conda\", \"run\", \"sh\", \"-c\"]\nRUN y",
		"from a; make x; conda run sh -c y"},
	{"platforms", "--platform linux/arm64,linux/amd64", "FROM a\nARG TARGETARCH\nRUN show cpu $TARGETARCH",
		"from a; show aarch64 arm64; from a; show x86_64 amd64?"},
	{"build platform", "--platform=linux/arm64", "FROM --platform=$BUILDPLATFORM a\nRUN show cpu", "from a; show x86_64"},
	{"no FROM", "", "RUN x", "unread"},
	{"open here-document", "", "FROM a\nRUN <<E\nx", "unread"},
}

func TestDockerfiles(t *testing.T) {
	for _, c := range dockerfileCases {
		t.Run(c.name, func(t *testing.T) {
			p, s := newSpy(map[string]string{"Dockerfile": c.text})
			runLines(p, "docker buildx build "+c.options+" .")
			s.expect(t, p, c.want)
		})
	}
}

func TestCommands(t *testing.T) {
	files := map[string]string{
		"Dockerfile":       "FROM base\nARG A=1\nENV E=2\nENTRYPOINT [\"show\"]\nCMD [\"$A\", \"$E\"]",
		"Dockerfile.entry": "FROM a AS x\nCMD [\"old\"]\nFROM x\nENTRYPOINT [\"new\"]",
		"sub/Dockerfile":   "FROM mine\nCOPY . /s\nRUN show $E @/s/b.txt",
		"compose.yaml": "services:\n  dev:\n    image: i:${TAG:-7}\n    volumes: [./sub:/w]\n    working_dir: /w\n" +
			"    environment: {E: $OUTER}\n    command: show $$E @b.txt\n  app: {build: {context: ., args: [A=5]}}",
	}
	for _, c := range []struct{ lines, want string }{
		{"docker run --rm --gpus all -itv /src:/w -w /w -e A=1 -e OUTER --env-file vars i show $A $OUTER $E @a.txt",
			"from i; show 1 host file A"},
		{"podman run --mount type=bind,src=/src/sub,dst=/w --platform linux/arm64 i show @/w/b.txt $OUTER cpu",
			"from i; show B - aarch64"},
		{"docker run --entrypoint make i -j", "from i; make -j"},
		{"docker run <?> a/b:1 make", "from a/b:1; make?"},
		{"docker run <?> ci/build.sh", "from _; ci/build.sh?"},
		{"docker run -e <?> i show $A", "from i; show ?"},
		{"docker run i mystery", "from i; mystery; unread"},
		{"docker run -v /usr/local/cuda:/usr/local/cuda i show tools", "from i; show doubted=true; unread"},
		{"docker run -d --name c -e A=1 i; docker cp sub c:/w; docker exec -w /w c show $A @b.txt", "from i; show 1 B"},
		{"docker exec c make", "unread"},
		{"docker build -t mine .; docker run mine:latest", "from base; show - 2"},
		{"docker build -t x .; docker tag x mine; buildah bud sub", "from base; show 2 B"},
		{"/kaniko/executor --context dir:///src/sub --dockerfile sub/Dockerfile --no-push", "from mine; show - B"},
		{"/kaniko/executor --context sub", "from base"},
		{"docker run -v <?> i show tools", "from i; show doubted=true; unread"},
		{"docker run -v <?>/cache:/cache i show tools", "from i; show doubted=false"},
		{"docker build -t x -f Dockerfile.entry .; docker run x", "from a; new"},
		{"docker build -f gone .", "unread"},
		{"apptainer exec --nv docker://i show $OUTER @a.txt", "from i; show host A"},
		{"docker pull i; docker login -u x; docker buildx create --use b; docker push i", ""},
		{"docker compose run --rm dev", "from i:7; show host B"},
		{"docker-compose build app", "from base"},
	} {
		t.Run(c.lines, func(t *testing.T) {
			p, s := newSpy(files)
			runLines(p, c.lines)
			s.expect(t, p, c.want)
		})
	}
}

func TestWrittenFilesAreSeenThroughVolumes(t *testing.T) {
	p, s := newSpy(nil)
	p.WriteFile(job.Text("a.txt", nil), job.Text("new", nil), false)
	runLines(p, "docker run -v /src:/w i show @/w/a.txt")
	s.expect(t, p, "from i; show new")
}

func TestIgnoredFilesAreNotCopied(t *testing.T) {
	for ignored, want := range map[string]string{
		"# a.txt\n/sub/":  "A _ C",
		"*\n!sub\n!a.txt": "A B _",
		"**/*.txt\n!*/c*": "_ _ C",
		"build\n.":        "A B C",
	} {
		p, s := newSpy(map[string]string{
			".dockerignore": ignored, "Dockerfile": "FROM i\nWORKDIR /w\nCOPY . .\nRUN show @a.txt @sub/b.txt @other/c.txt",
		})
		runLines(p, "docker build .; docker run -v /src:/w i show @/w/a.txt")
		s.expect(t, p, "from i; show "+want+"; from i; show A")
	}
}

func TestFilesThatDoubleEndAtTheLimit(t *testing.T) {
	text := "FROM i\nCOPY <<E /f\nE\n"
	for stage := range 35 {
		text += fmt.Sprintf("FROM i\nCOPY --from=%d /. /a/\nCOPY --from=%[1]d /. /b/\n", stage)
	}
	p, _ := newSpy(map[string]string{"Dockerfile": text})
	runLines(p, "docker build .")
	if p.Spend() {
		t.Error("the limit was not reached")
	}
}

func TestActions(t *testing.T) {
	files := map[string]string{"sub/Dockerfile": "ARG V=1\nFROM i:$V\nCOPY . /s\nRUN show @/s/b.txt"}
	for _, c := range []struct{ uses, inputs, want string }{
		{"docker/build-push-action@v6", "context:sub|build-args:W=1\nV=2", "from i:2; show B"},
		{"docker/build-push-action@v6", "file:sub/Dockerfile|build-args:" + job.Hole, "from i:1?; show _"},
		{"docker/build-push-action@v6", "context:{{defaultContext}}:sub", "from i:1; show B"},
		{"redhat-actions/buildah-build@v2", "containerfiles:sub/Dockerfile|context:sub", "from i:1; show B"},
		{"addnab/docker-run-action@v3", "image:i|options:-v /src:/w|run:a\nb", "from i; sh -c a b"},
		{"docker://i:3", `args:show "@a.txt"`, "from i:3; show A"},
	} {
		p, s := newSpy(files)
		inputs := map[string]job.Value{}
		for input := range strings.SplitSeq(c.inputs, "|") {
			name, value, _ := strings.Cut(input, ":")
			inputs[name] = job.Text(value, nil)
		}
		if !Action(p, c.uses, inputs, nil) || Action(p, "actions/checkout@v4", nil, nil) {
			t.Errorf("%s is not told from other actions", c.uses)
		}
		s.expect(t, p, c.want)
	}
}

func TestFileFindsItsContext(t *testing.T) {
	for _, source := range []string{"b.txt", "sub/b.txt"} {
		p, s := newSpy(map[string]string{"sub/Dockerfile": "FROM a\nCOPY " + source + " /f\nENV E=1\nRUN show @/f"})
		File(p, "sub/Dockerfile", nil)
		s.expect(t, p, "from a; show B")
		if got := p.Main.Env.Get("E"); got.Text != "1" || got.At.Pos.Line != 3 {
			t.Errorf("the last stage has %+v", got)
		}
	}
}

func TestLineBreaksChangeNoCommand(t *testing.T) {
	for text, want := range map[string]string{
		"a \\\n# c\n && b": "a \\\n\\\n && b",
		"a 'x \\\ny' b":    "a 'x y' \\\nb",
		"a # c \\\n b":     "a # c  b",
		"a &\\\n& b":       "a && \\\nb",
	} {
		file, err := parse("f", []byte("FROM a\nRUN "+text))
		if err != nil || file.stages[0][1].shellText() != want {
			t.Errorf("%q gives %+v, %v", text, file, err)
		}
	}
}

func TestIsDockerfile(t *testing.T) {
	yes := []string{"Dockerfile:", "a/Containerfile:", "x.Dockerfile:", "Dockerfile.gpu:", "f:# c\nFROM a", "f:ARG A=1"}
	for _, file := range append(slices.Clone(yes), "f:", "f:FROM = 1", "dockerfile.yml:", "f:from x import y") {
		name, text, _ := strings.Cut(file, ":")
		if got := IsDockerfile(name, []byte(text)); got != slices.Contains(yes, file) {
			t.Errorf("%q gives %v", file, got)
		}
	}
}

func FuzzDockerfile(f *testing.F) {
	for _, c := range dockerfileCases {
		f.Add("build "+c.options+" .", c.text)
	}
	f.Add("compose -f Dockerfile run -v a:b x", "services: {x: {build: ., volumes: [a], command: $A}}")
	f.Fuzz(func(t *testing.T, line, text string) {
		p, _ := newSpy(map[string]string{"Dockerfile": text})
		runLines(p, "docker "+line)
		if p.Tools.Doubted() != nil {
			t.Error("the host's tools are in doubt")
		}
	})
}
