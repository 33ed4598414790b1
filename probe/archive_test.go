package probe_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/envprobe/envprobe/internal/env/buildlog"
	"github.com/envprobe/envprobe/probe"
	"github.com/envprobe/envprobe/toolchains"
)

func gzipped(text string) string {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	must(io.WriteString(compressor, text))
	must(0, compressor.Close())
	return out.String()
}

// dockerLog splits each line over two entries, as Docker does with a long one.
func dockerLog(text string) (log string) {
	for line := range strings.Lines(text) {
		runes := []rune(line)
		for _, piece := range []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])} {
			log += fmt.Sprintf(`{"log":%s,"stream":"stdout","time":"2025-05-07T20:22:35.29Z"}`+"\n", must(json.Marshal(piece)))
		}
	}
	return log
}

// archivesOf writes "name=content" entries as a zip and as a tar.gz.
func archivesOf(t *testing.T, entries ...string) []string {
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	for _, entry := range entries {
		name, text, _ := strings.Cut(entry, "=")
		must(io.WriteString(must(archive.Create(name)), text))
	}
	must(0, archive.Close())
	base := filepath.Join(t.TempDir(), "logs")
	must(0, os.WriteFile(base+".zip", zipped.Bytes(), 0o600))
	must(0, os.WriteFile(base+".tar.gz", []byte(gzipped(string(tarOf(entries...)))), 0o600))
	return []string{base + ".zip", base + ".tar.gz"}
}

const (
	cuda121      = "Cuda compilation tools, release 12.1, V12.1.105\n"
	cuda124      = "Cuda compilation tools, release 12.4, V12.4.131\n"
	gcc13, gcc14 = "g++ (GCC) 13.2.0\n", "g++ (GCC) 14.2.0\n"
	glibc        = "ldd (GNU libc) 2.34\n"
	tooNew       = "host_config.h:143:2: error: #error -- unsupported GNU version! " +
		"gcc versions later than 12 are not supported!\n"
)

var twoJobs = []string{
	"new/3_Build.txt=" + gcc14 + tooNew, "new/2_Install.txt=" + cuda124, "1_new.txt=" + cuda124 + gcc14 + tooNew,
	"old/2_Install.txt=" + cuda121, "old/3_Build.txt=" + gcc13 + tooNew,
}

func TestTheJobsOfAnArchiveStayApart(t *testing.T) {
	for _, c := range []struct {
		name             string
		entries          []string
		part, want, from string
		isNoted          bool
	}{
		{"two jobs", twoJobs, "", "The jobs: new (CUDA 12.4.131, gcc 14.2.0); old (CUDA 12.1.105, gcc 13.2.0)", "", false},
		{"a job by name", twoJobs, ":old", "cuda=12.1.105; compiler=gcc 13.2.0", "old/3_Build.txt, line 1,", false},
		{"a file by name", twoJobs, "/1_new.txt", "cuda=12.4.131; compiler=gcc 14.2.0", "1_new.txt, line 2,", false},
		{"no such job", twoJobs, ":other", "it holds no other; its jobs are new; old", "", false},
		{"half each", []string{"a.log=" + cuda124, "b.log=" + gcc14}, "", "different environments", "", false},
		{"one title twice", []string{"0_b.txt=" + cuda124, "1_b.txt=" + gcc14}, "", "different environments", "", false},
		{
			"a run in a folder", []string{"run/0_a.txt=" + cuda124, "run/1_b.txt=" + gcc14},
			"", "different environments", "", false,
		},
		{
			"joined on request", []string{"a.log=" + glibc, "b.log=" + gcc13},
			":.", "compiler=gcc 13.2.0; run_glibc=2.34", "b.log", false,
		},
		{
			"one build", []string{"lint.log=" + glibc, "empty.log=", "b.log=" + gcc13},
			"", "compiler=gcc 13.2.0", "b.log", true,
		},
		{
			"equal jobs", []string{"a.log=" + gcc13, "b.log=" + gcc13 + glibc},
			"", "compiler=gcc 13.2.0; run_glibc=2.34", "b.log", true,
		},
		{"steps in order", []string{"j/10_b.txt=" + gcc14, "j/2_a.txt=" + cuda124 + gcc13},
			"", "cuda=12.4.131; compiler=gcc 14.2.0", "j/10_b", false},
		{"one file", []string{"b.log=" + gcc13}, "", "compiler=gcc 13.2.0", "b.log, line 1,", false},
	} {
		for _, archive := range archivesOf(t, c.entries...) {
			s, err := probe.Open(t.Context(), archive+c.part, probe.Options{})
			switch {
			case c.from == "":
				if err == nil || !strings.Contains(err.Error(), c.want) {
					t.Errorf("%s: got %v, want an error with %q", c.name, err, c.want)
				}
			case err != nil:
				t.Errorf("%s: %v", c.name, err)
			case summary(s) != c.want,
				!strings.HasPrefix(s.Facts[toolchains.Compiler].From, c.from),
				(len(s.Notes) > 0) != c.isNoted:
				t.Errorf("%s: got %s from %q, notes %q", c.name, summary(s), s.Facts[toolchains.Compiler].From, s.Notes)
			}
		}
	}
}

func TestExplainGivesEachJobItsOwnFacts(t *testing.T) {
	want := []string{
		"new 1_new.txt:3 CUDA 12.4.131 accepts gcc up to 13, not gcc 14.2.0",
		"old old/3_Build.txt:2 CUDA 12.1.105 accepts gcc up to 12, not gcc 13.2.0",
	}
	for _, archive := range archivesOf(t, twoJobs...) {
		file := must(os.Open(archive))
		var got []string
		for _, c := range must(buildlog.Explain(archive, file, toolchains.Builtin())) {
			got = append(got, fmt.Sprintf("%s %s:%d %s", c.Job, c.Member, c.Line, c.Message))
		}
		must(0, file.Close())
		if !slices.Equal(got, want) {
			t.Errorf("%s: %q", archive, got)
		}
	}
}

func TestAZipOfOneSnapshotOrImageIsThat(t *testing.T) {
	for entry, want := range map[string]string{
		`s.json={"schema": 1, "kind": "log", "facts": {"os": {"state": "present", "value": "debian 12"}}}`: "debian 12",
		"root.tar=" + string(tarOf("etc/os-release=ID=debian\nVERSION_ID=11")):                             "debian 11",
	} {
		s := must(probe.Open(t.Context(), archivesOf(t, entry)[0], probe.Options{}))
		if got := s.Facts[toolchains.OS].Value; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestExplainHidesASecretThatItsExcerptCuts(t *testing.T) {
	for padding := 60; padding < 220; padding += 7 {
		filler := strings.Repeat(".", padding)
		secret := strings.Repeat("z", 20)
		log := "nvcc -DKEY=" + secret + " " + filler + strings.TrimSpace(
			tooNew,
		) + filler + " https://me:" + secret + "@example.org/"
		causes := must(buildlog.Explain("log", strings.NewReader(log), toolchains.Builtin()))
		if len(causes) != 1 || strings.Contains(causes[0].Text, "z") {
			t.Fatalf("%+v", causes)
		}
	}
}
