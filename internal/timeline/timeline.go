// Package timeline says where the time of an install went. Its JSON is a public contract.
package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/when"
)

// Request is the timeline of one request.
type Request struct {
	Namespace string    `json:"namespace"`
	Name      string    `json:"name"`
	Services  []Service `json:"services"`
}

// Service is the four stages of one operator's latest install or upgrade.
type Service struct {
	Service string          `json:"service"`
	Status  diagnose.Status `json:"status"`
	Stages  []Stage         `json:"stages"`
}

// State is how far a stage has come.
type State string

// The states. Only Done and InProgress have figures.
const (
	Done          State = "Done"
	InProgress    State = "InProgress"
	NotStarted    State = "NotStarted"
	NotApplicable State = "NotApplicable"
	Unknown       State = "Unknown"
)

// Stage is one bar. Bars may overlap: a rollout begins before its plan ends.
type Stage struct {
	Stage   string    `json:"stage"`
	State   State     `json:"state"`
	Start   time.Time `json:"start,omitzero"`
	End     time.Time `json:"end,omitzero"`
	Seconds *int64    `json:"seconds,omitempty"`
}

var stageNames = [4]string{"resolving", "plan", "rollout", "operands"}

// Of makes the timeline of a report.
func Of(r *diagnose.Report, now time.Time) Request {
	request := Request{Namespace: r.Namespace, Name: r.Name, Services: []Service{}}
	for _, row := range r.Select(func(row *diagnose.Row) bool { return row.OperandOf == "" }) {
		operands := r.Select(func(operand *diagnose.Row) bool { return operand.OperandOf == row.Service })
		stages := stagesOf(row, operands, now)
		for i := range stages {
			if row.Helm && i < 2 {
				stages[i] = Stage{State: NotApplicable}
			}
			stages[i].Stage = stageNames[i]
		}
		request.Services = append(request.Services, Service{
			Service: row.Service,
			Status:  row.Status,
			Stages:  stages[:],
		})
	}
	slices.SortFunc(request.Services, func(a, b Service) int { return cmp.Compare(a.Service, b.Service) })
	return request
}

func stagesOf(row *diagnose.Row, operands []*diagnose.Row, now time.Time) [4]Stage {
	notBegun := Stage{State: NotStarted}
	switch row.Status {
	case diagnose.Skipped:
		notBegun.State = NotApplicable
	case diagnose.Unknown, diagnose.Deleting:
		notBegun.State = Unknown
	default:
	}
	stages := [4]Stage{notBegun, notBegun, notBegun, notBegun}
	t := row.Times
	if t == nil {
		return stages
	}
	resolved := row.CSV != ""
	stages[0] = span(t.Subscribed, t.Planned, !resolved, now)
	if resolved {
		stages[1] = span(t.Planned, t.PlanFinished, t.PlanOpen, now)
	}
	if !t.Created.IsZero() || !t.Open {
		stages[2] = span(t.Created, t.Finished, t.Open, now)
	}
	switch {
	case len(operands) > 0:
		stages[3] = operandStage(operands, t.Finished, now)
	case row.Status.Available():
		stages[3].State = NotApplicable
	case !t.Open:
		stages[3].State = Unknown
	}
	return stages
}

// operandStage runs from the first operand's creation until the last is ready.
func operandStage(operands []*diagnose.Row, operatorReady, now time.Time) Stage {
	var start, end time.Time
	open := false
	allDated := true
	for _, operand := range operands {
		t := operand.Times
		if t == nil {
			return Stage{State: Unknown}
		}
		open = open || (t.Open && !operand.Status.Settled())
		allDated = allDated && !t.Finished.IsZero()
		start = when.Earliest(start, t.Created)
		end = when.Latest(end, t.Finished)
	}
	if start.IsZero() && open {
		start = operatorReady
	}
	if !allDated {
		end = time.Time{}
	}
	return span(start, end, open, now)
}

func span(start, end time.Time, open bool, now time.Time) Stage {
	stage := Stage{State: Done, Start: start.UTC(), End: end.UTC()}
	if open {
		stage.State = InProgress
		stage.End = time.Time{}
		end = now
	}
	if start.IsZero() || end.Before(start) {
		return Stage{State: Unknown, Start: stage.Start}
	}
	stage.Seconds = new(int64(end.Sub(start).Seconds()))
	return stage
}
