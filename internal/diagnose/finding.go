package diagnose

import (
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// A finding is what the objects show, at no particular time.
type finding struct {
	reason   *reasons.Reason
	message  string
	culprit  Culprit
	stage    reasons.Stage
	patience reasons.Patience

	// since is zero if no object dates the cause. It then began no earlier than notBefore.
	since, notBefore time.Time
	// otherwise is what the row shows until the finding's patience is up, and after it expires.
	otherwise *finding
	expires   time.Time

	bystander bool
	// hushed holds back a waiting reason for the grace, because it sounds like a fault.
	hushed bool
	// vague is set when the message lacks a detail that an earlier look may have had.
	vague bool
	// inconclusive is set when a pod is between states, and has shown no good news.
	inconclusive bool
	// doomed is set on a plan whose approval would fail it, so that nobody is advised to approve.
	doomed bool
	// gap is what a NotObservable finding could not see.
	gap *view.Gap
}

const (
	maxMessage = 1500
	maxQuote   = 600
	maxNames   = 10
)

func found(reason string, culprit Culprit, format string, args ...any) *finding {
	entry := reasons.Get(reason)
	return &finding{
		reason:   entry,
		message:  text.Cut(text.Clean(strings.TrimSpace(fmt.Sprintf(format, args...))), maxMessage),
		culprit:  culprit,
		stage:    entry.Stage,
		patience: entry.Patience,
	}
}

func (f *finding) is(reason string) bool { return f != nil && f.reason.Name == reason }

func (f *finding) isFault() bool { return f != nil && f.patience < reasons.Waiting }

func (f *finding) dated(since time.Time) *finding {
	f.since = since
	return f
}

func (f *finding) after(notBefore time.Time) *finding {
	f.notBefore = notBefore
	return f
}

func (f *finding) until(otherwise *finding) *finding {
	f.otherwise = otherwise
	return f
}

func (f *finding) waits(patience reasons.Patience) *finding {
	f.patience = patience
	return f
}

func (f *finding) asBystander(bystander bool) *finding {
	f.bystander = bystander
	return f
}

// unobservable turns what is known into the admission that the rest cannot be seen.
func unobservable(known *finding, gap *view.Gap, likeliest string) *finding {
	f := found(conditions.ReasonNotObservable, known.culprit, "%s Cannot tell more, because %s. The likeliest cause: %s.", known.message, gap, likeliest)
	f.stage, f.since, f.notBefore, f.gap = known.stage, known.since, known.notBefore, gap
	return f
}

// says quotes another component, or gives nothing if that has no words.
func says(who, words string) string {
	if words = strings.TrimSpace(words); words == "" {
		return ""
	}
	return who + " says: " + text.Sentence(text.Cut(words, maxQuote))
}

func names(all []string) string { return text.List(all, maxNames) }

func timeOf(t *metav1.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.Time
}

// A verdict is a finding together with what patience must know of its subject.
type verdict struct {
	*finding
	service string
	facts   Facts
	// running means that the installed version runs, and upgrading that a next one is on its way.
	running, upgrading bool
	deleting           bool
	// source names the object in which the Subscription's spec is to be edited.
	source string
	// outage is set if the finding rests on objects that cannot be kept up to date.
	outage *view.Gap
}
