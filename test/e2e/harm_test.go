package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/opreqstatus/opreq-status/internal/testbed"
	"github.com/opreqstatus/opreq-status/internal/testbed/fixture"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

var (
	fourRequests = []string{"r0", "r1", "r2", "r3"}

	defaultRule = []string{"--max-hold=2m", "--grace=30s", "--error-after=5m"}
	// With these, ODLM's reconciles outlast every timer of the manager.
	shortTimers = []string{"--max-hold=1s", "--grace=1s", "--error-after=1s"}
)

func (w *world) workingManager(flags ...string) *testbed.Process {
	manager := w.manager(flags...)
	w.awaitOutput(manager, "msg=.Starting workers")
	return manager
}

func (w *world) awaitGeneration(generation int, names []string) {
	w.Helper()
	for _, name := range names {
		w.eventually(func(t *assert.CollectT) {
			stored := ours(t, w.request(t, w.namespace, name))
			require.Len(t, stored, 8)
			assert.Equal(t, fmt.Sprintf("Generation %d: Every service runs.", generation), stored[7].Message)
		})
	}
}

func TestNoWriteOfODLMsIsLost(t *testing.T) {
	for name, c := range map[string]struct {
		work  time.Duration
		flags []string
		loses bool
	}{
		"quick reconciles": {work: 300 * time.Millisecond, flags: defaultRule},
		"slow reconciles":  {work: 7 * time.Second, flags: defaultRule},
		// The control: this is what the two above would show if the hold did not work.
		"with the hold off, writes are lost": {work: 3 * time.Second, flags: []string{"--max-hold=0"}, loses: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := inSharedCluster(t)
			w.apply(fixture.Installed(w.namespace, "db").Without("OperandRequest"))
			o := w.startODLM(len(fourRequests), c.work)
			w.workingManager(c.flags...)
			for edit, inline := range [][]string{nil, {"a"}} {
				for _, name := range fourRequests {
					o.ask(name, inline...)
					o.wake(name, false)
				}
				o.busy.Wait()
				if !c.loses {
					w.awaitGeneration(edit+1, fourRequests)
				}
			}
			assert.Equal(t, c.loses, o.dropped > 0, "%d writes were dropped", o.dropped)
		})
	}
}

func TestBacklogRetriesAndARestartHarmNoRequest(t *testing.T) {
	for name, flags := range map[string][]string{"default timers": defaultRule, "short timers": shortTimers} {
		for moment, play := range map[string]func(*odlmStandIn, *testbed.Process){
			// The write that follows ODLM's error lands in the retry.
			"retries": func(o *odlmStandIn, _ *testbed.Process) {
				for _, name := range fourRequests {
					o.ask(name, "a")
				}
				for _, name := range fourRequests {
					o.wake(name, true)
				}
			},
			// The new manager has not seen the edit happen, and finds the phase Running.
			"a restart": func(o *odlmStandIn, manager *testbed.Process) {
				require.NoError(o, manager.Stop())
				for _, name := range fourRequests {
					o.ask(name, "a")
				}
				o.workingManager(flags...)
				for _, name := range fourRequests {
					o.wake(name, false)
				}
			},
		} {
			t.Run(name+"/"+moment, func(t *testing.T) {
				w := inSharedCluster(t)
				w.apply(fixture.Installed(w.namespace, "db").Without("OperandRequest"))
				for _, name := range fourRequests {
					w.apply(fixture.Request(w.namespace, name, w.namespace, "db").
						Patch("OperandRequest", "spec: {requests: [{registry: registry, operands: [{name: db}]}]}"))
				}
				o := w.startODLM(1, 3500*time.Millisecond)
				manager := w.workingManager(flags...)
				w.awaitGeneration(1, fourRequests)
				play(o, manager)
				assert.Empty(t, o.harmed(fourRequests))
				w.awaitGeneration(2, fourRequests)
			})
		}
	}
}

func TestCleanupWaitsForTheRecordOfAnInlineOperand(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(fixture.Installed(w.namespace, "db"))
	manager := w.manager()
	w.await(conditions.Available, "True/Succeeded")
	require.NoError(t, manager.Stop())

	// The reconcile outlasts the 5 s that timing alone would wait.
	o := w.startODLM(1, 7*time.Second)
	o.ask("services", "a")
	cleanup := w.background("opreq", "cleanup", "-n", w.namespace, "--max-hold=1s", "--error-after=1s")
	w.awaitOutput(cleanup, "services: waiting for ODLM to write the record of Table services-a")
	o.wake("services", false)
	assert.Zero(t, w.awaitExit(cleanup))
	assert.Empty(t, o.harmed([]string{"services"}))
	assert.Empty(t, ours(t, w.request(t, w.namespace, "services")))
}

func TestEventsAloneLeaveTheRequestUntouched(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(w.recorded("installplan-api-missing"))
	before := w.request(t, w.namespace, "services").GetResourceVersion()
	manager := w.manager("--write-conditions=false")
	w.awaitEvents("reason=InstallPlanAPIMissing", 1)
	require.NoError(t, manager.Stop())
	assert.Equal(t, before, w.request(t, w.namespace, "services").GetResourceVersion())
}

func TestSecondManagerIsNoticedAndNotFought(t *testing.T) {
	w := inSharedCluster(t)
	w.apply(w.recorded("installplan-api-missing"))
	first := w.manager()
	w.await(conditions.Stalled, "True/InstallPlanAPIMissing")
	w.manager("--docs-base-url=https://runbooks.example.com")
	w.awaitOutput(first, "Another manager has replaced our conditions")
	version := w.request(t, w.namespace, "services").GetResourceVersion()
	time.Sleep(quiet)
	assert.Equal(t, version, w.request(t, w.namespace, "services").GetResourceVersion())
}
