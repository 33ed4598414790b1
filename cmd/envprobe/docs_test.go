package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/shlex"
	"github.com/spf13/cobra"

	"github.com/envprobe/envprobe/internal/dev/testenv"
	"github.com/envprobe/envprobe/matrix"
)

func pages(t *testing.T) map[string]string {
	t.Chdir(testenv.Root())
	paths, _ := filepath.Glob("docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, "README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

// A console block holds one command, and all that it prints on stdout.
func TestDocsShowRealOutput(t *testing.T) {
	block := regexp.MustCompile("(?s)```console\n\\$ (?:envprobe|go run ./cmd/envprobe) ([^\n]*)\n.*?```")
	for path, text := range pages(t) {
		current := block.ReplaceAllStringFunc(text, func(shown string) string {
			line := block.FindStringSubmatch(shown)[1]
			args, _ := shlex.Split(line)
			var out bytes.Buffer
			root := rootCommand()
			root.SetArgs(args)
			root.SetOut(&out)
			root.SetErr(&bytes.Buffer{})
			if err := root.Execute(); out.Len() == 0 {
				t.Errorf("%s: %s printed nothing: %v", path, line, err)
			}
			return shown[:strings.Index(shown, line)+len(line)+1] + out.String() + "```"
		})
		if os.Getenv("ENVPROBE_TEST_UPDATE") != "" {
			if err := os.WriteFile(path, []byte(current), 0o666); err != nil {
				t.Fatal(err)
			}
		} else if diff := cmp.Diff(text, current); diff != "" {
			t.Errorf("%s is stale; run task docs:\n%s", path, diff)
		}
	}
}

func TestDocsHoldValidTOMLAndLinks(t *testing.T) {
	for path, text := range pages(t) {
		for _, match := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(text, -1) {
			file := filepath.Join(t.TempDir(), "example.toml")
			err := os.WriteFile(file, []byte(match[1]), 0o666)
			if strings.Contains(match[1], "[matrix]") && err == nil {
				_, err = matrix.Read(t.Context(), file, matrix.Options{})
			} else if err == nil {
				_, err = matrix.Parse(t.Context(), "cells.json", []byte(`[{"std": 17}]`), matrix.Options{Config: file})
			}
			if err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
		for _, match := range regexp.MustCompile(`\]\(([^):#]+)[#)]`).FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	root := rootCommand()
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
	}
}
