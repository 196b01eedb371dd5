package checks

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A finding is cached until its objects change, so one that depended on the time would go stale.
func TestNoCheckReadsTheClock(t *testing.T) {
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	clock := regexp.MustCompile(`\b(time|metav1)\.(Now|Since|Until)\b`)
	for _, name := range files {
		source, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Empty(t, clock.FindString(string(source)), name)
	}
}
