package health

import (
	"slices"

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
	// OnlyRecord is set if the object tells of one past run, and not of a service.
	OnlyRecord bool
}

// PartLabel ends the key of a label whose value names the operand that an object belongs to.
const PartLabel = "/cluster"

var postgresGroups = []string{"postgresql.cnpg.io", "postgresql.k8s.enterprisedb.io", "pg.ibm.com"}

// DialectOf is the one table of vendors.
func DialectOf(kind schema.GroupVersionKind) Dialect {
	switch {
	case hasSuffix(kind.Kind, "Backup", "Restore", "Run", "CertificateRequest"), kind.Group == "acme.cert-manager.io":
		return Dialect{OnlyRecord: true}
	case kind.Kind == "Cluster":
		return Dialect{AlwaysReports: true, Database: slices.Contains(postgresGroups, kind.Group)}
	case kind.Group == "cert-manager.io", kind.Kind == "Certificate" && kind.Group == "certmanager.k8s.io",
		kind.Group == "k8s.keycloak.org":
		return Dialect{AlwaysReports: true}
	case slices.Contains([]string{"NavConfiguration", "SwitcherItem", "ImageCatalog"}, kind.Kind):
		return Dialect{OnlyData: true}
	case kind.Kind == "CommonService":
		return Dialect{PhaseDecides: true}
	default:
		return Dialect{}
	}
}
