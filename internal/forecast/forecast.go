// Package forecast says what ODLM would do with a change.
// It resolves what ODLM wants before and after, follows ODLM's rules of clean-up,
// and asks package checks about the rest.
package forecast

import (
	"cmp"
	"slices"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/opreqstatus/opreq-status/internal/checks"
	"github.com/opreqstatus/opreq-status/internal/demand"
	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/install"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/view"
)

// Options say how the cluster is set up.
type Options struct {
	checks.Options
	// Kubernetes is the cluster's version, or nil.
	Kubernetes *semver.Version
}

// Forecast is what would happen to one request. A registry or a config gets one only if its effect is not known.
type Forecast struct {
	Subject finding.Ref
	Results []finding.Result
}

// Answer is all that would happen.
type Answer struct {
	Forecasts []*Forecast
	// After is the cluster as ODLM would leave it.
	After *view.View
	// Writes lists the operands that ODLM would create or update.
	Writes []Write
}

// serviceKey names one operand of a request's spec. With no name it stands for the whole request.
type serviceKey struct {
	request types.NamespacedName
	name    string
}

// run is what all the orders of one change share.
type run struct {
	options Options
	change  Change
	before  *view.View
	// users lists the requests that use each registry, before or after the change.
	users map[types.NamespacedName]view.Known[[]types.NamespacedName]
	// leaving holds the keys of the records whose request drops the operand.
	leaving sets.Set[string]
	// staying has the result of stayingOn for each Subscription.
	staying map[types.NamespacedName][]string
	// leavers and joiners count, for each operand's name, the requests that drop it and that add it.
	leavers, joiners map[string]int

	effects
}

func newRun(options Options, before *view.View, change Change, homes []string) *run {
	r := &run{
		options: options,
		change:  change,
		before:  &view.View{Source: before.Source, Now: before.Now, Tolerates: tolerateOLMsOwn(before.Source, homes)},
		users:   map[types.NamespacedName]view.Known[[]types.NamespacedName]{},
		leaving: sets.New[string](),
		staying: map[types.NamespacedName][]string{},
		leavers: map[string]int{},
		joiners: map[string]int{},
		effects: newEffects(),
	}
	for _, object := range change.ofKind(view.RequestKind) {
		request := object.Object.(*odlm.Request)
		members := r.memoryBefore(view.KeyOf(request))
		for _, name := range members.droppedBy(request) {
			r.leaving.Insert(demand.RecordKey(request, name))
			r.leavers[name]++
		}
		for name := range memoryOfSpec(request) {
			if _, isMember := members[name]; !isMember {
				r.joiners[name]++
			}
		}
	}
	return r
}

// Of foretells a change. It answers for the change's requests, for those that use its registries and configs,
// and for every other whose operator would move.
func Of(options Options, before *view.View, change Change) *Answer {
	var homes []string
	for _, object := range change {
		homes = append(homes, object.GetNamespace())
	}
	r := newRun(options, before, change, homes)
	var usual *model
	for _, order := range change.orders() {
		m := r.newModel(usual == nil)
		for _, step := range order {
			m.apply(step)
		}
		usual = cmp.Or(usual, m)
	}
	answer := r.answer(usual, r.before)
	answer.Forecasts = append(answer.Forecasts, r.unknownEffects()...)
	return answer
}

// Survey says for each request what runs, what is on offer, and what stands in the way of an upgrade.
func Survey(options Options, cluster *view.View, requests []*odlm.Request) *Answer {
	var homes []string
	for _, request := range requests {
		homes = append(homes, request.Namespace)
	}
	r := newRun(options, cluster, nil, homes)
	m := r.newModel(true)
	for _, request := range requests {
		m.wake(view.KeyOf(request))
	}
	m.settle()
	return r.answer(m, nil)
}

// tolerateOLMsOwn lets a tenant's forecast pass without OLM's own pods and the global catalogs,
// which no tenant may read.
// The user must be able to read the same kind in one of the homes.
func tolerateOLMsOwn(source view.Source, homes []string) func(view.Query, *view.Gap) bool {
	const mostHomes = 3
	homes = sets.List(sets.New(homes...).Delete(""))
	homes = homes[:min(len(homes), mostHomes)]
	kinds := []schema.GroupVersionKind{view.DeploymentKind, view.PodKind, view.CatalogKind}
	return func(query view.Query, gap *view.Gap) bool {
		isOLMs := slices.Contains(install.OLMNamespaces, query.Namespace) ||
			slices.Contains(view.GlobalCatalogNamespaces, query.Namespace)
		if !isOLMs || !slices.Contains(kinds, query.Kind) || gap.IsOutage() {
			return false
		}
		return slices.ContainsFunc(homes, func(home string) bool {
			_, hidden := source.Read(view.Query{Kind: query.Kind, Namespace: home})
			return hidden == nil
		})
	}
}
