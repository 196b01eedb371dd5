package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// push returns the image's name with its digest.
func push(ctx context.Context, archive, image, scratch string) (string, error) {
	// Without this, a name with no registry would go to a public one.
	tag, err := name.NewTag(image, name.WithDefaultRegistry(""))
	if err != nil || tag.RegistryStr() == "" {
		return "", fmt.Errorf("the image must be REGISTRY/NAME:TAG, not %q", image)
	}
	index, err := unpack(ctx, archive, scratch)
	if err != nil {
		return "", err
	}
	if err := remote.WriteIndex(tag, index, remote.WithContext(ctx),
		remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return "", err
	}
	digest, err := index.Digest()
	return tag.Name() + "@" + digest.String(), err
}

func unpack(ctx context.Context, archive, scratch string) (v1.ImageIndex, error) {
	if output, err := exec.CommandContext(ctx, "tar", "-xf", archive, "-C", scratch).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	content, err := layout.ImageIndexFromPath(scratch)
	if err != nil {
		return nil, err
	}
	listing, err := content.IndexManifest()
	if err != nil || len(listing.Manifests) != 1 {
		return nil, errors.Join(fmt.Errorf("%s must hold one image", archive), err)
	}
	return content.ImageIndex(listing.Manifests[0].Digest)
}
