package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

var (
	// A link is Markdown's, or the address of one of our own pages.
	link        = regexp.MustCompile(`\]\(([^):\s]+)\)|/opreq-status/blob/main/([^\s"'>)]+)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^a-z0-9_ -]`)
)

func anchorsOf(page []byte) (anchors []string) {
	for _, m := range heading.FindAllSubmatch(page, -1) {
		anchors = append(anchors,
			strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(string(m[1])), ""), " ", "-"))
	}
	return anchors
}

func TestLinksBetweenPagesLeadSomewhere(t *testing.T) {
	checked := 0
	for _, pattern := range []string{"*.md", "*/*.md", "config/prometheus/*.yaml"} {
		files, err := filepath.Glob(fixture.Path(pattern))
		require.NoError(t, err)
		for _, file := range files {
			content, err := os.ReadFile(file)
			require.NoError(t, err)
			for _, m := range link.FindAllStringSubmatch(string(content), -1) {
				path, anchor, _ := strings.Cut(m[1]+m[2], "#")
				target := file
				if m[2] != "" {
					target = fixture.Path(path)
				} else if path != "" {
					target = filepath.Join(filepath.Dir(file), path)
				}
				page, err := os.ReadFile(target)
				checked++
				if assert.NoError(t, err, file) && anchor != "" {
					assert.Contains(t, anchorsOf(page), anchor, "%s: %s", file, m[0])
				}
			}
		}
	}
	assert.Greater(t, checked, 100)
}
