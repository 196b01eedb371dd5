package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

type binary struct{ architecture, path string }

// pack runs in the root of the checkout. The image holds no time, so the same binaries give the same digest.
func pack(archive, version string, binaries []binary, scratch string) error {
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for _, b := range binaries {
		image, err := imageOf(b, version)
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add:        image,
			Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: b.architecture}},
		})
	}
	folder, err := layout.Write(scratch, empty.Index)
	if err != nil {
		return err
	}
	tag := strings.ReplaceAll(version, "+", "_")
	if err := folder.AppendIndex(index,
		layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": tag})); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(archive), 0o755); err != nil {
		return err
	}
	file, err := os.Create(archive)
	if err != nil {
		return err
	}
	return errors.Join(writeTar(file, os.DirFS(scratch)), file.Close())
}

func writeTar(w io.Writer, files fs.FS) error {
	archive := tar.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}

// imageOf adds no CA certificates, because the manager talks only to the API server,
// whose CA comes with the ServiceAccount.
func imageOf(b binary, version string) (v1.Image, error) {
	manager, err := os.ReadFile(b.path)
	if err != nil {
		return nil, err
	}
	license, err := os.ReadFile("LICENSE")
	if err != nil {
		return nil, err
	}
	var content bytes.Buffer
	if err := writeTar(&content,
		fstest.MapFS{
			"manager":          {Data: manager, Mode: 0o555},
			"licenses/LICENSE": {Data: license, Mode: 0o444},
		}); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content.Bytes())), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1),
		types.OCIConfigJSON), &v1.ConfigFile{
		OS: "linux", Architecture: b.architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{User: "65532:65532", Entrypoint: []string{"/manager"}, Labels: map[string]string{
			"org.opencontainers.image.source":   "https://github.com/opreqstatus/opreq-status",
			"org.opencontainers.image.version":  version,
			"org.opencontainers.image.licenses": "Apache-2.0",
		}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}
