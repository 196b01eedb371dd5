package demand

import (
	"slices"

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
	if sub := s.Subscription(); sub != nil && servedByFirstVersion(s.Request, sub) {
		namespace = s.Registry.NamespaceOf(s.Entry)
	}
	expected := slices.DeleteFunc(config.Operands(s.Entry, examples, namespace), func(e odlm.Expected) bool {
		return e.APIVersion == "" || e.Kind == "" || e.Name == ""
	})
	return view.Know(Operands{Expected: expected, Config: config}, nil)
}
