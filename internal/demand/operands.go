package demand

import (
	"slices"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Operands is what ODLM creates for one service.
type Operands struct {
	Expected []odlm.Expected
	// Config is nil for an inline operand, and if there is none.
	Config *odlm.Config
}

// Operands lists what ODLM creates once the operator exists. The examples are that operator's.
func (s *Service) Operands(v *view.View, examples []odlm.Example) view.Known[Operands] {
	switch {
	case s.Entry == nil || s.Entry.NoOp():
		return view.Know(Operands{}, nil)
	case s.Operand.Kind != "":
		return view.Know(Operands{Expected: []odlm.Expected{s.Inline()}}, nil)
	default:
		return s.ConfiguredOperands(v, examples)
	}
}

// Inline is the object that the request itself describes. The operand must have a Kind.
func (s *Service) Inline() odlm.Expected { return s.Request.InlineOperand(s.Operand, s.Index) }

// ConfiguredOperands lists what the config has for the entry.
func (s *Service) ConfiguredOperands(v *view.View, examples []odlm.Example) view.Known[Operands] {
	config, gap := v.Config(s.Registry.Namespace, s.Registry.Name)
	if config == nil {
		return view.Know(Operands{}, gap)
	}
	namespace := config.Namespace
	if sub := s.Subscription(); sub != nil && ServedByFirstVersion(s.Request, sub) {
		namespace = s.Registry.NamespaceOf(s.Entry)
	}
	expected := slices.DeleteFunc(config.Operands(s.Entry, examples, namespace), func(e odlm.Expected) bool {
		return e.APIVersion == "" || e.Kind == "" || e.Name == ""
	})
	return view.Know(Operands{Expected: expected, Config: config}, nil)
}

// InstalledCSVs lists the versions of the service's operator that exist. The service must have its Subscriptions.
func (s *Service) InstalledCSVs(v *view.View) (own []*olm.ClusterServiceVersion) {
	namespace := s.Namespace
	pkg := s.Entry.PackageName
	installed := ""
	if sub := s.Subscription(); sub != nil {
		namespace = sub.Namespace
		pkg = sub.Spec.Package
		installed = sub.Status.InstalledCSV
	}
	for _, csv := range view.Know(v.CSVs(namespace)).SoFar() {
		if csv.Name == installed || view.MayBeOfPackage(pkg, csv.Name, view.PackageOf(csv)) {
			own = append(own, csv)
		}
	}
	return own
}

// InstalledExamples lists the alm-examples of the operator that exists now.
func (s *Service) InstalledExamples(v *view.View) (examples []odlm.Example) {
	if s.WithoutOLM {
		if deployment := s.HelmDeployment(v).SoFar(); deployment != nil {
			return odlm.Examples(deployment.Annotations)
		}
		return nil
	}
	for _, csv := range s.InstalledCSVs(v) {
		examples = append(examples, odlm.Examples(csv.Annotations)...)
	}
	return examples
}
