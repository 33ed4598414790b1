package snapshot_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/envprobe/envprobe/probe/snapshot"
	"github.com/envprobe/envprobe/toolchains"
)

func released(t *testing.T) *snapshot.Snapshot {
	t.Helper()
	const file = "../../fixtures/released/schema-1/snapshot.json"
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	s, err := snapshot.Parse(file, source)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAReleasedSnapshotKeepsItsFingerprints(t *testing.T) {
	for scope, want := range map[snapshot.Scope]string{
		snapshot.Build: "v1-0e1bb9f69f49527e",
		snapshot.Run:   "v1-3d17d481730d994b",
		snapshot.All:   "v1-fb79d4db05169fdb",
	} {
		if got, _, err := released(t).Fingerprint(scope); got != want {
			t.Errorf("%s: got %s, %v; want %s", scope, got, err, want)
		}
	}
}

func TestOnlyALogOrAnImageHasAFingerprintDespiteAnUnseenFact(t *testing.T) {
	s := released(t)
	s.Facts[toolchains.Glibc] = snapshot.Unseen("it hangs")
	if _, _, err := s.Fingerprint(snapshot.Build); err == nil || !strings.Contains(err.Error(), "it hangs") {
		t.Errorf("a machine gives %v", err)
	}
	s.Kind = snapshot.Log
	if _, lacks, err := s.Fingerprint(snapshot.Build); err != nil || !slices.Contains(lacks, toolchains.Glibc) {
		t.Errorf("a log gives %v, %v", lacks, err)
	}
}

func TestParseNamesTheCauseOfBadInput(t *testing.T) {
	for source, want := range map[string]string{
		`{"schema": 2, "facts": {}}`:                          "schema 2 is newer",
		`{"schema": 1, "kind": "vm", "facts": {}}`:            `the kind "vm"`,
		`{"schema": 1, "facts": {"cuda": {"state": "gone"}}}`: `the state "gone" of cuda`,
	} {
		if _, err := snapshot.Parse("s.json", []byte(source)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q in it", source, err, want)
		}
	}
}

func TestTargetsThatOnlyTorchReadsAreAssumed(t *testing.T) {
	arch := snapshot.Found("8.0", "")
	if got := machineWith("arch", arch).Cell().Get("arch").Basis; got != toolchains.Probed {
		t.Errorf("targets for any build are %v", got)
	}
	arch.Details = map[string]string{"only_for": "PyTorch"}
	if got := machineWith("arch", arch).Cell().Get("arch").Basis; got != toolchains.Assumed {
		t.Errorf("PyTorch's targets are %v", got)
	}
}

func TestABrokenVariableFailsOnlyWhereCMakeWouldStop(t *testing.T) {
	for key, want := range map[toolchains.Key]toolchains.Verdict{
		"variable.CXX": toolchains.Fail, "variable.CC": toolchains.Warn, "variable.CUDAHOSTCXX": toolchains.Warn,
	} {
		if got := machineWith(key, snapshot.Missing("")).Cell().Get(key).Objection.Severity; got != want {
			t.Errorf("%s gives %v, want %v", key, got, want)
		}
	}
}
