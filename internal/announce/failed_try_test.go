package announce_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

func TestODLMThatFailsAtEachTryIsReportedOnTimeWhereverItStops(t *testing.T) {
	const between = 20 * time.Second
	endings := []string{
		"{phase: Failed, members: [{name: db, phase: {operatorPhase: Running, operandPhase: Failed}}]}",
		"{phase: Failed, members: [{name: db, phase: {operatorPhase: Failed}}]}",
		"{phase: Pending, members: [{name: db, phase: {}}]}",
	}
	patience := diagnose.DefaultOptions().ErrorAfter
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		for _, healthy := range []fixture.Objects{fixture.Installed("ns", "db"), fixture.WithDatabase("ns")} {
			r := newReplay(time.Now())
			r.put(healthy)
			r.pass(time.Hour)
			assert.True(t, r.last().is(conditions.Available))
			for range patience / between {
				ending := endings[random.IntN(len(endings))]
				r.put(healthy.Only("OperandRequest").Patch("OperandRequest", "status: %s", ending))
				assert.False(t, r.last().is(conditions.Available), ending)
				assert.Empty(t, r.reasons(true))
				r.pass(between)
			}
			assert.Equal(t, []string{conditions.ReasonRequestFailed}, r.reasons(true))
		}
	}
}
