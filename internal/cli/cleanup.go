package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/live"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/internal/wake"
	"github.com/opreqstatus/opreq-status/internal/when"
	"github.com/opreqstatus/opreq-status/internal/writer"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

type cleanupCommand struct {
	*session
	dryRun  bool
	maxHold time.Duration

	client  *live.StatusClient
	waker   *wake.Client
	wakes   map[types.NamespacedName]registryWake
	loop    watch
	pending map[types.UID]*removal
	cleaned int
	failed  bool
}

// removal is one request that still has our conditions.
type removal struct {
	hold      writer.Hold
	conflicts int
	// told is set once the user knows that the request waits for ODLM.
	told bool
}

func (a *app) cleanupCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "cleanup [NAME]",
		Short: "Remove our conditions from the requests, and our ConfigMap",
		Long: "Remove our conditions from the requests, so that none stays stale after an uninstall.\n" +
			"Stop the manager first, or it writes them again. Like the manager, this waits for a\n" +
			"moment when a write cannot harm ODLM. " +
			"It also removes the ConfigMap " + wake.ConfigMapName + ".",
		Example: "  kubectl opreq cleanup -A",
	}
	c := &cleanupCommand{
		session: a.newSession(command),
		pending: map[types.UID]*removal{},
		wakes:   map[types.NamespacedName]registryWake{},
	}
	command.Flags().BoolVar(&c.dryRun, "dry-run", false, "Only list the requests that have our conditions")
	// ODLM writes every 20 s until a request is Running, so the default covers one such write.
	command.Flags().DurationVar(&c.maxHold, "max-hold", 30*time.Second,
		"The longest wait for a moment when ODLM is idle. "+
			"It does not limit the wait for an update that ODLM could lose for good; 0 never waits")
	command.RunE = func(_ *cobra.Command, args []string) error { return c.run(args) }
	return command
}

func (c *cleanupCommand) run(args []string) error {
	if c.maxHold < 0 {
		return errors.New("--max-hold cannot be negative")
	}
	if err := c.prepare(args); err != nil {
		return err
	}
	requests, err := c.listRequests(args)
	if err != nil {
		return err
	}
	if len(requests) == 0 && c.name != "" {
		return c.foundNothing()
	}
	if err := c.connectWriters(); err != nil {
		return err
	}
	marked := slices.DeleteFunc(slices.Clone(requests), func(r *odlm.Request) bool {
		return len(r.Status.Stored.Ours()) == 0
	})
	if c.dryRun {
		for _, request := range marked {
			err = errors.Join(err, c.report(request))
		}
	} else if len(marked) > 0 {
		err = c.removeAll(args, marked)
	}
	if err == nil {
		c.removeConfigMaps(requests)
	}
	where := "all namespaces"
	if c.namespace != "" {
		where = "namespace " + c.namespace + "; -A covers all"
	}
	c.tell("%d of %d requests %s in %s", c.cleaned, len(requests), c.verb(), where)
	if err == nil && c.failed {
		return exitFailed
	}
	return err
}

func (c *cleanupCommand) verb() string {
	if c.dryRun {
		return "would be cleaned"
	}
	return "cleaned"
}

func (c *cleanupCommand) report(request *odlm.Request) error {
	c.cleaned++
	return c.print(nameOf(request) + " " + c.verb() + "\n")
}

func nameOf(request *odlm.Request) string { return text.Clean(request.Namespace + "/" + request.Name) }

// listRequests returns those in scope, with no diagnosis.
func (s *session) listRequests(args []string) ([]*odlm.Request, error) {
	if err := s.resolve(s.app, args, false); err != nil {
		return nil, err
	}
	cluster, err := s.connect(s.command.Context(), nil)
	if err != nil {
		return nil, err
	}
	s.source = cluster.Pass(watchers.Subject{})
	if err := s.resolveSlash(); err != nil {
		return nil, err
	}
	requests, gap := (&view.View{Source: s.source}).Requests(s.namespace)
	return pick(&s.scope, requests, gap)
}

func (c *cleanupCommand) connectWriters() error {
	config, err := c.kubeconfig.ToRESTConfig()
	if err != nil {
		return err
	}
	c.client, err = live.NewStatusClient(config)
	if err != nil {
		return err
	}
	c.waker, err = wake.New(config, func(read func(*view.View)) { read(&view.View{Source: c.source}) }, nil)
	return err
}

// call limits the time of calls to the API server.
func (c *cleanupCommand) call(do func(context.Context) error) error {
	const timeout = 30 * time.Second
	ctx, cancel := context.WithTimeout(c.command.Context(), timeout)
	defer cancel()
	return do(ctx)
}

func (c *cleanupCommand) removeAll(args []string, requests []*odlm.Request) error {
	for _, request := range requests {
		c.pending[request.UID] = &removal{hold: writer.Hold{MaxHold: c.maxHold}}
	}
	return c.watch(args, &c.loop, c.removeDue)
}

func (c *cleanupCommand) removeDue(reports []*diagnose.Report) error {
	v := &view.View{Source: c.source}
	present := map[types.UID]bool{}
	c.loop.wakeAt = time.Time{}
	for _, report := range reports {
		present[report.UID] = true
		r := c.pending[report.UID]
		request, _ := v.Request(report.Namespace, report.Name)
		// A request that has changed since its report gets another look.
		if r == nil || request == nil || request.ResourceVersion != report.ResourceVersion {
			continue
		}
		r.hold.Observe(request, report, c.now)
		if err := c.removeIfDue(r, request); err != nil {
			return err
		}
	}
	maps.DeleteFunc(c.pending, func(uid types.UID, _ *removal) bool { return !present[uid] })
	if moreWakes := c.wakeDue(); !moreWakes && len(c.pending) == 0 {
		return errFinished
	}
	return nil
}

func (c *cleanupCommand) removeIfDue(r *removal, request *odlm.Request) error {
	var registry types.NamespacedName
	var obstacle error
	if r.hold.NeedsWake() {
		obstacle = c.call(func(ctx context.Context) (err error) {
			registry, err = c.waker.Find(ctx, request)
			return err
		})
	}
	canWake := obstacle == nil
	r.hold.Need(true, c.now)
	due := r.hold.Due(c.now, nil, canWake)
	if due.IsZero() || due.After(c.now) {
		c.loop.wakeAt = when.Earliest(c.loop.wakeAt, due, c.now.Add(writer.WakeInterval))
		c.tellWait(r, request, obstacle)
		return nil
	}
	if canWake && r.hold.NeedsWake() {
		c.needWake(registry)
	}
	// After a conflict the watch brings the new version.
	c.loop.wakeAt = when.Earliest(c.loop.wakeAt, c.loop.cluster.Clock.Now().Add(time.Second))
	return c.remove(r, request)
}

func (c *cleanupCommand) tellWait(r *removal, request *odlm.Request, obstacle error) {
	awaited := r.hold.Awaited(obstacle == nil)
	if len(awaited) == 0 || r.told || errors.Is(obstacle, wake.ErrLoading) {
		return
	}
	r.told = true
	why := ""
	if awaited[0].IsPhase() {
		why = fmt.Sprintf(", and cannot wake it (%v)", obstacle)
	}
	c.tell("note: %s: waiting for ODLM to write %s%s; if ODLM is uninstalled, use --max-hold=0",
		nameOf(request), awaited[0], why)
}

func (c *cleanupCommand) remove(r *removal, request *odlm.Request) error {
	const conflictsLimit = 10
	r.hold.Writing(c.now)
	err := c.call(func(ctx context.Context) error { return c.client.Store(ctx, request, nil) })
	r.conflicts++
	if apierrors.IsConflict(err) && r.conflicts < conflictsLimit {
		return nil
	}
	delete(c.pending, request.UID)
	if err != nil && !apierrors.IsNotFound(err) {
		c.failed = true
		c.tell("error: %s: %v", nameOf(request), err)
		return nil
	}
	return c.report(request)
}
