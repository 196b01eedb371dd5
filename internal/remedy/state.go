package remedy

import (
	"slices"
	"strings"
	"time"

	"github.com/blang/semver/v4"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/opreqstatus/opreq-status/internal/finding"
	"github.com/opreqstatus/opreq-status/internal/odlm"
	"github.com/opreqstatus/opreq-status/internal/reasons"
	"github.com/opreqstatus/opreq-status/internal/view"
)

const namesShown = 5

// state is a finding, and all that is known around it.
type state struct {
	*finding.Context
	view    *view.View
	finding *finding.Finding
	// general is the reason's own advice, as a person's step.
	general Step
	// command is the one that the table of reasons has for the fix, if any.
	command string
}

func (s *state) is(reason string) bool { return s.finding.Reason.Name == reason }

func (s *state) in(situation reasons.Situation) bool { return s.finding.Reason.Situation == situation }

// odlmRecreates reports whether the Subscription comes back after it is deleted.
func (s *state) odlmRecreates() bool {
	return s.Entry != nil && !s.Entry.UserManaged && (s.Install == nil || odlm.Owns(s.Install.Subscription))
}

// home returns where the operator is, or will be, and its package and channel.
func (s *state) home() (namespace, pkg, channel string) {
	if s.Install != nil {
		sub := s.Install.Subscription
		return sub.Namespace, sub.Spec.Package, sub.Spec.Channel
	}
	return s.Namespace, s.Entry.PackageName, s.Entry.Channel
}

// offers lists the manifests from which the operator would be installed.
func (s *state) offers() (manifests []*view.Package) {
	namespace, pkg, _ := s.home()
	s.view.Speculating(func() { manifests, _ = s.view.PackageHints(namespace, pkg) })
	return slices.DeleteFunc(manifests, func(m *view.Package) bool {
		if s.Install != nil {
			return m.Catalog() != view.CatalogOf(s.Install.Subscription)
		}
		return !s.Registry.Allows(s.Entry, m.Catalog())
	})
}

// head is nil if the channel's newest version is not known.
func (s *state) head() *view.Channel {
	_, _, channel := s.home()
	for _, manifest := range s.offers() {
		if head := manifest.Head(channel); head != nil {
			return head
		}
	}
	return nil
}

// packageCSVs lists the CSVs of the operator's package that no other Subscription names, newest first.
func (s *state) packageCSVs() (csvs []*olm.ClusterServiceVersion, known bool) {
	namespace, pkg, _ := s.home()
	var gap *view.Gap
	s.view.Speculating(func() { csvs, gap = s.view.CSVs(namespace) })
	subs, _ := s.view.Subscriptions(namespace)
	csvs = slices.DeleteFunc(csvs, func(csv *olm.ClusterServiceVersion) bool {
		_, labelled := csv.Labels["operators.coreos.com/"+pkg+"."+namespace]
		ours := labelled || strings.HasPrefix(csv.Name, pkg+".") || (s.finding.Culprit.Kind == view.CSVKind.Kind && s.finding.Culprit.Name == csv.Name)
		return !ours || slices.ContainsFunc(subs, func(sub *olm.Subscription) bool {
			return sub.Spec.Package != pkg && (sub.Status.InstalledCSV == csv.Name || sub.Status.CurrentCSV == csv.Name)
		})
	})
	slices.SortStableFunc(csvs, func(a, b *olm.ClusterServiceVersion) int { return b.Spec.Version.Compare(a.Spec.Version.Version) })
	return csvs, gap == nil
}

// serves is true unless the CSV's Deployments are known to have no available pod.
func (s *state) serves(csv *olm.ClusterServiceVersion) (serves bool) {
	s.view.Speculating(func() {
		for _, spec := range csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs {
			d, gap := s.view.Deployment(csv.Namespace, spec.Name, true)
			serves = serves || gap != nil || (d != nil && d.Status.AvailableReplicas > 0)
		}
	})
	return serves
}

// channelLeft reports whether the Subscription has moved to a channel that does not want the CSV, which OLM installed at that time.
// OLM itself ignores a change of channel until the CSV has succeeded.
func (s *state) channelLeft(csvName string, installed time.Time) bool {
	sub, version := s.Install.Subscription, s.versionOf(csvName)
	changed := view.SpecChanged(sub)
	if sub.Generation == 1 || (!changed.IsZero() && changed.Before(installed)) || version == nil {
		return false
	}
	if head := s.head(); head != nil && (head.Head == csvName || !head.NewerThan(*version)) {
		return head.Head != csvName
	}
	// A newer head may only be the step after this one. So the channel's number must differ too.
	return view.ChannelExcludes(sub.Spec.Channel, *version)
}

func (s *state) versionOf(csvName string) *semver.Version {
	if csv := s.Install.CSV; csv != nil && csv.Name == csvName && csv.Spec.Version.GT(semver.Version{}) {
		return &csv.Spec.Version.Version
	}
	return view.VersionInName(csvName)
}
