// Package image opens a root directory, an image archive or an image in a
// registry as a machine on which nothing may be run. Layers stream by, and are never unpacked.
package image

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"slices"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/envprobe/envprobe/internal/base/unpack"
	"github.com/envprobe/envprobe/internal/env/machine"
)

const defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

func newMachine(root fs.FS, config *v1.ConfigFile) (*machine.Machine, error) {
	m := &machine.Machine{Root: root, Env: machine.Environ(config.Config.Env), Dir: "/", OS: "linux", CPU: config.Architecture}
	if config.OS == "windows" {
		return nil, errors.New("a Windows image, which envprobe cannot read")
	}
	if m.Env["PATH"] == "" {
		m.Env["PATH"] = defaultPath
	}
	return m, nil
}

// Directory opens a root file system, or an OCI layout.
func Directory(dir, platform string) (*machine.Machine, error) {
	root := os.DirFS(dir)
	if _, err := fs.Stat(root, "oci-layout"); err == nil {
		return fromLayout(func(file string) (io.ReadCloser, error) { return root.Open(file) }, platform)
	}
	return fromRoot(root)
}

func fromRoot(root fs.FS) (*machine.Machine, error) {
	if !slices.ContainsFunc([]string{"etc", "usr", "bin", "lib"}, func(top string) bool { _, err := fs.Lstat(root, top); return err == nil }) {
		return nil, fmt.Errorf("%w: it has no etc, usr, bin or lib", ErrNoImage)
	}
	return newMachine(root, &v1.ConfigFile{})
}

// Pull reads an image from its registry, with the user's Docker credentials.
func Pull(ctx context.Context, reference, platform string) (*machine.Machine, error) {
	parsed, err := name.ParseReference(reference)
	if err != nil {
		return nil, err
	}
	if _, err := parsePlatform(platform); err != nil {
		return nil, err
	}
	image, err := fetch(ctx, parsed, platform)
	if refusal, ok := errors.AsType[*transport.Error](err); ok {
		switch refusal.StatusCode {
		case http.StatusUnauthorized, http.StatusForbidden:
			return nil, fmt.Errorf("the registry refused the login, or hides that there is no such repository (%d %s); try docker login", refusal.StatusCode, http.StatusText(refusal.StatusCode))
		case http.StatusNotFound:
			return nil, fmt.Errorf("the registry has no such image: unknown tag or repository (%w)", err)
		}
	}
	if err != nil {
		return nil, err
	}
	config, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	layers, err := image.Layers()
	if err != nil {
		return nil, err
	}
	var openers []opener
	for _, layer := range layers {
		openers = append(openers, layer.Compressed)
	}
	return fromLayers(config, openers, platform)
}

const deepestIndex = 4

var errTooDeep = errors.New("its indexes nest too deeply")

// fetch follows indexes itself, because the library takes two spellings of one platform for two platforms.
func fetch(ctx context.Context, reference name.Reference, platform string) (v1.Image, error) {
	puller, err := remote.NewPuller(remote.WithAuthFromKeychain(authn.DefaultKeychain))
	if err != nil {
		return nil, err
	}
	for range deepestIndex {
		found, err := puller.Get(ctx, reference)
		if err != nil {
			return nil, err
		}
		if !found.MediaType.IsIndex() {
			return found.Image()
		}
		listed, err := v1.ParseIndexManifest(bytes.NewReader(found.Manifest))
		if err != nil {
			return nil, err
		}
		chosen, err := choose(listed.Manifests, platform)
		if err != nil {
			return nil, err
		}
		reference = reference.Context().Digest(chosen.Digest.String())
	}
	return nil, errTooDeep
}

type opener = func() (io.ReadCloser, error)

func fromLayers(config *v1.ConfigFile, layers []opener, platform string) (*machine.Machine, error) {
	if wanted, err := parsePlatform(platform); err != nil {
		return nil, err
	} else if platform != "" && config.Architecture != "" && architecture(wanted.Architecture) != architecture(config.Architecture) {
		return nil, fmt.Errorf("the image is for %s/%s, not %s", config.OS, config.Architecture, platform)
	}
	x := &index{root: newFolder("")}
	for i, open := range layers {
		if err := addLayer(x, open); err != nil {
			return nil, fmt.Errorf("layer %d: %w", i+1, described(err))
		}
	}
	return newMachine(tree{x.root}, config)
}

func addLayer(x *index, open opener) error {
	blob, err := open()
	if err != nil {
		return err
	}
	defer blob.Close()
	stream, err := unpack.Reader(blob)
	if err != nil {
		return err
	}
	defer stream.Close()
	return x.add(stream)
}

func described(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the archive is truncated (%w)", err)
	}
	return err
}
