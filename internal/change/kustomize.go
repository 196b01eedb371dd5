package change

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/opreqstatus/opreq-status/internal/dump"
)

func isKustomization(fileName string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), fileName)
}

func hasKustomization(folder string) bool {
	return slices.ContainsFunc(konfig.RecognizedKustomizationFileNames(), func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return err == nil
	})
}

// readKustomization builds a folder as `kubectl apply -k` does,
// because its patches and its namespace change the objects.
func (f *Files) readKustomization(folder string) error {
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified
	resources, err := krusty.MakeKustomizer(options).Run(&limitedFiles{FileSystem: filesys.MakeFsOnDisk()}, folder)
	if err != nil {
		return fmt.Errorf("%s: kustomize cannot build it: %w", folder, err)
	}
	text, err := resources.AsYaml()
	if err != nil {
		return fmt.Errorf("%s: %w", folder, err)
	}
	return f.readText(folder+", as kustomize builds it", bytes.NewReader(text))
}

// limitedFiles gives kustomize the limits that any other file has.
type limitedFiles struct {
	filesys.FileSystem
	bytes int
}

func (l *limitedFiles) ReadFile(path string) ([]byte, error) {
	file, err := l.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return nil, err
	}
	l.bytes += len(text)
	if l.bytes > maxBytes {
		return nil, errTooLarge
	}
	return text, dump.CheckLimits(text)
}
