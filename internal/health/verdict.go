package health

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/opreqstatus/opreq-status/internal/text"
)

// State is what an operand says of itself, from least to most worrying.
type State int

// The states. Silent means that no convention applies.
const (
	Silent State = iota
	Ready
	// Paused is out of service on purpose: not available, and never a fault.
	Paused
	NotReady
	Failed
)

// Verdict is a state and the operand's own words for it.
type Verdict struct {
	State State
	Words string
	// Since is zero unless a condition dates the state.
	Since time.Time
}

// Judge reads a custom resource's status. Fields that speak for the whole
// operand decide; those that speak for a part count only in their absence.
func Judge(s Status) Verdict {
	conditions := latest(s.Conditions)
	whole := worst(serviceVerdict(s.Service), conditionsVerdict(conditions), s.wordsVerdict(true))
	if whole.State == NotReady && s.wordsVerdict(true).State == Paused {
		return s.wordsVerdict(true)
	}
	if whole.State != Silent {
		return whole
	}
	return worst(partsVerdict(conditions), s.wordsVerdict(false), s.replicasVerdict())
}

// JudgeJob reads a Job's result.
func JudgeJob(s Status) Verdict {
	for _, c := range s.Conditions {
		switch {
		case c.holds() && c.Type == "Failed":
			return c.verdict(Failed)
		case c.holds() && c.Type == "Complete":
			return c.verdict(Ready)
		case c.holds() && c.Type == "Suspended":
			return Verdict{}
		}
	}
	return Verdict{State: NotReady, Words: "the Job has not finished"}
}

// worst keeps the first of the most worrying verdicts.
func worst(verdicts ...Verdict) (result Verdict) {
	for _, verdict := range verdicts {
		if verdict.State > result.State {
			result = verdict
		}
	}
	return result
}

// latest keeps one condition of each type, for some operators append and never remove.
func latest(history []Condition) []Condition {
	var kept []Condition
	for _, c := range history {
		i := slices.IndexFunc(kept, func(k Condition) bool { return k.Type == c.Type })
		if i < 0 {
			kept = append(kept, c)
		} else if !c.Since.Before(kept[i].Since) {
			kept[i] = c
		}
	}
	return kept
}

func (c Condition) holds() bool { return strings.EqualFold(c.Status, "True") }

func (c Condition) verdict(state State) Verdict {
	words := c.Type + "=" + c.Status
	if c.Reason != "" {
		words += " (" + c.Reason + ")"
	}
	if c.Message != "" && state != Ready {
		words += ": " + c.Message
	}
	return Verdict{State: state, Words: words, Since: c.Since}
}

// unready tells failure from progress by the reason: Ready=False is as often one as the other.
func (c Condition) unready() Verdict {
	return c.verdict(max(classify(c.Reason), NotReady))
}

func (c Condition) positive() Verdict {
	if c.holds() {
		return c.verdict(Ready)
	}
	return c.unready()
}

func conditionsVerdict(conditions []Condition) Verdict {
	var readiness, trouble Verdict
	for _, c := range conditions {
		switch {
		case c.Type == "Ready", c.Type == "Available", c.Type == "Healthy":
			readiness = worst(readiness, c.positive())
		case c.holds() && c.Type == "NotReady":
			readiness = worst(readiness, c.unready())
		case c.holds() && (c.Type == "Hibernated" || c.Reason == "Hibernated"):
			return c.verdict(Paused)
		}
	}
	for _, c := range conditions {
		if !c.holds() {
			continue
		}
		switch c.Type {
		case "Failed", "Failure", "Error", "HasErrors", "Stalled", "Invalid", "Degraded", "ReleaseFailed":
			// Beside Ready=True, a failure counts only if it is the later news. A degraded operand still serves.
			if readiness.State != Ready || (c.Type != "Degraded" && !c.Since.Before(readiness.Since)) {
				trouble = worst(trouble, c.verdict(Failed))
			}
		}
	}
	return worst(trouble, readiness)
}

func partsVerdict(conditions []Condition) (result Verdict) {
	for _, c := range conditions {
		name := " " + spaced(c.Type)
		switch {
		case negation.MatchString(name):
		case len(conditions) == 1 && c.Type == "Running" && c.Reason == "Running":
			// An Ansible operator in its first run, with no result yet.
			return c.verdict(NotReady)
		case hasSuffix(name, " ready", " available", " success", " succeeded", " reconciled", " deployed"):
			result = worst(result, c.positive())
		case hasSuffix(name, " successful", " complete", " completed", " running") && c.holds() && c.Reason != c.Type:
			result = worst(result, c.verdict(Ready))
		}
	}
	return result
}

func serviceVerdict(service *Service) Verdict {
	if service == nil {
		return Verdict{}
	}
	verdict := Verdict{State: classify(service.Status), Words: "status.service is " + service.Status}
	var unready []string
	for _, managed := range service.Managed {
		if classify(managed.Status) > Ready {
			unready = append(unready, managed.Kind+" "+managed.Name)
		}
	}
	if slices.Sort(unready); len(unready) > 0 && verdict.State != Ready {
		verdict.Words += ", and these are not ready: " + text.List(unready, 5)
	}
	return verdict
}

func (s Status) wordsVerdict(main bool) (result Verdict) {
	for _, field := range slices.Sorted(maps.Keys(s.Words)) {
		if mainField(field) == main {
			result = worst(result, Verdict{State: classify(s.Words[field]), Words: field + " is " + s.Words[field]})
		}
	}
	if result.State > Ready && s.Message != "" {
		result.Words += ": " + s.Message
	}
	return result
}

func (s Status) replicasVerdict() Verdict {
	switch {
	case s.Replicas == nil || s.ReadyReplicas == nil || *s.Replicas == 0:
		return Verdict{}
	case *s.ReadyReplicas < *s.Replicas:
		return Verdict{State: NotReady, Words: fmt.Sprintf("not all of its %d replicas are ready", *s.Replicas)}
	default:
		return Verdict{State: Ready, Words: "all its replicas are ready"}
	}
}
