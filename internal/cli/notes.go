package cli

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// finishReading tells which files were skipped, and returns the error of a broken one.
// It comes after all other work, because that may parse more files.
func (s *session) finishReading() error {
	input := s.input
	if input == nil {
		return nil
	}
	const skippedShown = 3
	for _, skipped := range input.Skipped[:min(len(input.Skipped), skippedShown)] {
		s.tell("note: skipped %s", skipped)
	}
	if more := len(input.Skipped) - skippedShown; more > 0 {
		s.tell("note: skipped text in %d more files", more)
	}
	if input.PassedOver > 0 {
		s.tell("note: passed over %d file(s) that do not hold Kubernetes objects", input.PassedOver)
	}
	return input.Err()
}

// tellGaps says what could not be seen, a line for each kind.
func (s *session) tellGaps(gaps []view.Gap) {
	namespaces := map[view.Gap][]string{}
	for _, gap := range gaps {
		namespace := gap.Namespace
		gap.Namespace = ""
		gap.Since = time.Time{}
		namespaces[gap] = append(namespaces[gap], namespace)
	}
	lines := map[string]bool{}
	for gap, in := range namespaces {
		slices.Sort(in)
		gap.Namespace = text.List(in, 3)
		lines[gap.String()] = true
	}
	for _, line := range slices.Sorted(maps.Keys(lines)) {
		s.tell("note: %s", line)
	}
	if slices.ContainsFunc(gaps, func(gap view.Gap) bool { return gap.Obstacle == view.NotCollected }) {
		s.tell("note: if those do not exist in the cluster either, add --complete")
	}
}

// tellControllers names each of the tenant's own operators that is down, unless a row does.
func (s *session) tellControllers(reports []*diagnose.Report) {
	told := map[finding.Ref]bool{}
	for _, r := range reports {
		for _, row := range r.Rows {
			told[row.Culprit] = true
		}
	}
	for _, r := range reports {
		for _, m := range r.Controllers {
			if m.Down != nil && !told[m.Down.Culprit] {
				told[m.Down.Culprit] = true
				s.tell("note: %s in namespace %s does not run. %s", m.Title(), m.Namespace, m.Down.Message)
			}
		}
	}
}

// tellRemarks says once what is wrong with each service that is Installed, because a table shows no message.
func (s *session) tellRemarks(reports []*diagnose.Report) {
	if s.toldRemarks == nil {
		s.toldRemarks = map[string]bool{}
	}
	for _, r := range reports {
		for _, row := range r.Select(func(row *diagnose.Row) bool { return !row.IsProblem() }) {
			if remark := cmp.Or(row.Doubt, row.Remark); remark != "" && !s.toldRemarks[remark] {
				s.toldRemarks[remark] = true
				s.tell("note: %s", remark)
			}
		}
	}
}
