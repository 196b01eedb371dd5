package e2e

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/internal/timeline"
)

// offline runs the plugin with no cluster to go to.
func offline(stdin []byte, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(binaries, "kubectl-opreq"), args...)
	command.Env = []string{"KUBECONFIG=" + os.DevNull, "TERM=xterm", "GORACE=" + os.Getenv("GORACE")}
	command.Stdin = strings.NewReader(string(stdin))
	return command
}

func TestExitStatuses(t *testing.T) {
	t.Parallel()
	file := func(name string) string { return fixture.Load(name).File() }
	for args, want := range map[string]int{
		"-f " + file("healthy"): 0,
		"-f " + file("running-upgrade-needs-approval") + " --complete": 0,
		"-f " + file("running-upgrade-needs-approval"):                 3,
		"-f " + file("healthy") + " -f " + file("image-pull"):          1,
		"-f " + file("no-operatorgroup"):                               3,
		"-f " + file("no-operatorgroup") + " --complete":               1,
		"-f " + file("healthy") + " -n elsewhere":                      2,
		"-f " + file("healthy") + " --now noon":                        2,
		"-f " + file("healthy") + " -o xml":                            2,
		"-f absent.yaml":                                               2,
	} {
		assert.Equal(t, want, run(t, offline(nil, strings.Fields("status "+args)...)).status, args)
	}
}

func TestFoldersArchivesAndPastes(t *testing.T) {
	t.Parallel()
	c := fixture.Load("image-pull")
	want := run(t, offline(nil, "status", "-f", c.File()))
	require.Contains(t, want.out, "ImagePullFailed")

	folder := t.TempDir()
	archive := filepath.Join(t.TempDir(), "must-gather.tar.gz")
	require.NoError(t, os.WriteFile(filepath.Join(folder, "all.json"), c.Objects.JSON(), 0o644))
	require.NoError(t, exec.Command("tar", "-czf", archive, "-C", folder, ".").Run())
	pasted, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).
		NewEncoder().Bytes(append([]byte("PS C:\\> oc get opreq\r\n"), c.Objects.YAML()...))
	require.NoError(t, err)
	for _, path := range []string{folder, archive, "-"} {
		assert.Equal(t, want, run(t, offline(pasted, "status", "-f", path)), path)
	}
	assert.Regexp(t, `^error: standard input: line \d+: .*cut off`,
		run(t, offline(c.Objects.YAML()[:5000], "status", "-f", "-")).errors)
}

func TestInputWithNoRequestShowsSubscriptions(t *testing.T) {
	t.Parallel()
	got := run(t, offline(fixture.Load("installplan-api-missing").Objects.Without("OperandRequest").YAML(),
		"status", "-f", "-", "-o", "json"))
	assert.Contains(t, got.errors, "kubectl opreq dump -A")
	row := got.parsed(t).Subscriptions[0]
	assert.Equal(t, []string{"metrics", "probe-operator", "InstallPlanAPIMissing"},
		[]string{row.Namespace, row.Service, row.Reason})
}

// The saved dump is a promise to users: never change it, nor what is expected of it.
func TestDumpOfFormatV1StillOpens(t *testing.T) {
	t.Parallel()
	got := run(t, offline(nil, "status", "-f", fixture.Path("testdata", "dumps", "v1.yaml"),
		"-o", "json", "--grace=0s", "--error-after=0s"))
	assert.Empty(t, got.errors)
	var rows []string
	for _, request := range got.parsed(t).Requests {
		for _, row := range request.Rows {
			if !row.Status.Settled() {
				rows = append(rows, request.Namespace+" "+row.Service+" "+string(row.Status)+" "+row.Reason)
			}
		}
	}
	assert.Equal(t, []string{
		"billing invoice-operator Error OperatorGroupMissing",
		"db postgre-operator/Postgre/example-postgre Error OperandFailed",
		"search indexer-operator Error ImagePullFailed",
		"tax filing-operator Error ChannelNotFound",
		"suite alarm-operator Pending ApprovalRequired",
		"suite zone-operator Pending ApprovalRequired",
	}, rows)
	assert.Contains(t, got.out, "Approving it will fail")
}

// The same promise holds for this one.
func TestDumpOfFormatV2StillOpens(t *testing.T) {
	t.Parallel()
	got := run(t, offline(nil, "status", "-f", fixture.Path("testdata", "dumps", "v2.yaml"),
		"-o", "json", "--grace=0s", "--error-after=0s"))
	assert.Empty(t, got.errors)
	var rows []string
	for _, request := range got.parsed(t).Requests {
		rows = append(rows, request.Namespace+" "+string(request.Rows[0].Status)+" "+request.Rows[0].Reason)
	}
	assert.ElementsMatch(t, []string{
		"search Error ImagePullFailed", "shop-app Error VolumeNotBound",
		"shop-services Error VolumeNotBound", "travel UpgradeBlocked ImagePullFailed",
	}, rows)
}

func TestTerminalGetsColourButNoControlCharacterOfTheClusters(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "hostile.json")
	require.NoError(t, os.WriteFile(file, fixture.Load("container-config").Objects.
		Replace("license-key", `lic\u001b]0;x\u0007\u009bense-key`).Replace("22ggc", `\u001b[2J`).
		Replace("install-vrrlt", `\u001b[2J`).JSON(), 0o644))
	onTerminal := func(env ...string) string {
		command := offline(nil, "status", "-f", file, "-o", "wide")
		command.Env = append(command.Env, env...)
		command.Stdin = nil
		terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 24, Cols: 80})
		require.NoError(t, err)
		screen, _ := io.ReadAll(terminal) // The end of a terminal's output comes as an error.
		require.Error(t, command.Wait())
		require.NoError(t, terminal.Close())
		return string(screen)
	}
	assert.Contains(t, onTerminal(), "\x1b[1mOperandRequest legal/services\x1b[0m")
	piped := run(t, offline(nil, "status", "-f", file)).out +
		run(t, offline(nil, "status", "-f", file, "-o", "json")).out + run(t, offline(nil, "timeline", "-f", file)).out
	for _, plain := range []string{onTerminal("NO_COLOR=1"), piped} {
		assert.Contains(t, plain, `lic\x1b]0;x\a\u009bense-key`)
		assert.False(t, strings.ContainsAny(plain, "\x1b\a\u009b"))
	}
}

func TestExplainVersionAndTimeline(t *testing.T) {
	t.Parallel()
	assert.Regexp(t, `(?s)^ImagePullFailed .*air-gapped.*https://`,
		run(t, offline(nil, "explain", "imagepullfailed")).out)
	assert.Regexp(t, `\nOrphanedCSV +subscription +after --grace\n +A CSV `, run(t, offline(nil, "explain")).out)
	for reason, want := range map[string]string{
		"AsExpected": "all is well", "StageNotReached": "earlier stage", "InstallCompleted": "once for each generation",
		"OperandNotReady":   "If the operand is paused: shown at once, with no Warning, and never an Error.",
		"InstallPlanFailed": "Error at once. If OLM cannot create the plan at all: a Warning and Error after --grace.",
		"ApprovalRequired":  "It is never an Error.",
	} {
		assert.Contains(t, strings.Join(strings.Fields(run(t, offline(nil, "explain", reason)).out), " "), want)
	}
	for typed, want := range map[string]string{"ImagePulFailed": "ImagePullFailed", "orphan": "OrphanedCSV"} {
		got := run(t, offline(nil, "explain", typed))
		assert.Equal(t, 2, got.status)
		assert.Contains(t, got.errors, "Did you mean "+want+"?")
	}
	assert.Regexp(t, `^kubectl-opreq \S+ \(go1\.`, run(t, offline(nil, "version")).out)

	var figures struct{ Requests []timeline.Request }
	require.NoError(t,
		json.Unmarshal([]byte(run(t, offline(nil, "timeline", "-f", fixture.Load("healthy").File(), "-o", "json")).out),
			&figures))
	assert.EqualValues(t, 10, *figures.Requests[0].Services[0].Stages[0].Seconds)
}
