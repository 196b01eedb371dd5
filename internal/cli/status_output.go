package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/report"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// statusOutput is a public contract.
type statusOutput struct {
	Requests      []*diagnose.Report `json:"requests"`
	Subscriptions []*diagnose.Row    `json:"subscriptions,omitzero"`
	Objects       []objectOutput     `json:"objects,omitzero"`
}

type objectOutput struct {
	Kind      string          `json:"kind"`
	Namespace string          `json:"namespace"`
	Name      string          `json:"name"`
	Rows      []*diagnose.Row `json:"services"`
}

func (c *statusCommand) show(reports []*diagnose.Report) error {
	if c.output == "json" || c.output == "yaml" {
		return c.printData(c.output, c.data(c.shown(reports)))
	}
	return c.print(c.text(reports))
}

func (c *statusCommand) shown(reports []*diagnose.Report) []*diagnose.Report {
	if c.problems {
		return onlyProblems(reports)
	}
	return reports
}

func (c *statusCommand) text(reports []*diagnose.Report) string {
	if c.overview {
		return c.style().Overview(reports, c.namespace == "")
	}
	shown := c.shown(reports)
	if len(shown) == 0 {
		inProgress := ""
		busy := slices.DeleteFunc(slices.Clone(reports), func(r *diagnose.Report) bool {
			return !r.Worst().InProgress()
		})
		if len(busy) > 0 {
			inProgress = fmt.Sprintf(", %d in progress", len(busy))
		}
		return fmt.Sprintf("No problems found (%d checked%s).\n", len(reports), inProgress)
	}
	style := c.style()
	style.Wide = c.output == "wide"
	faulty := slices.ContainsFunc(shown, (*diagnose.Report).HasProblem)
	switch {
	case faulty && !c.all:
		return style.Answer(shown, c.heading, c.now, healthyRows(reports))
	case faulty:
		return strings.TrimPrefix(style.Causes(shown), "\n") + "\n" + strings.Join(c.tables(style, shown), "\n")
	default:
		return strings.Join(c.tables(style, shown), "\n") + style.Causes(shown)
	}
}

func healthyRows(reports []*diagnose.Report) (count int) {
	for _, r := range reports {
		count += len(r.Rows) - len(r.Select(report.Unsettled))
	}
	return count
}

// isSubscriptionRow reports whether the report is shown as one of a list of plain Subscriptions.
func (c *statusCommand) isSubscriptionRow(r *diagnose.Report) bool {
	return c.subscriptions && r.Kind == view.SubscriptionKind.Kind && r.Group == view.SubscriptionKind.Group
}

func (c *statusCommand) data(reports []*diagnose.Report) statusOutput {
	data := statusOutput{Requests: []*diagnose.Report{}}
	if c.kinds != nil {
		data.Objects = []objectOutput{}
	} else if c.subscriptions {
		data.Subscriptions = []*diagnose.Row{}
	}
	for _, r := range reports {
		switch {
		case r.Kind == view.RequestKind.Kind:
			data.Requests = append(data.Requests, r)
		case c.isSubscriptionRow(r):
			data.Subscriptions = append(data.Subscriptions, r.Rows...)
		default:
			data.Objects = append(data.Objects, objectOutput{r.Kind, r.Namespace, r.Name, r.Rows})
		}
	}
	return data
}

func (c *statusCommand) tables(style report.Style, reports []*diagnose.Report) (tables []string) {
	for _, section := range report.Sections(reports, c.heading, func(*diagnose.Row) bool { return true }) {
		tables = append(tables, style.Table(section.Heading, section.Rows, c.now))
	}
	return tables
}

// heading is the same for the reports that share a table.
func (c *statusCommand) heading(r *diagnose.Report) string {
	switch {
	case c.isSubscriptionRow(r):
		return "Subscriptions in " + r.Namespace
	case c.kinds != nil, r.Kind == view.RequestKind.Kind:
		return report.Heading(r)
	default:
		return "Objects in " + cmp.Or(r.Namespace, "all namespaces")
	}
}

func onlyProblems(reports []*diagnose.Report) []*diagnose.Report {
	troubled := []*diagnose.Report{}
	for _, r := range reports {
		if rows := r.Select((*diagnose.Row).IsProblem); len(rows) > 0 {
			filtered := *r
			filtered.Rows = rows
			troubled = append(troubled, &filtered)
		}
	}
	return troubled
}

func (a *app) printData(format string, data any) error {
	if format == "yaml" {
		encoded, err := yaml.Marshal(data)
		if err != nil {
			return err
		}
		return a.print(string(encoded))
	}
	encoder := json.NewEncoder(a.Out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(data)
}
