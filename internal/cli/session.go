package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/dump"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/flags"
	"github.com/opreqstatus/opreq-status/internal/live"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/watchers"
)

// session is one command's look at a cluster or at files.
type session struct {
	*app
	scope
	command   *cobra.Command
	diagnosis flags.Diagnosis
	files     []string
	complete  bool
	nowFlag   string
	// subscriptions makes plain Subscriptions the subjects.
	subscriptions bool
	// acceptsSubscriptions lets files with no request turn that on.
	acceptsSubscriptions bool
	// acceptsSurvey lets a look with no name cover the rest of the tenant too.
	acceptsSurvey bool

	quoting
	options diagnose.Options
	source  view.Source
	// prefetch is set for a single look at a cluster.
	prefetch func(read func()) (waited bool)
	// input is nil for a cluster.
	input       *dump.Input
	now         time.Time
	diagnoser   *diagnose.Diagnoser
	toldRemarks map[string]bool
	previous    map[finding.Ref]*diagnose.Report
}

func (a *app) newSession(command *cobra.Command) *session {
	s := &session{app: a, command: command}
	s.bind(a, command)
	s.diagnosis.Bind(command.Flags())
	return s
}

func (s *session) bindFiles() {
	set := s.command.Flags()
	set.StringArrayVarP(&s.files, "filename", "f", nil,
		"Read a file, folder, must-gather, .tar.gz or .zip at `path` in place of a cluster; - is standard input; "+
			"may be repeated")
	set.BoolVar(&s.complete, "complete", false, "With -f: whatever the input lacks does not exist")
	set.StringVar(&s.nowFlag, "now", "", "Judge as of this RFC 3339 `time`")
}

// open prepares a single look.
func (s *session) open(args []string) error {
	if err := s.prepare(args); err != nil {
		return err
	}
	var err error
	switch {
	case len(s.files) > 0:
		err = s.openFiles()
	case s.complete:
		err = errors.New("--complete goes with -f")
	default:
		err = s.openCluster()
	}
	if err != nil {
		return err
	}
	return s.resolveSlash()
}

func (s *session) prepare(args []string) (err error) {
	s.options, err = s.diagnosis.Options()
	if err != nil {
		return err
	}
	s.options.LogRepeats = s.logRepeats
	s.options.ForSurvey = s.acceptsSurvey && len(args) == 0 && s.labels == "" && !s.subscriptions
	if s.nowFlag != "" {
		s.now, err = time.Parse(time.RFC3339, s.nowFlag)
		if err != nil {
			return fmt.Errorf("--now must be a time such as 2026-01-31T12:00:00Z, not %q", s.nowFlag)
		}
	}
	return s.resolve(s.app, args, len(s.files) > 0)
}

func (s *session) openFiles() error {
	if os.Getenv("GOMEMLIMIT") == "" {
		// Parsing makes much garbage, which would otherwise double the memory that a large dump takes.
		debug.SetMemoryLimit(240 << 20)
	}
	input, err := dump.Load(s.files, s.In)
	if err != nil {
		return err
	}
	if header := input.Header; header != nil {
		switch {
		case s.command.Flags().Changed(flags.OLM):
		case header.WithOLM:
			s.options.Installer = demand.OLM
		case header.WithoutOLM:
			s.options.Installer = demand.Helm
		}
		if !s.command.Flags().Changed(flags.ClusterOperatorNamespace) {
			s.options.ClusterOperatorNamespace = header.ClusterOperatorNamespace
		}
	}
	if s.now.IsZero() {
		s.now = input.Taken
	}
	if s.now.IsZero() {
		s.now = input.Newest
		s.options.GuessedNow = true
	}
	if s.now.IsZero() {
		s.now = time.Now()
	}
	input.Snapshot.Complete = s.complete
	s.source = &input.Snapshot
	s.input = input
	input.Now = s.now
	return nil
}

func (s *session) connect(ctx context.Context, wake func([]watchers.Subject)) (*live.Cluster, error) {
	config, err := s.kubeconfig.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	return live.Connect(ctx, config, live.Options{ClusterWide: s.allNamespaces, Wake: wake})
}

func (s *session) openCluster() error {
	cluster, err := s.connect(s.command.Context(), nil)
	if err != nil {
		return err
	}
	if s.now.IsZero() {
		s.now = cluster.Clock.Now()
	}
	pass := cluster.Pass(watchers.Subject{})
	s.source = pass
	s.prefetch = pass.Prefetch
	return nil
}

// sideBySide runs read until all that it reads has arrived.
// Each run goes one level deeper, so the round trips do not grow with the number of objects.
func (s *session) sideBySide(read func()) {
	if s.prefetch == nil {
		read()
		return
	}
	for again := true; again; {
		again = s.prefetch(read)
	}
}

func (s *session) diagnoseAll(v *view.View) (reports []*diagnose.Report, err error) {
	switch {
	case s.kinds != nil:
		objects, err := s.objects(v)
		for _, object := range objects {
			reports = append(reports,
				s.diagnoser.Object(v, object.Resource, object.Operand,
					s.previous[finding.RefToResource(object.Resource)], s.now))
		}
		return reports, err
	case s.subscriptions:
		subs, gap := v.Subscriptions(s.namespace)
		subs, err = pick(&s.scope, subs, gap)
		for _, sub := range subs {
			reports = append(reports,
				s.diagnoser.Subscription(v, sub, s.previous[finding.RefOf(view.SubscriptionKind, sub)], s.now))
		}
	default:
		requests, gap := v.Requests(s.namespace)
		requests, err = pick(&s.scope, requests, gap)
		for _, request := range requests {
			reports = append(reports,
				s.diagnoser.Request(v, request, s.previous[finding.RefOf(view.RequestKind, request)], s.now))
		}
	}
	if s.options.ForSurvey && (err == nil || errors.Is(err, errLoading)) {
		reports = append(reports, s.diagnoser.Survey(v, s.namespace, reports, s.previous, s.now)...)
	}
	return reports, err
}

// look diagnoses all that is in scope. It fails with errLoading if that must be tried again.
func (s *session) look() (reports []*diagnose.Report, gaps []view.Gap, err error) {
	var v *view.View
	s.sideBySide(func() {
		// A result that is used again does not repeat its gaps.
		if s.diagnoser == nil || s.prefetch != nil {
			s.diagnoser = diagnose.New(s.options)
		}
		v = &view.View{Source: s.source}
		reports, err = s.diagnoseAll(v)
	})
	if err != nil {
		return nil, nil, cmp.Or(s.finishReading(), err)
	}
	if v.Loading() {
		return nil, nil, errLoading
	}
	s.previous = make(map[finding.Ref]*diagnose.Report, len(reports))
	for _, r := range reports {
		s.previous[r.Subject()] = r
	}
	slices.SortStableFunc(reports, func(a, b *diagnose.Report) int { return a.Worst().Rank() - b.Worst().Rank() })
	err = s.quote(reports)
	return reports, v.Gaps, cmp.Or(s.finishReading(), err)
}

// lookOnce fails if nothing is in scope.
func (s *session) lookOnce(args []string) ([]*diagnose.Report, []view.Gap, error) {
	if err := s.open(args); err != nil {
		return nil, nil, err
	}
	if s.acceptsSubscriptions {
		s.fallBackToSubscriptions()
	}
	reports, gaps, err := s.look()
	if err == nil && len(reports) == 0 {
		err = s.foundNothing()
	}
	s.tellControllers(reports)
	return reports, gaps, err
}

func (s *session) foundNothing() error {
	err := s.nothingFound(s.source, s.subjectKind())
	if s.input == nil || s.holds(view.Query{Kind: s.subjectKind()}) {
		return err
	}
	if s.acceptsSubscriptions && s.subjectKind() == view.RequestKind && s.name == "" {
		err = errors.New("found no OperandRequest and no Subscription")
	}
	const kindsShown = 20
	kinds := s.input.Kinds()
	if len(kinds) == 0 {
		return fmt.Errorf("%w: the input holds only empty lists", err)
	}
	return fmt.Errorf("%w. The input holds these kinds: %s. `status KIND/NAME` starts from any object",
		err, text.List(kinds, kindsShown))
}

func (s *session) subjectKind() schema.GroupVersionKind {
	switch {
	case s.kinds != nil:
		return s.kinds[0]
	case s.subscriptions:
		return view.SubscriptionKind
	default:
		return view.RequestKind
	}
}
