apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: packagemanifests.packages.operators.coreos.com
spec:
  group: packages.operators.coreos.com
  scope: Namespaced
  names: {kind: PackageManifest, plural: packagemanifests}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
