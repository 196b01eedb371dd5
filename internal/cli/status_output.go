package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/report"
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
		return style.Answer(shown, c.now, healthyRows(reports))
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

func (c *statusCommand) data(reports []*diagnose.Report) statusOutput {
	if c.kinds != nil {
		objects := []objectOutput{}
		for _, r := range reports {
			objects = append(objects, objectOutput{r.Kind, r.Namespace, r.Name, r.Rows})
		}
		return statusOutput{Requests: []*diagnose.Report{}, Objects: objects}
	}
	if !c.subscriptions {
		return statusOutput{Requests: reports}
	}
	rows := []*diagnose.Row{}
	for _, r := range reports {
		rows = append(rows, r.Rows...)
	}
	return statusOutput{Requests: []*diagnose.Report{}, Subscriptions: rows}
}

func (c *statusCommand) tables(style report.Style, reports []*diagnose.Report) (tables []string) {
	if !c.subscriptions {
		for _, r := range reports {
			tables = append(tables, style.Table(report.Heading(r), r.Rows, c.now))
		}
		return tables
	}
	var namespaces []string
	rows := map[string][]*diagnose.Row{}
	for _, r := range reports {
		if rows[r.Namespace] == nil {
			namespaces = append(namespaces, r.Namespace)
		}
		rows[r.Namespace] = append(rows[r.Namespace], r.Rows...)
	}
	for _, namespace := range namespaces {
		tables = append(tables, style.Table("Subscriptions in "+namespace, rows[namespace], c.now))
	}
	return tables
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
