package image

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// architectures gives OCI's name for those that uname and the distributions use.
var architectures = map[string]string{
	"x86_64":  "amd64",
	"x86-64":  "amd64",
	"aarch64": "arm64",
	"i386":    "386",
	"i686":    "386",
	"armhf":   "arm",
	"ppc64el": "ppc64le",
}

// baseVariants are what an architecture with no variant means.
var baseVariants = map[string]string{"amd64": "v1", "arm64": "v8", "arm": "v7"}

func architecture(name string) string {
	name = strings.ToLower(name)
	return cmp.Or(architectures[name], name)
}

// normalised gives equal platforms one spelling.
func normalised(p v1.Platform) v1.Platform {
	p.OS, p.Architecture = strings.ToLower(p.OS), architecture(p.Architecture)
	p.Variant = strings.TrimSuffix(strings.ToLower(p.Variant), ".0")
	if p.Variant == "" {
		p.Variant = baseVariants[p.Architecture]
	} else if p.Variant[0] >= '0' && p.Variant[0] <= '9' {
		p.Variant = "v" + p.Variant
	}
	return p
}

func parsePlatform(platform string) (*v1.Platform, error) {
	if platform == "" || platform == "linux" {
		platform = runtime.GOARCH
	}
	if !strings.Contains(platform, "/") {
		platform = "linux/" + platform
	}
	return v1.ParsePlatform(platform)
}

// choose picks an index's entry for a platform.
// With no variant asked for, the base one is preferred and any other will do.
func choose(manifests []v1.Descriptor, platform string) (v1.Descriptor, error) {
	given, err := parsePlatform(platform)
	if err != nil {
		return v1.Descriptor{}, err
	}
	exact, loose := normalised(*given), normalised(*given)
	if given.Variant == "" {
		loose.Variant = ""
	}
	for _, wanted := range []v1.Platform{exact, loose} {
		for _, d := range manifests {
			if d.Platform != nil && normalised(*d.Platform).Satisfies(wanted) {
				return d, nil
			}
		}
	}
	var held []string
	for _, d := range manifests {
		if d.Platform == nil || len(manifests) == 1 { // Its configuration will tell.
			return d, nil
		}
		if name := d.Platform.String(); d.Platform.OS != "unknown" && !slices.Contains(held, name) {
			held = append(held, name)
		}
	}
	return v1.Descriptor{}, fmt.Errorf(
		"it holds no image for %s; choose another with --platform: %s",
		given,
		strings.Join(held, ", "),
	)
}
