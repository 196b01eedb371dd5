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

// Assessment is a state and the operand's own message about it.
type Assessment struct {
	State   State
	Message string
	// Since is zero unless a condition dates the state.
	Since time.Time
}

// Assess reads a custom resource's status. Fields that speak for the whole
// operand decide; those that speak for a part count only in their absence.
func Assess(s Status) Assessment {
	conditions := latest(s.Conditions)
	whole := worst(serviceAssessment(s.Service), conditionsAssessment(conditions), s.wordsAssessment(true))
	if whole.State == NotReady && s.wordsAssessment(true).State == Paused {
		return s.wordsAssessment(true)
	}
	if whole.State != Silent {
		return whole
	}
	return worst(partsAssessment(conditions), s.wordsAssessment(false), s.replicasAssessment())
}

// AssessJob reads a Job's result.
func AssessJob(s Status) Assessment {
	for _, c := range s.Conditions {
		switch {
		case c.holds() && c.Type == "Failed":
			return c.assessment(Failed)
		case c.holds() && c.Type == "Complete":
			return c.assessment(Ready)
		case c.holds() && c.Type == "Suspended":
			return Assessment{}
		}
	}
	return Assessment{State: NotReady, Message: "the Job has not finished"}
}

// worst keeps the first of the most worrying assessments.
func worst(assessments ...Assessment) (result Assessment) {
	for _, assessment := range assessments {
		if assessment.State > result.State {
			result = assessment
		}
	}
	return result
}

// latest keeps one condition of each type, because some operators append and never remove.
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

func (c Condition) assessment(state State) Assessment {
	message := c.Type + "=" + c.Status
	if c.Reason != "" {
		message += " (" + c.Reason + ")"
	}
	if c.Message != "" && state != Ready {
		message += ": " + c.Message
	}
	return Assessment{State: state, Message: message, Since: c.Since}
}

// unready tells failure from progress by the reason: Ready=False is as often one as the other.
func (c Condition) unready() Assessment {
	return c.assessment(max(classify(c.Reason), NotReady))
}

func (c Condition) positive() Assessment {
	if c.holds() {
		return c.assessment(Ready)
	}
	return c.unready()
}

func conditionsAssessment(conditions []Condition) Assessment {
	var readiness, trouble Assessment
	for _, c := range conditions {
		switch {
		case c.Type == "Ready", c.Type == "Available", c.Type == "Healthy":
			readiness = worst(readiness, c.positive())
		case c.holds() && c.Type == "NotReady":
			readiness = worst(readiness, c.unready())
		case c.holds() && (c.Type == "Hibernated" || c.Reason == "Hibernated"):
			return c.assessment(Paused)
		}
	}
	for _, c := range conditions {
		if !c.holds() {
			continue
		}
		switch c.Type {
		case "Failed", "Failure", "Error", "HasErrors", "Stalled", "Invalid", "Degraded", "ReleaseFailed":
			// Together with Ready=True, a failure counts only if it is newer. A degraded operand still serves.
			if readiness.State != Ready || (c.Type != "Degraded" && !c.Since.Before(readiness.Since)) {
				trouble = worst(trouble, c.assessment(Failed))
			}
		}
	}
	return worst(trouble, readiness)
}

func partsAssessment(conditions []Condition) (result Assessment) {
	for _, c := range conditions {
		name := " " + spaced(c.Type)
		switch {
		case negation.MatchString(name):
		case len(conditions) == 1 && c.Type == "Running" && c.Reason == "Running":
			// An Ansible operator in its first run, with no result yet.
			return c.assessment(NotReady)
		case hasSuffix(name, " ready", " available", " success", " succeeded", " reconciled", " deployed"):
			result = worst(result, c.positive())
		case hasSuffix(name, " successful", " complete", " completed", " running") && c.holds() && c.Reason != c.Type:
			result = worst(result, c.assessment(Ready))
		}
	}
	return result
}

func serviceAssessment(service *Service) Assessment {
	if service == nil {
		return Assessment{}
	}
	assessment := Assessment{State: classify(service.Status), Message: "status.service is " + service.Status}
	var unready []string
	for _, managed := range service.Managed {
		if classify(managed.Status) > Ready {
			unready = append(unready, managed.Kind+" "+managed.Name)
		}
	}
	if slices.Sort(unready); len(unready) > 0 && assessment.State != Ready {
		assessment.Message += ", and these are not ready: " + text.List(unready, 5)
	}
	return assessment
}

func (s Status) wordsAssessment(main bool) (result Assessment) {
	for _, field := range slices.Sorted(maps.Keys(s.Words)) {
		if mainField(field) == main {
			result = worst(result, Assessment{State: classify(s.Words[field]), Message: field + " is " + s.Words[field]})
		}
	}
	if result.State > Ready && s.Message != "" {
		result.Message += ": " + s.Message
	}
	return result
}

func (s Status) replicasAssessment() Assessment {
	switch {
	case s.Replicas == nil || s.ReadyReplicas == nil || *s.Replicas == 0:
		return Assessment{}
	case *s.ReadyReplicas < *s.Replicas:
		return Assessment{State: NotReady, Message: fmt.Sprintf("not all of its %d replicas are ready", *s.Replicas)}
	default:
		return Assessment{State: Ready, Message: "all its replicas are ready"}
	}
}
