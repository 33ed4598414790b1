package image

import (
	"encoding/json"
	"fmt"
	"io"
	"path"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/envprobe/envprobe/internal/env/machine"
)

// files opens a part of an archive or of a layout by its name.
type files func(name string) (io.ReadCloser, error)

func decode[T any](open files, name string) (*T, error) {
	file, err := open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var value T
	if err := json.NewDecoder(io.LimitReader(file, 16<<20)).Decode(&value); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &value, nil
}

func fromFiles(open files, configName string, layerNames []string, options Options) (*machine.Machine, error) {
	config, err := decode[v1.ConfigFile](open, configName)
	if err != nil {
		return nil, err
	}
	var layers []opener
	for _, name := range layerNames {
		layers = append(layers, func() (io.ReadCloser, error) { return open(name) })
	}
	return fromLayers(config, layers, options)
}

func fromSaved(open files, options Options) (*machine.Machine, error) {
	images, err := decode[tarball.Manifest](open, "manifest.json")
	if err != nil {
		return nil, err
	}
	if len(*images) != 1 {
		return nil, fmt.Errorf("the archive holds %d images; save one", len(*images))
	}
	return fromFiles(open, (*images)[0].Config, (*images)[0].Layers, options)
}

func blob(d v1.Descriptor) string { return path.Join("blobs", d.Digest.Algorithm, d.Digest.Hex) }

func fromLayout(open files, options Options) (*machine.Machine, error) {
	name := "index.json"
	for range deepestIndex {
		listed, err := decode[v1.IndexManifest](open, name)
		if err != nil {
			return nil, err
		}
		chosen, err := choose(listed.Manifests, options.Platform)
		if err != nil {
			return nil, err
		}
		name = blob(chosen)
		if chosen.MediaType.IsIndex() {
			continue
		}
		manifest, err := decode[v1.Manifest](open, name)
		if err != nil {
			return nil, err
		}
		var layers []string
		for _, layer := range manifest.Layers {
			layers = append(layers, blob(layer))
		}
		return fromFiles(open, blob(manifest.Config), layers, options)
	}
	return nil, errTooDeep
}
