package image

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/envprobe/envprobe/internal/env/machine"
)

// Pull reads an image from its registry, with the user's Docker credentials.
func Pull(ctx context.Context, reference string, options Options) (*machine.Machine, error) {
	parsed, err := name.ParseReference(reference)
	if err != nil {
		return nil, err
	}
	if _, err := parsePlatform(options.Platform); err != nil {
		return nil, err
	}
	image, err := fetch(ctx, parsed, options.Platform)
	if refusal, ok := errors.AsType[*transport.Error](err); ok {
		switch refusal.StatusCode {
		case http.StatusUnauthorized, http.StatusForbidden:
			return nil, fmt.Errorf("the registry refused the login, or hides that there is no such repository "+
				"(%d %s); try docker login", refusal.StatusCode, http.StatusText(refusal.StatusCode))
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
	return fromLayers(config, openers, options)
}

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
