package view

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/blang/semver/v4"
	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// Package is a PackageManifest: what one catalog offers of one package.
type Package struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Catalog          string      `json:"catalogSource"`
		CatalogNamespace string      `json:"catalogSourceNamespace"`
		DefaultChannel   string      `json:"defaultChannel,omitempty"`
		Channels         []Channel   `json:"channels"`
		Deprecation      Deprecation `json:"deprecation,omitzero"`
	} `json:"status"`
}

// Channel is one line of a package's versions.
type Channel struct {
	Name string `json:"name"`
	// Head names the newest CSV.
	Head        string      `json:"currentCSV,omitempty"`
	Description Description `json:"currentCSVDesc,omitzero"`
	// Entries is empty with an older package server.
	Entries     []ChannelEntry `json:"entries,omitempty"`
	Deprecation Deprecation    `json:"deprecation,omitzero"`
}

// Deprecation is a catalog's message about a package or a channel. It is empty if that is not deprecated.
type Deprecation struct {
	Message string `json:"message,omitempty"`
}

// Description is what the package server shows of a channel's newest CSV. It shows nothing of the others.
type Description struct {
	Version        string            `json:"version,omitempty"`
	MinKubeVersion string            `json:"minKubeVersion,omitempty"`
	InstallModes   []olm.InstallMode `json:"installModes,omitempty"`
	CRDs           APIs              `json:"customresourcedefinitions,omitzero"`
	APIServices    APIs              `json:"apiservicedefinitions,omitzero"`
	NativeAPIs     []API             `json:"nativeApis,omitempty"`
	Annotations    struct {
		SkipRange string `json:"olm.skipRange,omitempty"`
		Examples  string `json:"alm-examples,omitempty"`
	} `json:"annotations,omitzero"`
}

// APIs are those that a CSV provides, and those that it needs of other operators.
type APIs struct {
	Owned    []API `json:"owned,omitempty"`
	Required []API `json:"required,omitempty"`
}

// API has its group, or else a name that is PLURAL.GROUP.
type API struct {
	Name    string `json:"name,omitempty"`
	Group   string `json:"group,omitempty"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

// KindsOf lists the kinds of the APIs.
func KindsOf(lists ...[]API) (kinds []schema.GroupVersionKind) {
	for _, api := range slices.Concat(lists...) {
		_, group, _ := strings.Cut(api.Name, ".")
		kinds = append(kinds, schema.GroupVersionKind{
			Group:   cmp.Or(api.Group, group),
			Version: api.Version,
			Kind:    api.Kind,
		})
	}
	return kinds
}

// OwnedKinds lists those that a CSV provides.
func OwnedKinds(csv *olm.ClusterServiceVersion) []schema.GroupVersionKind {
	var apis []API
	for _, crd := range csv.Spec.CustomResourceDefinitions.Owned {
		apis = append(apis, API{Name: crd.Name, Version: crd.Version, Kind: crd.Kind})
	}
	for _, api := range csv.Spec.APIServiceDefinitions.Owned {
		apis = append(apis, API{Group: api.Group, Version: api.Version, Kind: api.Kind})
	}
	return KindsOf(apis)
}

func slimPackage(p *Package) {
	for i := range p.Status.Channels {
		annotations := &p.Status.Channels[i].Description.Annotations
		annotations.Examples = slimExamples(annotations.Examples)
	}
}

// ChannelEntry is one version in a channel.
type ChannelEntry struct {
	Name string `json:"name"`
}

// Lacks reports whether the channel is known not to hold the CSV.
func (c *Channel) Lacks(csvName string) bool {
	return len(c.Entries) > 0 && !slices.Contains(c.Entries, ChannelEntry{csvName})
}

// Catalog names the catalog that the manifest is from.
func (p *Package) Catalog() types.NamespacedName {
	return types.NamespacedName{Namespace: p.Status.CatalogNamespace, Name: p.Status.Catalog}
}

// GlobalCatalogNamespaces are where OpenShift and upstream OLM keep the catalogs that every namespace can use.
var GlobalCatalogNamespaces = []string{"openshift-marketplace", "olm"}

// Offers reports whether the package has the channel. An empty name is the default channel.
func (p *Package) Offers(channel string) bool {
	return channel == "" || slices.ContainsFunc(p.Status.Channels, func(c Channel) bool { return c.Name == channel })
}

// Head returns a channel whose newest CSV is known, or nil. An empty name is the default channel.
func (p *Package) Head(channel string) *Channel {
	for i, offered := range p.Status.Channels {
		if offered.Name == cmp.Or(channel, p.Status.DefaultChannel) && offered.Head != "" {
			return &p.Status.Channels[i]
		}
	}
	return nil
}

// Version is that of the channel's head, or nil if it is not known.
func (c *Channel) Version() *semver.Version {
	if described, err := semver.Parse(c.Description.Version); err == nil {
		return &described
	}
	return VersionInName(c.Head)
}

// NewerThan is false if the version of the channel's head is not known.
func (c *Channel) NewerThan(version semver.Version) bool {
	return c.Version() != nil && c.Version().GT(version)
}

var channelNumber = regexp.MustCompile(`(\d+)(?:\.(\d+))?`)

// ChannelExcludes reports whether a channel such as v4.5 or stable-v26 is for other versions.
func ChannelExcludes(channel string, version semver.Version) bool {
	m := channelNumber.FindStringSubmatch(channel)
	return m != nil &&
		(m[1] != strconv.FormatUint(version.Major, 10) || (m[2] != "" && m[2] != strconv.FormatUint(version.Minor, 10)))
}

// ChannelFits reports whether the channel has a number, and that is the version's.
func ChannelFits(channel string, version semver.Version) bool {
	return channelNumber.MatchString(channel) && !ChannelExcludes(channel, version)
}

var versionInName = regexp.MustCompile(`^.*?\.v?(\d+\.\d+\.\d+\S*)$`)

// VersionInName returns the version with which a CSV's name ends by convention, or nil.
func VersionInName(csvName string) *semver.Version {
	version, err := semver.Parse(versionInName.ReplaceAllString(csvName, "$1"))
	if err != nil {
		return nil
	}
	return &version
}

// CatalogOf names a Subscription's catalog.
func CatalogOf(sub *olm.Subscription) types.NamespacedName {
	return types.NamespacedName{
		Namespace: cmp.Or(sub.Spec.CatalogSourceNamespace, sub.Namespace),
		Name:      sub.Spec.CatalogSource,
	}
}

// ConnectionState is empty until OLM has tried to connect.
func ConnectionState(catalog *olm.CatalogSource) string {
	if catalog.Status.GRPCConnectionState == nil {
		return ""
	}
	return catalog.Status.GRPCConnectionState.LastObservedState
}

const managerAnnotation = "operatorframework.io/managed-by"

// IsDefaultCatalog reports whether OpenShift restores the catalog after each edit or deletion. The catalog may be nil.
func IsDefaultCatalog(catalog *olm.CatalogSource) bool {
	return catalog != nil && catalog.Annotations[managerAnnotation] == "marketplace-operator"
}
