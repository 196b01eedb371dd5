package report_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/report"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
)

func TestEveryCaseFitsEightyColumns(t *testing.T) {
	style := report.Style{Width: 80}
	for _, c := range fixture.Cases() {
		reports := c.Judge()
		for line := range strings.Lines(style.Table("heading", reports[0].Rows, c.Now) + style.Causes(reports)) {
			forCopying := strings.HasPrefix(line, "        kubectl ") ||
				strings.HasPrefix(line, "  Link:") || len(strings.Fields(line)) == 1
			assert.True(t, forCopying || len(line) <= 81, "%s: %s", c.Name, line)
		}
	}
}

func TestLogStaysShortWhenAThousandFailForOneCause(t *testing.T) {
	c := fixture.Load("image-pull")
	var out bytes.Buffer
	var reports []*diagnose.Report
	log := report.NewLog(&out, nil)
	one := c.Judge()[0]
	for i := range 1000 {
		r := *one
		row := *one.Rows[0]
		r.Name = "r" + strconv.Itoa(i)
		r.Rows = []*diagnose.Row{&row}
		reports = append(reports, &r)
		log.Change(&r, c.Now)
	}
	log.Unfinished(reports, c.Now)
	assert.Equal(t, 5*3+1+3, strings.Count(out.String(), "\n"), out.String())
	assert.Regexp(t, `indexer-operator +Error +ImagePullFailed +10m30s +1000, such as search/r0 +Pod search/`,
		out.String())
}

func TestLogIsSilentWhenAllIsWellOrPinned(t *testing.T) {
	var out bytes.Buffer
	for _, name := range []string{"healthy", "running-upgrade-needs-approval"} {
		c := fixture.Load(name)
		report.NewLog(&out, nil).Unfinished(c.Judge(), c.Now)
	}
	assert.Empty(t, out.String())
}

func TestJSONLogHasARecordForEachRow(t *testing.T) {
	c := fixture.Load("operand-not-in-registry")
	var out bytes.Buffer
	report.NewLog(&out, slog.New(slog.NewJSONHandler(&out, nil))).Change(c.Judge()[0], c.Now)
	var rows []string
	for line := range bytes.Lines(out.Bytes()) {
		var record struct{ Request, Service, Status, Reason string }
		require.NoError(t, json.Unmarshal(line, &record))
		rows = append(rows, record.Request+" "+record.Service+" "+record.Status+" "+record.Reason)
	}
	assert.Equal(t, []string{
		"services tiket-ui-operator Error OperandNotInRegistry",
		"services ticket-operator Installed Succeeded",
	}, rows)
}
