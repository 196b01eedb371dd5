package timeline

import (
	"fmt"
	"strings"
	"time"

	"github.com/opreqstatus/opreq-status/internal/text"
	"github.com/opreqstatus/opreq-status/internal/when"
)

func (s Stage) length() time.Duration { return time.Duration(*s.Seconds) * time.Second }

// Draw shows the stages as bars on one axis, within width, or 80 columns if that is zero.
func (r Request) Draw(width int) string {
	const labels, narrowest, widest = 36, 10, 60
	if width == 0 {
		width = 80
	}
	cells := min(max(width-labels, narrowest), widest)
	start, total := r.axis()

	var out strings.Builder
	fmt.Fprintf(&out, "OperandRequest %s/%s", r.Namespace, r.Name)
	if !start.IsZero() {
		span := fmt.Sprintf(" %s from %s", text.Duration(total), start.Format(time.RFC3339))
		out.WriteByte(':')
		if out.Len()+len(span) > width {
			out.WriteByte('\n')
		}
		out.WriteString(span)
	}
	out.WriteByte('\n')
	cell := func(at time.Time) int { return int(float64(cells) * at.Sub(start).Seconds() / max(total.Seconds(), 1)) }
	for _, service := range r.Services {
		fmt.Fprintf(&out, "%s (%s)\n", service.Service, service.Status)
		for _, stage := range service.Stages {
			bar := ""
			note := notes[stage.State]
			if stage.Seconds != nil {
				from := min(cell(stage.Start), cells-1)
				bar = strings.Repeat(" ", from) +
					strings.Repeat("#", max(cell(stage.Start.Add(stage.length()))-from, 1))
				note = strings.TrimSpace(text.Duration(stage.length()) + " " + note)
			}
			fmt.Fprintf(&out, "  %-9s |%-*s| %s\n", stage.Stage, cells, bar, note)
		}
	}
	return out.String()
}

var notes = map[State]string{
	InProgress:    "so far",
	NotStarted:    "not started",
	NotApplicable: "none",
	Unknown:       "times not known",
}

func (r Request) axis() (start time.Time, total time.Duration) {
	var end time.Time
	for _, service := range r.Services {
		for _, stage := range service.Stages {
			if stage.Seconds != nil {
				start = when.Earliest(start, stage.Start)
				end = when.Latest(end, stage.Start.Add(stage.length()))
			}
		}
	}
	return start, end.Sub(start)
}
