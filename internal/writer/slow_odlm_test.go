package writer_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/writer"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// install is one request beside a slow ODLM, on a fake clock. Its methods are the writer's Store and Waker.
type install struct {
	*testing.T
	inline, cannotWake bool
	maxHold            time.Duration
	// woken holds ODLM's queue.
	woken chan struct{}

	mutex       sync.Mutex
	writer      *writer.Writer
	stopManager context.CancelFunc
	version     int
	phase       string
	odlmWrites  int
	ours        []metav1.Condition
	// impatient is set once the manager warns that ODLM is late.
	hasCSV, impatient bool
	created, recorded bool
	wakes             []time.Time
}

func newInstall(t *testing.T) *install {
	return &install{T: t, maxHold: maxHold, phase: odlm.Pending, woken: make(chan struct{}, 1), stopManager: func() {}}
}

// edit shows the change to the manager, as a watch would.
func (in *install) edit(change func()) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	change()
	in.writer.Offer(in.Context(), in.request("services"), in.report())
}

func (in *install) restartManager() {
	in.edit(func() {
		in.stopManager()
		var ctx context.Context
		ctx, in.stopManager = context.WithCancel(in.Context())
		in.writer = writer.New(in.store, in, in.maxHold)
		go in.writer.Run(ctx)
	})
}

func (in *install) request(name string) *odlm.Request {
	entries := in.ours
	if in.odlmWrites > 0 {
		entries = append([]metav1.Condition{{Type: "Ready", Message: strconv.Itoa(in.odlmWrites)}}, entries...)
	}
	status, err := json.Marshal(map[string]any{"phase": in.phase, "conditions": entries})
	require.NoError(in, err)
	return &odlm.Request{
		ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: strconv.Itoa(in.version)},
		Status:     odlm.RequestStatus{Phase: in.phase, Stored: conditions.Read(status)},
	}
}

func (in *install) report() *diagnose.Report {
	report := verdict(fmt.Sprint(in.phase, in.hasCSV, in.impatient))
	report.Rows = []*diagnose.Row{{Service: "db", Reason: conditions.ReasonRequestNotReconciled, Warn: in.impatient}}
	update := odlm.PendingUpdate{Blocked: !in.hasCSV, Members: []string{"db"}}
	if in.phase != odlm.Running {
		report.PendingUpdates = append(report.PendingUpdates, update)
	}
	if in.inline && !in.recorded {
		update.Inline = odlm.Resource{Kind: "Table", Name: "a"}
		report.PendingUpdates = append(report.PendingUpdates, update)
	}
	return report
}

func (in *install) store(_ context.Context, request *odlm.Request, want []metav1.Condition) (err error) {
	in.edit(func() {
		if request.ResourceVersion != strconv.Itoa(in.version) {
			err = apierrors.NewConflict(schema.GroupResource{}, request.Name, errors.New("changed"))
			return
		}
		in.version++
		in.ours = want
	})
	return err
}

func (in *install) Find(context.Context, *odlm.Request) (types.NamespacedName, error) {
	if in.cannotWake {
		return types.NamespacedName{}, errors.New("forbidden")
	}
	return types.NamespacedName{Name: "registry"}, nil
}

func (in *install) Wake(context.Context, types.NamespacedName) error {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.wakes = append(in.wakes, time.Now())
	select {
	case in.woken <- struct{}{}:
	default:
	}
	return nil
}

// runODLM reads, works and writes once. It drops a write that conflicts, and sleeps once it has computed Running.
func (in *install) runODLM(work func() time.Duration) {
	for {
		var read int
		in.edit(func() { read = in.version })
		select {
		case <-time.After(work()):
		case <-in.Context().Done():
			return
		}
		var again <-chan time.Time
		in.edit(func() {
			phase := odlm.Running
			creates := in.hasCSV && !in.created
			if !in.hasCSV {
				phase = "Installing"
				again = time.After(20 * time.Second)
			}
			in.created = in.hasCSV
			if in.version == read {
				in.version++
				in.odlmWrites++
				in.phase = phase
				in.recorded = in.recorded || creates
			}
		})
		select {
		case <-again:
		case <-in.woken:
		case <-in.Context().Done():
			return
		}
	}
}

// play reports whether the request is whole two hours later, which is before ODLM would look again by itself.
func (in *install) play(seed uint64) (whole bool) {
	upTo := func(random *rand.Rand, limit time.Duration) time.Duration {
		return time.Duration(random.Int64N(int64(limit)))
	}
	random := rand.New(rand.NewPCG(seed, 1))
	odlmRandom := rand.New(rand.NewPCG(seed, 2))
	in.restartManager()
	time.AfterFunc(upTo(random, 3*time.Minute), func() { in.edit(func() { in.hasCSV = true }) })
	time.AfterFunc(upTo(random, 10*time.Minute), func() { in.edit(func() { in.impatient = true }) })
	for range random.IntN(4) {
		time.AfterFunc(upTo(random, 15*time.Minute), in.restartManager)
	}
	go in.runODLM(func() time.Duration { return upTo(odlmRandom, 10*time.Minute) })
	time.Sleep(2 * time.Hour)
	in.edit(func() {
		whole = in.phase == odlm.Running && (in.recorded || !in.inline) &&
			diagnose.SameConditions(in.ours, in.report().Conditions)
	})
	return whole
}

func TestNoRequestIsHarmedHoweverSlowODLMIs(t *testing.T) {
	const plays = 60
	for name, c := range map[string]struct{ inline, cannotWake, noHold bool }{
		"the phase":               {},
		"the phase, with no wake": {cannotWake: true},
		"an inline operand":       {inline: true},
		// The controls show that these plays can do harm.
		"the phase, with no wake and no hold": {cannotWake: true, noHold: true},
		"an inline operand, with no hold":     {inline: true, noHold: true},
	} {
		harmed := 0
		woken := 0
		for seed := range uint64(plays) {
			synctest.Test(t, func(t *testing.T) {
				in := newInstall(t)
				in.inline = c.inline
				in.cannotWake = c.cannotWake
				if c.noHold {
					in.maxHold = 0
				}
				if !in.play(seed) {
					harmed++
				}
				in.edit(func() { woken += len(in.wakes) })
			})
		}
		assert.Equal(t, c.noHold, harmed > 0, "%s: %d of %d are harmed", name, harmed, plays)
		assert.True(t, woken > 0 || c.inline || c.cannotWake, "%s: no play needed a wake", name)
	}
}

func TestWakesThatDoNotHelpGetRarer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstall(t)
		in.hasCSV = true
		in.ours = in.report().Conditions
		started := time.Now()
		in.restartManager()
		// Other requests of the registry appear one by one.
		for i := range 10 {
			time.Sleep(10 * time.Second)
			in.edit(func() { in.writer.Offer(t.Context(), in.request(strconv.Itoa(i)), in.report()) })
		}
		time.Sleep(24 * time.Hour)
		in.edit(func() {
			require.NotEmpty(t, in.wakes)
			assert.Equal(t, time.Minute, in.wakes[0].Sub(started), "the last write may be an earlier manager's")
			for i := 1; i < len(in.wakes); i++ {
				assert.GreaterOrEqual(t, in.wakes[i].Sub(in.wakes[i-1]), time.Minute)
			}
			assert.Less(t, len(in.wakes), 40)
			assert.Greater(t, in.wakes[len(in.wakes)-1].Sub(started), 20*time.Hour)
		})
	})
}

func TestODLMThatHasWrittenSinceIsNotWoken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstall(t)
		in.hasCSV = true
		in.ours = in.report().Conditions
		in.restartManager()
		in.edit(func() { in.odlmWrites++ })
		time.Sleep(time.Hour)
		in.edit(func() { assert.Empty(t, in.wakes) })
	})
}
