package checks

import (
	"cmp"
	"slices"

	"github.com/opreqstatus/opreq-status/internal/checks/operand"
	"github.com/opreqstatus/opreq-status/internal/checks/operator"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/health"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
	"github.com/opreqstatus/opreq-status/pkg/conditions"
)

// operandRow is the result for one operand, with what its siblings need to know of it.
type operandRow struct {
	finding.Result
	odlm.Expected
	exists bool
}

// operandSet is all the operands of one service. What one of them means can depend on the others.
type operandSet struct {
	*service
	demand.Operands
}

// wantedOperands is what ODLM creates for the service, unless the tenant may not see that.
func (s *service) wantedOperands() (wanted view.Known[demand.Operands]) {
	if s.Entry == nil || s.withheld() {
		return view.Know(demand.Operands{}, nil)
	}
	s.asAuthor(func() { wanted = s.Operands(s.view, s.operator.Examples) })
	if !s.operator.OfOtherTenant {
		return wanted
	}
	// The name of an example is the operator's text, until an object that can be read has it too.
	operands := wanted.SoFar()
	operands.Expected = slices.DeleteFunc(operands.Expected, func(e odlm.Expected) bool {
		if object, _ := s.readOperand(e.Resource); !e.FromExample || object != nil {
			return false
		}
		s.view.Recall(view.Unseen{HealthGap: &view.Gap{Obstacle: view.OtherTenant, Namespace: s.Namespace}})
		return true
	})
	return view.Know(operands, wanted.Gap())
}

func (s *service) withheld() bool { return operator.HidesEntry(s.view, s.request, s.Registry, s.Entry) }

// asAuthor opens the namespace of the config and the OperandBindInfos.
// The request's own is opened only for an inline operand, because the config may be another tenant's.
func (s *service) asAuthor(read func()) {
	opened := []string{s.Registry.Namespace}
	if s.Operand.Kind != "" {
		opened = append(opened, s.request.Namespace)
	}
	s.view.Opening(opened, read)
}

func (s *service) readOperand(resource odlm.Resource) (object *view.Operand, gap *view.Gap) {
	s.asAuthor(func() { object, gap = s.view.Operand(resource) })
	return object, gap
}

// operandSet adds the OperandBindInfos to the wanted operands.
func (s *service) operandSet() *operandSet {
	set := &operandSet{s, s.wantedOperands().SoFar()}
	if s.Entry != nil {
		set.Expected = s.withBindInfos(set.Expected)
	}
	return set
}

// withBindInfos adds those that the config does not list, because an operator may create its own.
func (s *service) withBindInfos(expected []odlm.Expected) []odlm.Expected {
	var infos []*view.BindInfo
	s.asAuthor(func() { s.view.Optional(func() { infos, _ = s.view.BindInfos(s.Registry.Namespace) }) })
	for _, info := range infos {
		if info.Spec.Operand != s.Operand.Name || info.Spec.Registry != s.Registry.Name ||
			cmp.Or(info.Spec.RegistryNamespace, info.Namespace) != s.Registry.Namespace {
			continue
		}
		resource := odlm.ResourceOf(view.BindInfoKind, info.Namespace, info.Name)
		if !slices.ContainsFunc(expected, func(e odlm.Expected) bool { return e.Resource == resource }) {
			expected = append(expected, odlm.Expected{Resource: resource})
		}
	}
	return expected
}

func operandResult(s *service, resource odlm.Resource, f *finding.Finding) finding.Result {
	return finding.Result{
		Finding: f,
		Service: finding.OperandRow(s.Operand.Name, resource),
		Details: finding.Details{OperandOf: s.Operand.Name, OperatorNamespace: s.operator.Details.OperatorNamespace},
		Site:    s.operator.Site,
		Operand: resource,
	}
}

// showsOperands is false while the operator's own row says all that matters.
func (s *service) showsOperands() bool {
	runs := s.operator.Running() || s.operator.Is(conditions.ReasonUserManaged)
	return runs && !skipsOperands(s.operator.Finding) && !s.withheld()
}

// results returns the operator's result, and then those of as many operands as there is room for.
func (s *service) results(room int) []finding.Result {
	results := []finding.Result{s.operator.Result}
	if operand.LacksSecret(s.operator.Finding) {
		s.view.Excusing(view.AnyGap, func() {
			results[0].Finding = s.examiner(operand.NewDescent(s.view)).WithCertificate(s.operator.Finding)
		})
	}
	if !s.showsOperands() {
		return results
	}
	var set *operandSet
	// A gap here leaves it open which operands the operator has.
	unseen := s.view.Track(func() {
		set = s.operandSet()
		if len(set.Expected) > room {
			set.Expected = set.Expected[:room]
			s.view.Recall(view.Unseen{HealthGap: s.overLimit()})
		}
	})
	results[0].Outage = view.OlderOutage(results[0].Outage, unseen.Outage)
	if unseen.HealthGap != nil && unseen.Outage == nil {
		config := odlm.ResourceOf(view.ConfigKind, s.Registry.Namespace, s.Registry.Name)
		results = append(results, s.unlistedOperands(config, unseen.HealthGap))
	}
	if set.Config != nil {
		results[0].Finding = cmp.Or(s.serviceInvalid(set.Config), results[0].Finding)
	}
	rows := make([]*operandRow, 0, len(set.Expected))
	for _, e := range set.Expected {
		if row := set.operandRow(e, results[0].Outage); row.Finding != nil {
			rows = append(rows, row)
		}
	}
	var nested *finding.Finding
	unseen = s.view.Track(func() { s.asAuthor(func() { nested = set.causeInListedRequests() }) })
	if nested == nil {
		// The outage may hide the row of a nested request.
		results[0].Outage = view.OlderOutage(results[0].Outage, unseen.Outage)
	}
	s.asAuthor(func() { rows = set.shareCauses(rows, nested, unseen) })
	results = slices.Grow(results, len(rows))
	for _, row := range rows {
		results = append(results, row.Result)
	}
	return results
}

// unlistedOperands is the row for operands that may exist, and that the gap hides.
func (s *service) unlistedOperands(resource odlm.Resource, gap *view.Gap) finding.Result {
	known := finding.New(conditions.ReasonWaitingForOperand, finding.RefToResource(resource),
		"The operator runs, and may have operands.")
	return operandResult(s, resource, finding.Unobservable(known, gap, ""))
}

func (s *operandSet) operandRow(e odlm.Expected, operatorOutage *view.Gap) *operandRow {
	row := &operandRow{Result: operandResult(s.service, e.Resource, nil), Expected: e}
	row.Unseen = s.view.Track(func() {
		var object *view.Operand
		var gap *view.Gap
		if operand.IsRead(e.Resource) {
			object, gap = s.readOperand(e.Resource)
		}
		row.exists = object != nil
		if row.exists {
			row.Finding, row.Details.Times = s.examine(e, object)
			return
		}
		row.Finding = finding.First(&missingOperand{s.service, e, gap}, missingOperandChecks())
		row.Details.Times = &finding.Times{Open: true}
		// Whether it is missing depends on the operator and on what the config says of it.
		s.view.Recall(view.Unseen{Outage: operatorOutage})
	})
	return row
}

// skipsOperands reports whether a finding of the request stage keeps ODLM from creating the operands.
func skipsOperands(f *finding.Finding) bool {
	return f.Stage == reasons.Request && (f.Fallback == nil || f.Fallback.Stage == reasons.Request)
}

func (s *operandSet) examiner(d *operand.Descent) *operand.Examiner {
	e := s.requestCheck.examiner(d)
	e.OperatorNamespace = s.operator.Details.OperatorNamespace
	e.MustReport = s.mustReport
	return e
}

func (c *requestCheck) examiner(d *operand.Descent) *operand.Examiner {
	e := &operand.Examiner{
		Descent: d, MustReport: func(odlm.Expected) bool { return false },
		CauseIn: func(request finding.Ref) *finding.Finding { return c.causeIn(d, request) },
	}
	e.OperatorOf = func(object odlm.Resource) operand.Operator { return c.operatorOf(e, object) }
	return e
}

type examinedOperand struct {
	object  *view.Operand
	finding *finding.Finding
	times   *finding.Times
}

// examine begins a descent at each operand of the top request,
// so that the result is the same whichever request of a tenant asks.
func (s *operandSet) examine(e odlm.Expected, object *view.Operand) (*finding.Finding, *finding.Times) {
	if s.descent != nil {
		return s.examiner(s.descent).Examine(e, object).Result()
	}
	fits := func(earlier examinedOperand) bool {
		// What an operand with no health means depends on the service.
		return earlier.object == object && object.Health.State != health.Silent
	}
	result := s.examined.get(s.view, e.Resource, fits, func() examinedOperand {
		// With this read, the result becomes stale when its operand goes.
		s.readOperand(e.Resource)
		d := operand.NewDescent(s.view)
		result := examinedOperand{object: object}
		result.finding, result.times = s.examiner(d).Examine(e, object).Result()
		result.finding = d.WithLeftOut(result.finding)
		return result
	})
	return result.finding, result.times
}

// mayHaveToReport is true for an operand that the operator itself manages, if the registry says that it reports.
func (s *service) mayHaveToReport(e odlm.Expected) bool {
	return (e.FromExample || s.Operand.Kind != "") && s.Registry.Monitors(s.Entry) &&
		operand.IsRead(e.Resource) && e.GroupVersionKind() != view.BindInfoKind
}

// mustReport picks one operand of a service, because the others may never report.
// If none reports, one that has begun a status stands for all, and else the first.
func (s *operandSet) mustReport(silent odlm.Expected) bool {
	if !s.mayHaveToReport(silent) {
		return false
	}
	var first, begun odlm.Resource
	for _, e := range s.Expected {
		if !s.mayHaveToReport(e) {
			continue
		}
		sibling, gap := s.readOperand(e.Resource)
		switch {
		// One that cannot be read may be the one that reports.
		case gap != nil, sibling != nil && sibling.Health.State != health.Silent:
			return false
		case sibling != nil && sibling.Status.Present:
			begun = cmp.Or(begun, e.Resource)
		case sibling != nil:
			first = cmp.Or(first, e.Resource)
		}
	}
	return cmp.Or(begun, first) == silent.Resource
}
