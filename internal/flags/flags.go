// Package flags holds the flags that the manager and the plugin share.
package flags

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/diagnose"
	"github.com/opreqstatus/opreq-status/internal/text"
)

// The names of the flags that a cluster or a dump can decide when the user does not.
const (
	OLM                      = "olm"
	ClusterOperatorNamespace = "cluster-operator-namespace"
)

// Diagnosis is the flags that change a verdict.
type Diagnosis struct {
	options diagnose.Options
}

// Bind adds the flags to a set.
func (d *Diagnosis) Bind(set *pflag.FlagSet) {
	d.options = diagnose.DefaultOptions()
	o := &d.options
	set.DurationVar(&o.Grace, "grace", o.Grace, "How long a fault must last before it is reported")
	set.DurationVar(&o.ErrorAfter, "error-after", o.ErrorAfter,
		"How long a fault that may clear by itself must last before it is an Error")
	set.DurationVar(&o.StallAfter, "stall-after", o.StallAfter,
		"How long a step with no known fault may last before it is an Error")
	set.BoolVar(&o.AllOperands, "all-operands", false,
		"Also judge the resources of a requested operator's kinds, in the request's namespace, "+
			"that ODLM did not create")
	set.StringVar(&o.DocsBaseURL, "docs-base-url", "",
		"Point every link at `URL`#reason, in lower case, in place of the upstream pages")
	set.StringVar(&o.ClusterOperatorNamespace, ClusterOperatorNamespace, o.ClusterOperatorNamespace,
		"The `namespace` in which ODLM installs operators whose installMode is cluster")
	set.VarPF((*installer)(&o.Installer), OLM, "",
		"Whether operators come from OLM (true) or from Helm (false); auto decides for each operator").
		NoOptDefVal = "true"
}

// installer is a boolean flag with a third value.
type installer demand.Installer

func (i *installer) Type() string { return "auto|true|false" }

func (i *installer) String() string {
	return [...]string{demand.Detect: "auto", demand.OLM: "true", demand.Helm: "false"}[*i]
}

func (i *installer) Set(value string) error {
	olm, err := strconv.ParseBool(value)
	switch {
	case value == "auto":
		*i = installer(demand.Detect)
	case err != nil:
		return errors.New("it must be auto, true or false")
	case olm:
		*i = installer(demand.OLM)
	default:
		*i = installer(demand.Helm)
	}
	return nil
}

// Options checks the parsed flags.
func (d *Diagnosis) Options() (diagnose.Options, error) {
	options := d.options
	if options.Grace < 0 || options.ErrorAfter < 0 || options.StallAfter < 0 {
		return options, errors.New("--grace, --error-after and --stall-after cannot be negative")
	}
	// A link is never cut, and must leave an Event room for its message.
	const longestURL = 400
	base := options.DocsBaseURL
	if parsed, err := url.Parse(base); base != "" &&
		(err != nil || !parsed.IsAbs() || strings.ContainsAny(base, "# ") ||
			text.Clean(base) != base || len(base) > longestURL) {
		return options, fmt.Errorf("--docs-base-url must be an absolute URL of at most %d bytes, with no #fragment",
			longestURL)
	}
	return options, nil
}
