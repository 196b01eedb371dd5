package view

import (
	"encoding/json"
	"slices"
	"strings"

	olm "github.com/operator-framework/api/pkg/operators/v1alpha1"
)

// propertiesAnnotation is where OLM copies a bundle's properties to its CSV.
const propertiesAnnotation = "operatorframework.io/properties"

const ownPackage, requiredPackage, requiredAPI = "olm.package", "olm.package.required", "olm.gvk.required"

type properties struct {
	List []property `json:"properties"`
}

type property struct {
	Type  string `json:"type"`
	Value struct {
		Package string `json:"packageName,omitempty"`
		Group   string `json:"group,omitempty"`
		Kind    string `json:"kind,omitempty"`
	} `json:"value"`
}

func readProperties(annotation string) []property {
	var all properties
	// The values of other types have any shape. The decoder reports those, and still fills in the rest.
	_ = json.Unmarshal([]byte(annotation), &all)
	return slices.DeleteFunc(all.List, func(p property) bool {
		return p.Type != ownPackage && p.Type != requiredPackage && p.Type != requiredAPI
	})
}

func slimProperties(annotation string) string {
	// This type always encodes.
	slim, _ := json.Marshal(properties{readProperties(annotation)})
	return string(slim)
}

// OperatorLabelPrefix begins the label PACKAGE.NAMESPACE, which OLM puts on an operator's objects.
const OperatorLabelPrefix = "operators.coreos.com/"

// PackageOf returns the package that a CSV's properties name, or else its only operator label. It may be empty.
func PackageOf(csv *olm.ClusterServiceVersion) string {
	for _, p := range readProperties(csv.Annotations[propertiesAnnotation]) {
		if p.Type == ownPackage {
			return p.Value.Package
		}
	}
	var packages []string
	for label := range csv.Labels {
		operator, isOperatorLabel := strings.CutPrefix(label, OperatorLabelPrefix)
		pkg, inNamespace := strings.CutSuffix(operator, "."+csv.Namespace)
		if isOperatorLabel && inNamespace {
			packages = append(packages, pkg)
		}
	}
	if len(packages) != 1 {
		return ""
	}
	return packages[0]
}

// MayBeOfPackage reports whether a CSV is of the package. If provenPackage is empty, it goes by the CSV's name.
func MayBeOfPackage(pkg, csvName, provenPackage string) bool {
	if provenPackage != "" {
		return provenPackage == pkg
	}
	return strings.HasPrefix(csvName, pkg+".")
}

// generatedByAnnotation names the plan that has created a dependency's Subscription.
const generatedByAnnotation = "olm.generated-by"

// CreatedByOLM reports whether OLM has made the Subscription for a dependency.
// Older dumps lack the annotation, but have OLM's form of name.
func CreatedByOLM(sub *olm.Subscription) bool {
	spec := sub.Spec
	return sub.Annotations[generatedByAnnotation] != "" ||
		sub.Name == strings.Join([]string{
			spec.Package,
			spec.Channel,
			spec.CatalogSource,
			spec.CatalogSourceNamespace,
		}, "-")
}

// HasDependencies reports whether a CSV needs any other operator.
func HasDependencies(csv *olm.ClusterServiceVersion) bool {
	return len(csv.Spec.CustomResourceDefinitions.Required) > 0 ||
		slices.ContainsFunc(readProperties(csv.Annotations[propertiesAnnotation]), func(p property) bool {
			return p.Type != ownPackage
		})
}

// Requires reports whether a CSV depends on the package, or on one of the CRDs.
func Requires(csv *olm.ClusterServiceVersion, pkg string, crds []olm.CRDDescription) bool {
	needs := readProperties(csv.Annotations[propertiesAnnotation])
	return slices.ContainsFunc(needs, func(p property) bool {
		return p.Type == requiredPackage && p.Value.Package == pkg
	}) ||
		slices.ContainsFunc(crds, func(crd olm.CRDDescription) bool {
			_, group, _ := strings.Cut(crd.Name, ".")
			return slices.ContainsFunc(needs, func(p property) bool {
				return p.Type == requiredAPI && p.Value.Group == group && p.Value.Kind == crd.Kind
			}) ||
				slices.ContainsFunc(csv.Spec.CustomResourceDefinitions.Required,
					func(required olm.CRDDescription) bool { return required.Name == crd.Name })
		})
}
