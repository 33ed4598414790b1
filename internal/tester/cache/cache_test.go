//go:build unix

package cache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// installsClang stands in for micromamba, whose fourth argument is the folder to fill.
const installsClang = `mkdir -p "$4/conda-meta" && touch "$4/conda-meta/clangxx-19.1.7-h0_0.json"`

var clang19 = Request{Kind: Clang, Version: "19"}

func useInstaller(t *testing.T, script string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "micromamba")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("ENVPROBE_MICROMAMBA", path)
}

func TestAToolchainIsInstalledOnceAndListed(t *testing.T) {
	c := Cache{t.TempDir()}
	for _, script := range []string{installsClang, "exit 1"} {
		useInstaller(t, script)
		if err := c.Install(t.Context(), clang19, func() {}); err != nil {
			t.Fatalf("%s: %v", script, err)
		}
	}
	want := []Toolchain{{Kind: Clang, Version: "19.1.7", Dir: filepath.Join(c.Dir, "toolchains", "clang-19")}}
	if got := c.List(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAFailedInstallSaysWhyAndLeavesNothing(t *testing.T) {
	for script, want := range map[string]string{
		"echo Could not solve; exit 1":                      ErrUnavailable.Error(),
		"echo Could not solve; echo Download error; exit 1": "micromamba failed: Download error",
		installsClang + "; exit 3":                          "micromamba failed: exit status 3",
		"exit 0":                                            "micromamba succeeded but installed nothing",
	} {
		c := Cache{t.TempDir()}
		useInstaller(t, script)
		if err := c.Install(t.Context(), clang19, func() {}); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
		if left, _ := os.ReadDir(filepath.Join(c.Dir, "toolchains")); len(left) > 0 {
			t.Errorf("%s: left %v", script, left)
		}
	}
}

func TestClearRemovesOnlyWhatIsOurs(t *testing.T) {
	c := Cache{t.TempDir()}
	useInstaller(t, installsClang)
	usersOwn := filepath.Join(c.Dir, "toolchains", "clang-19")
	logs, err := c.NewRunDir()
	err = errors.Join(err, os.MkdirAll(usersOwn, 0o777), c.Install(t.Context(), clang19, func() {}))
	if err != nil || len(c.List()) != 1 {
		t.Fatalf("installed %v: %v", c.List(), err)
	}
	if err := c.Clear(t.Context(), func() {}); err != nil {
		t.Fatal(err)
	}
	if len(c.List()) > 0 || exists(logs) || !exists(usersOwn) {
		t.Errorf("left %v; the logs exist: %t; the user's folder exists: %t", c.List(), exists(logs), exists(usersOwn))
	}
}

func TestClearWaitsForARun(t *testing.T) {
	c := Cache{t.TempDir()}
	release := c.Hold(t.Context(), func() {})
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	if err := c.Clear(ctx, giveUp); !errors.Is(err, context.Canceled) {
		t.Errorf("clearing a cache that is in use gives %v", err)
	}
	release()
	if err := c.Clear(t.Context(), func() { t.Error("it waits for a run that has ended") }); err != nil {
		t.Error(err)
	}
}
