package logs_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/logs"
)

// readerOf takes the text of each log by the name of its Deployment.
func readerOf(texts map[string]string) *logs.Reader {
	return logs.NewReader(func(_ context.Context, q logs.Query) (*logs.Tail, error) {
		return &logs.Tail{Pod: q.Deployment, Text: []byte(texts[q.Deployment])}, nil
	})
}

func TestOnlyOneErrorAgainAndAgainRepeats(t *testing.T) {
	times := func(count int, line string) string {
		var log strings.Builder
		for i := range count {
			log.WriteString(strings.ReplaceAll(line, "#", fmt.Sprint(i)) + "\n")
		}
		return log.String()
	}
	const retry = `{"level":"info","msg":"will retry","err":"failed to connect to 10.0.0.#: role may not log in"}`
	for log, want := range map[string]bool{
		times(9, retry):                        true,
		times(9, "try #: connection refused"):  true,
		times(2, retry):                        false,
		times(9, retry) + "copying the data\n": false,
		times(9, "copied # of 900 files"):      false,
		times(9, "migrated # rows, 0 failed"):  false,
		times(9, "batch # done, failed: 0"):    false,
		times(5, "a failed\nb is not found"):   false,
		"":                                     false,
	} {
		reader := readerOf(map[string]string{"": log})
		_, known := reader.Repeats(logs.Query{})
		assert.False(t, known)
		_, err := reader.Quote(t.Context(), logs.Query{})
		require.NoError(t, err)
		repeats, known := reader.Repeats(logs.Query{})
		assert.True(t, known)
		assert.Equal(t, want, repeats, log)
	}
}

func TestAnotherControllerIsQuotedOnlyIfItAloneNamesTheObject(t *testing.T) {
	const ours, others, nobodys = "ERROR cannot build ns/main", "ERROR cannot build ns/other", "ERROR no metrics"
	for want, pairs := range map[string][][2]string{
		"operator": {{ours, ours}, {nobodys, others}, {nobodys, nobodys}, {nobodys, "INFO built ns/main"}},
		"helper":   {{"", ours}, {others, ours}, {nobodys, ours}},
	} {
		for _, pair := range pairs {
			focus := logs.Focus{Namespace: "ns", Name: "main", Unnamed: true}
			excerpt, err := readerOf(map[string]string{"operator": pair[0], "helper": pair[1]}).Quote(t.Context(),
				logs.Query{Deployment: "operator", Focus: focus}, logs.Query{Deployment: "helper", Focus: focus})
			require.NoError(t, err)
			assert.Equal(t, want, excerpt.Pod, pair)
		}
	}
}
