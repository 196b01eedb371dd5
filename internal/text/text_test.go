package text_test

import (
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/text"
)

func TestClean(t *testing.T) {
	assert.Equal(t, `a b\x1b[2J\u009b\u202e\ufffd é`, text.Clean("a\nb\x1b[2J\u009b\u202e\xff é"))
}

func TestCutKeepsCharactersWhole(t *testing.T) {
	assert.Equal(t, "é...", text.Cut("éééé", 6))
	assert.Equal(t, "éééé", text.Cut("éééé", 8))
}

func TestShellReadsAQuotedWordAsItIs(t *testing.T) {
	for _, word := range []string{"pods/a-1.b", "", "a b", "it's", "$(echo x)`echo y`", "*", "~", "a;b"} {
		out, err := exec.Command("sh", "-c", "printf '[%s]' "+text.ShellWord(word)).Output()
		require.NoError(t, err)
		assert.Equal(t, "["+word+"]", string(out))
	}
}

func TestDuration(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second:              "0s",
		303500 * time.Millisecond: "5m3s",
		127 * time.Minute:         "2h7m",
		76 * time.Hour:            "3d4h",
	} {
		assert.Equal(t, want, text.Duration(d))
	}
}
