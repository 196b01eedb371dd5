// Package temp writes files for tests. It is apart from fixture, which the demo uses too.
package temp

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

// Folder writes the contents, by their paths, into a new folder that ends with the test.
func Folder(t *testing.T, contents map[string]string) string {
	t.Helper()
	files := fstest.MapFS{}
	for name, content := range contents {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, files))
	return folder
}
