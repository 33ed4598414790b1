package probe_test

import (
	"archive/tar"
	"bytes"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/envprobe/envprobe/probe"
	"github.com/envprobe/envprobe/toolchains"
)

// indexForms returns an index as a layout, an archive and a reference.
// Its first image is Debian 10, its second 11, and so on.
func indexForms(t *testing.T, platforms ...string) []string {
	var index v1.ImageIndex = empty.Index
	for i, text := range platforms {
		platform := must(v1.ParsePlatform(text))
		image := imageOf(nil, tarOf("etc/os-release=ID=debian\nVERSION_ID=1"+string(rune('0'+i))))
		config := must(image.ConfigFile())
		config.Architecture = platform.Architecture
		image = must(mutate.ConfigFile(image, config))
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	dir, archive := t.TempDir(), filepath.Join(t.TempDir(), "oci.tar")
	must(layout.Write(dir, index))
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	must(0, writer.AddFS(os.DirFS(dir)))
	must(0, writer.Close())
	must(0, os.WriteFile(archive, packed.Bytes(), 0o600))
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	reference := strings.TrimPrefix(server.URL, "http://") + "/build:1"
	must(0, remote.WriteIndex(must(name.ParseReference(reference)), index))
	return []string{dir, archive, "docker://" + reference}
}

func TestEverySpellingOfAPlatformFindsItsImage(t *testing.T) {
	want := map[string]string{
		"linux/amd64/v3": "debian 10", "linux/amd64": "debian 11", "linux/amd64/v1": "debian 11", "linux/x86_64": "debian 11",
		"linux/arm64": "debian 12", "linux/arm64/v8": "debian 12", "linux/aarch64": "debian 12", "arm64": "debian 12",
		"linux/arm": "debian 13",
	}
	for _, held := range [][]string{
		{"linux/amd64/v3", "linux/amd64", "linux/arm64", "linux/arm/v6"},
		{"linux/amd64/v3", "linux/amd64/v1", "linux/arm64/v8", "linux/arm/v6"},
		{"linux/amd64/v3", "linux/x86_64", "linux/aarch64", "linux/arm/v6"},
	} {
		for _, form := range indexForms(t, held...) {
			for platform, system := range want {
				if s, err := probe.Open(t.Context(), form, probe.Options{Platform: platform}); err != nil {
					t.Errorf("%s of %s: %v", platform, held, err)
				} else if got := s.Facts[toolchains.OS].Value; got != system {
					t.Errorf("%s of %s is %s, want %s", platform, held, got, system)
				}
			}
			for _, platform := range []string{"linux/arm/v7", "linux/s390x", "windows/amd64"} {
				_, err := probe.Open(t.Context(), form, probe.Options{Platform: platform})
				if err == nil || !strings.Contains(err.Error(), held[2]) {
					t.Errorf("%s of %s gives %v, and not the choices", platform, held, err)
				}
			}
		}
	}
}
