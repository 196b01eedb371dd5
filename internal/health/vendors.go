package health

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Dialect is what one vendor's kind does beyond the conventions. Most kinds have the zero value.
type Dialect struct {
	// AlwaysReports is set if an object that reports no health is not ready.
	AlwaysReports bool
	// OnlyData is set if the object reports nothing and has no parts, so that no pods are watched for it.
	OnlyData bool
	// Database marks what other operands depend on. It leaves out readyInstances at zero.
	Database bool
	// PhaseDecides is set if old conditions stay True, and all are dated anew at each try.
	// Its phase Pending means paused.
	PhaseDecides bool
	// Parts lists the custom kinds that it owns, or labels with PartLabel.
	Parts []schema.GroupVersionKind
}

// PartLabel ends the key of a label whose value names the operand that an object belongs to.
const PartLabel = "/cluster"

var (
	postgresGroups = []string{"postgresql.cnpg.io", "postgresql.k8s.enterprisedb.io", "pg.ibm.com"}
	zenService     = schema.GroupVersionKind{Group: "zen.cpd.ibm.com", Version: "v1", Kind: "ZenService"}
)

// DialectOf is the one table of vendors.
func DialectOf(kind schema.GroupVersionKind) Dialect {
	switch {
	case kind.Kind == "Cluster":
		return Dialect{AlwaysReports: true, Database: slices.Contains(postgresGroups, kind.Group)}
	case kind.Group == "cert-manager.io", kind.Group == "k8s.keycloak.org":
		return Dialect{AlwaysReports: true}
	case slices.Contains([]string{"NavConfiguration", "SwitcherItem", "ImageCatalog"}, kind.Kind):
		return Dialect{OnlyData: true}
	case kind.Kind == "CommonService":
		return Dialect{PhaseDecides: true}
	case kind.Kind == "Ibmcpd":
		return Dialect{Parts: []schema.GroupVersionKind{zenService}}
	case kind.GroupKind() == zenService.GroupKind():
		return Dialect{Parts: []schema.GroupVersionKind{
			{Group: postgresGroups[1], Version: "v1", Kind: "Cluster"},
			{Group: postgresGroups[2], Version: "v1", Kind: "Cluster"},
		}}
	case kind.Kind == "Kafka":
		return Dialect{Parts: []schema.GroupVersionKind{{
			Group:   "core." + strings.TrimPrefix(kind.Group, "kafka."),
			Version: kind.Version,
			Kind:    "StrimziPodSet",
		}}}
	default:
		return Dialect{}
	}
}
